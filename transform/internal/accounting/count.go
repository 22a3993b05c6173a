package accounting

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
	"github.com/joblake/joblake/transform/internal/zones"
)

// move is where an event that was read in the wrong zone came from.
type move struct {
	stored  *schemas.Event
	seconds int64
}

// MoveToZone returns a copy of an event whose event_time is later by some seconds, and in doubt.
func (j *Job) MoveToZone(e *schemas.Event, seconds int64) *schemas.Event {
	moved := new(*e)
	moved.EventTime = e.EventTime.AddSeconds(float64(seconds))
	moved.Doubts = fold.AddSorted(e.Doubts, schemas.DoubtZoneConflict)
	if j.moves == nil {
		j.moves = map[*schemas.Event]move{}
	}
	j.moves[moved] = move{e, seconds}
	return moved
}

// Copy returns a copy of an event, which may have been moved, for a scheduler to amend.
func (j *Job) Copy(e *schemas.Event) *schemas.Event {
	copied := new(*e)
	if m, isMoved := j.moves[e]; isMoved {
		j.moves[copied] = m
	}
	return copied
}

// Count makes events part of the job, and with them the reports that repeat them. Those
// add no time to the job, and no doubt but that of their zone.
func (j *Job) Count(events []*schemas.Event) {
	first := len(j.Counted)
	j.Output.Count(events)
	if len(j.repeats)+len(j.moves) == 0 {
		return
	}
	for _, e := range events {
		for _, report := range j.repeats[e] {
			j.Counted = append(j.Counted, report)
			j.Job.EventCount = j.Job.EventCount.Add(schemas.IntOf(1))
			if slices.Contains(report.Doubts, schemas.DoubtZoneConflict) {
				j.Doubt(schemas.DoubtZoneConflict)
			}
		}
	}
	for i, e := range j.Counted[first:] {
		if m, isMoved := j.moves[e]; isMoved {
			// Whoever forgets or prunes the job knows its events by the times at which they are stored.
			j.Counted[first+i] = m.stored
			if warning := zones.Warning(e.RecordKind, m.seconds); !slices.Contains(j.Warnings, warning) {
				j.Warnings = append(j.Warnings, warning)
			}
		}
	}
}
