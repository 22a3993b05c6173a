package merge

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// A removal is an entry among the new events that names a copy to leave out. It
// has that copy's key, this tag, and a hash as its row.
const removalTag = math.MaxUint64

// copyHash identifies a stored event, whose pass is 0, or one pass's copies of a record.
type copyHash [16]byte

func hashOfCopy(pass uint64, event *schemas.Event) copyHash {
	identity, place := transform.IdentityOf(event)
	var buffer [128]byte
	return xxh3.Hash128(identity.AppendTo(binary.AppendUvarint(binary.AppendUvarint(buffer[:0], pass), uint64(place)))).Bytes()
}

func hashInRemoval(removal spill.Entry) copyHash { return copyHash([]byte(removal.Row)) }

func addRemoval(removals *spill.Writer, group spill.Key, pass uint64, event *schemas.Event) {
	hash := hashOfCopy(pass, event)
	removals.Add(keys.OnDay(calendar.DayOf(event.EventTime), group), removalTag, schemas.Row(hash[:]))
}

func isRemoval(entry spill.Entry) bool { return entry.Tag == removalTag }

// applyRemovals returns a group's entries without its removals and the copies
// that they name. It passes each of those copies that was stored to removed.
func applyRemovals(entries []spill.Entry, removed func(*schemas.Event)) []spill.Entry {
	named := map[copyHash]bool{}
	for _, entry := range entries {
		if isRemoval(entry) {
			named[hashInRemoval(entry)] = true
		}
	}
	var event schemas.Event
	return slices.DeleteFunc(slices.Clone(entries), func(entry spill.Entry) bool {
		if isRemoval(entry) {
			return true
		}
		schemas.Events.UnpackBefore(attrsColumn, entry.Row, &event)
		isNamed := named[hashOfCopy(entry.Tag, &event)]
		if isNamed && entry.Tag == 0 {
			removed(&event)
		}
		return isNamed
	})
}
