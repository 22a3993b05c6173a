package pbs

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/accounting"
)

// A record with an exact time also has the local time at which it was written. If the
// two do not fit the zone that the log was read in, the parser gives it the doubt
// zone_conflict and its true offset. Package zones is for records whose times are all
// exact or all local, and leaves PBS alone.

func showsOtherZone(e *schemas.Event) bool {
	return slices.Contains(e.Doubts, schemas.DoubtZoneConflict)
}

func isLocal(e *schemas.Event) bool { return e.UTCOffsetSeconds.Valid() && !showsOtherZone(e) }

// inTrueZone moves each local time into the zone that the nearest exact time shows. The
// doubt passes to the records that were moved, so a job of exact times alone has none.
// The events are in order, and it changes none of them.
func inTrueZone(events []*schemas.Event, job *accounting.Job) []*schemas.Event {
	if !slices.ContainsFunc(events, showsOtherZone) {
		return events
	}
	exact := slices.DeleteFunc(slices.Clone(events), isLocal)
	moved := slices.Clone(events)
	for i, e := range events {
		if !isLocal(e) {
			moved[i] = new(*e)
			moved[i].Doubts = slices.DeleteFunc(slices.Clone(e.Doubts), func(doubt string) bool {
				return doubt == schemas.DoubtZoneConflict
			})
			continue
		}
		for len(exact) > 1 && distanceSeconds(exact[1], e) <= distanceSeconds(exact[0], e) {
			exact = exact[1:]
		}
		if showsOtherZone(exact[0]) {
			moved[i] = job.MoveToZone(e, e.UTCOffsetSeconds.Value()-exact[0].UTCOffsetSeconds.Value())
			if e.EventType == schemas.TypeStart {
				moved[i].StartTime = moved[i].EventTime
			}
		}
	}
	return moved
}

func distanceSeconds(a, b *schemas.Event) int64 {
	difference := a.EventTime.Unix() - b.EventTime.Unix()
	return max(difference, -difference)
}
