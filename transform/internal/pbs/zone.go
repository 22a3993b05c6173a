package pbs

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
	"github.com/joblake/joblake/transform/internal/zones"
)

// Most records have exact times, such as end=1700000000, and also the local time at which they
// were written. If the two do not fit the zone that the log was read in, the parser gives the
// record the doubt zone_conflict and its true offset. Other records, such as a deletion, have
// only the local time, and must be moved.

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
	moved := slices.Clone(events)
	for i, e := range events {
		if !isLocal(e) {
			moved[i] = new(*e)
			moved[i].Doubts = fold.Without(e.Doubts, schemas.DoubtZoneConflict)
			continue
		}
		for len(exact) > 1 && fold.SecondsApart(exact[1], e) <= fold.SecondsApart(exact[0], e) {
			exact = exact[1:]
		}
		if showsOtherZone(exact[0]) {
			moved[i] = zones.Shifted(e, e.UTCOffsetSeconds.Value()-exact[0].UTCOffsetSeconds.Value())
			if e.EventType == schemas.TypeStart {
				moved[i].StartTime = moved[i].EventTime
			}
		}
	}
	return moved
}
