package zones

import (
	"math"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// PBS and LSF have evidence of a wrong zone that other schedulers lack. Their
// packages weigh it, and move the records by the functions here.

// NearestShift rounds a difference between two times to what two zones can differ by: 7190
// to 7200. ok is false if no two zones are that far apart.
func NearestShift(apartSeconds float64) (seconds int64, ok bool) {
	seconds = int64(math.Round(apartSeconds/quarterSeconds)) * quarterSeconds
	return seconds, abs(seconds) <= WidestSeconds
}

// Shifted returns a copy of an event whose event_time is later by some seconds. Its job
// gets the doubt zone_conflict and a warning. The caller moves any other times that are local.
func Shifted(e *schemas.Event, seconds int64) *schemas.Event {
	moved := new(*e)
	moved.EventTime = e.EventTime.AddSeconds(float64(seconds))
	moved.Doubts = fold.AddSorted(e.Doubts, schemas.DoubtZoneConflict)
	if !fold.HasOrigin(e) {
		fold.NoteOrigin(moved, e)
	}
	fold.NoteWarning(moved, warning(e.RecordKind, shift{seconds: seconds}))
	return moved
}
