package pbs

import (
	"slices"

	"github.com/joblake/joblake/schemas"
)

// A record with an exact time also has the local time at which it was written. If the
// two do not fit the zone that the log was read in, the parser gives it the doubt
// zone_conflict and its true offset.

func showsOtherZone(e *schemas.Event) bool {
	return slices.Contains(e.Doubts, schemas.DoubtZoneConflict)
}

func isLocal(e *schemas.Event) bool { return e.UTCOffsetSeconds.Valid() && !showsOtherZone(e) }

// inTrueZone moves each local time into the zone that the nearest exact time shows. The
// doubt passes to the records that were moved, so a job of exact times alone has none.
// The events are in order, and it changes none of them.
func inTrueZone(events []*schemas.Event) []*schemas.Event {
	if !slices.ContainsFunc(events, showsOtherZone) {
		return events
	}
	exact := slices.DeleteFunc(slices.Clone(events), isLocal)
	moved := make([]*schemas.Event, len(events))
	for i, original := range events {
		e := new(*original)
		moved[i] = e
		if !isLocal(e) {
			e.Doubts = slices.DeleteFunc(slices.Clone(e.Doubts), func(doubt string) bool { return doubt == schemas.DoubtZoneConflict })
			continue
		}
		for len(exact) > 1 && distanceSeconds(exact[1], e) <= distanceSeconds(exact[0], e) {
			exact = exact[1:]
		}
		if showsOtherZone(exact[0]) {
			shiftSeconds := float64(e.UTCOffsetSeconds.Value() - exact[0].UTCOffsetSeconds.Value())
			if e.StartTime == e.EventTime {
				e.StartTime = e.StartTime.AddSeconds(shiftSeconds)
			}
			e.EventTime, e.Doubts = e.EventTime.AddSeconds(shiftSeconds), slices.Concat(e.Doubts, []string{schemas.DoubtZoneConflict})
		}
	}
	return moved
}

func distanceSeconds(a, b *schemas.Event) int64 {
	difference := a.EventTime.Unix() - b.EventTime.Unix()
	return max(difference, -difference)
}
