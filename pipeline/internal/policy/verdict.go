package policy

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Verdict is what becomes of an event because of the job that it belongs to.
type Verdict struct {
	// Delete is for an event of a pruned job. Keep is for one in the pruned months
	// whose job stays. If an event gets both, it goes.
	Delete, Keep bool
	// Owner is the job's user, if that is forgotten.
	Owner *User
}

// A verdict is stored among the events that are to be merged. It has its event's
// key and this tag. Its row is the event's hash, the flags and the owner's pseudonym.
const verdictTag = math.MaxUint64 - 1

const (
	deleteFlag = 1 << iota
	keepFlag
)

// eventHash stands for an identity. Events that are equal but for their place belong to one job.
type eventHash struct{ high, low uint64 }

const eventHashBytes = 16

func hashOf(event *schemas.Event) eventHash {
	identity, _ := transform.IdentityOf(event)
	var buffer [128]byte
	hash := xxh3.Hash128(identity.AppendTo(buffer[:0]))
	return eventHash{hash.Hi, hash.Lo}
}

// IsVerdict tells a verdict from the events beside it.
func IsVerdict(entry spill.Entry) bool { return entry.Tag == verdictTag }

func (v Verdict) write(to *spill.Writer, key spill.Key, event eventHash) {
	var buffer [64]byte
	row := append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(buffer[:0], event.high), event.low), 0)
	if v.Delete {
		row[eventHashBytes] |= deleteFlag
	}
	if v.Keep {
		row[eventHashBytes] |= keepFlag
	}
	if v.Owner != nil {
		row = append(row, v.Owner.Pseudonym...)
	}
	to.Add(key, verdictTag, schemas.Row(row))
}

// Verdicts holds the verdicts on the events of one group.
type Verdicts map[eventHash]Verdict

// TakeVerdicts parts a group's entries into its verdicts and the others.
func (e *Eraser) TakeVerdicts(entries []spill.Entry) (verdicts Verdicts, others []spill.Entry) {
	verdicts = Verdicts{}
	for _, entry := range entries {
		if !IsVerdict(entry) {
			others = append(others, entry)
			continue
		}
		row := []byte(entry.Row)
		event := eventHash{binary.BigEndian.Uint64(row), binary.BigEndian.Uint64(row[8:])}
		verdict, flags := verdicts[event], row[eventHashBytes]
		verdict.Delete, verdict.Keep = verdict.Delete || flags&deleteFlag != 0, verdict.Keep || flags&keepFlag != 0
		if owner := e.byPseudonym[string(row[eventHashBytes+1:])]; owner != nil {
			verdict.Owner = owner
		}
		verdicts[event] = verdict
	}
	return verdicts, others
}

// On returns the verdict on an event, which is empty if there is none.
func (v Verdicts) On(event *schemas.Event) Verdict {
	if len(v) == 0 {
		return Verdict{}
	}
	return v[hashOf(event)]
}
