package overrule

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// copyHash identifies a stored event, whose pass is 0, or one pass's copies of a record.
// It is the row of a [spill.Removal], which has that copy's key.
type copyHash [16]byte

func hashOfCopy(pass uint64, event *schemas.Event) copyHash {
	identity, place := transform.IdentityOf(event)
	var buffer [128]byte
	text := binary.AppendUvarint(buffer[:0], pass)
	text = binary.AppendUvarint(text, uint64(place))
	return xxh3.Hash128(identity.AppendTo(text)).Bytes()
}

func hashInRemoval(removal spill.Entry) copyHash { return copyHash([]byte(removal.Row)) }

func addRemoval(removals *spill.Writer, group spill.Key, pass uint64, event *schemas.Event) {
	hash := hashOfCopy(pass, event)
	key := keys.OnDay(calendar.DayOf(event.EventTime), group)
	removals.Add(spill.Entry{Key: key, Kind: spill.Removal, Row: schemas.Row(hash[:])})
}

// WithoutLosers deletes from a group's entries its removals, and the copies that they
// name. It shows removed each of those copies that was stored.
func WithoutLosers(entries []spill.Entry, removed func(stored *schemas.Event)) []spill.Entry {
	isLoser := map[copyHash]bool{}
	for _, entry := range entries {
		if entry.Kind == spill.Removal {
			isLoser[hashInRemoval(entry)] = true
		}
	}
	if len(isLoser) == 0 {
		return entries
	}
	var event schemas.Event
	return slices.DeleteFunc(entries, func(entry spill.Entry) bool {
		if entry.Kind == spill.Removal {
			return true
		}
		schemas.Events.Unpack(entry.Row, &event)
		hasLost := isLoser[hashOfCopy(entry.Number, &event)]
		if hasLost && entry.Kind == spill.Stored {
			removed(&event)
		}
		return hasLost
	})
}
