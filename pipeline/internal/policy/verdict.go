package policy

import (
	"encoding/binary"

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

// A [spill.Verdict] has its event's key. Its row is the event's hash, these flags and the owner's pseudonym.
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

func (v Verdict) write(to *spill.Writer, key spill.Key, event eventHash) {
	var buffer [64]byte
	row := binary.BigEndian.AppendUint64(buffer[:0], event.high)
	row = binary.BigEndian.AppendUint64(row, event.low)
	row = append(row, 0)
	if v.Delete {
		row[eventHashBytes] |= deleteFlag
	}
	if v.Keep {
		row[eventHashBytes] |= keepFlag
	}
	if v.Owner != nil {
		row = append(row, v.Owner.Pseudonym...)
	}
	to.Add(spill.Entry{Key: key, Kind: spill.Verdict, Row: schemas.Row(row)})
}

// Verdicts holds the verdicts on the events of one group.
type Verdicts map[eventHash]Verdict

// TakeVerdicts parts a group's entries into its verdicts and the others. If there are
// no verdicts, the eraser may be nil.
func (e *Eraser) TakeVerdicts(entries []spill.Entry) (verdicts Verdicts, others []spill.Entry) {
	for _, entry := range entries {
		if entry.Kind != spill.Verdict {
			others = append(others, entry)
			continue
		}
		if verdicts == nil {
			verdicts = Verdicts{}
		}
		row := []byte(entry.Row)
		event := eventHash{binary.BigEndian.Uint64(row), binary.BigEndian.Uint64(row[8:])}
		verdict, flags := verdicts[event], row[eventHashBytes]
		verdict.Delete = verdict.Delete || flags&deleteFlag != 0
		verdict.Keep = verdict.Keep || flags&keepFlag != 0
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
