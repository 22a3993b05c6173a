package transform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A scheduler's folder is given copies of the events whose times were settled, and may copy
// them again or hold them back. So each carries, among its conflicts, a note of the time at
// which each of its origins is stored, and of any warning. No note is ever stored.
const (
	storedTimeNote = "event_time="
	warningNote    = "warning="
)

func noteOrigins(settled *schemas.Event, origins []labelledEvent) {
	notes := slices.Clone(settled.Conflicts)
	for _, origin := range origins {
		notes = append(notes, storedTimeNote+strconv.FormatInt(origin.stored.EventTime.UnixMicro(), 10))
		if origin.warning != "" {
			notes = append(notes, warningNote+origin.warning)
		}
	}
	settled.Conflicts = notes
}

// readNotes gives a finished job its warnings, and its events as they are stored.
func readNotes(out *fold.Output) {
	var stored []*schemas.Event
	var warnings []string
	for _, e := range out.Counted {
		before := len(stored)
		for _, note := range e.Conflicts {
			if warning, found := strings.CutPrefix(note, warningNote); found {
				warnings = fold.AddSorted(warnings, warning)
			} else if text, found := strings.CutPrefix(note, storedTimeNote); found {
				micros, _ := strconv.ParseInt(text, 10, 64)
				origin := new(*e)
				origin.EventTime = schemas.UnixMicro(micros)
				stored = append(stored, origin)
			}
		}
		if len(stored) == before {
			stored = append(stored, e)
		} else if slices.Contains(e.Doubts, schemas.DoubtZoneConflict) {
			// Even a report that only repeats another record shows that its log has the wrong zone.
			out.Doubt(schemas.DoubtZoneConflict)
		}
	}
	out.Counted, out.Warnings = stored, append(out.Warnings, warnings...)
	out.Job.EventCount = schemas.IntOf(int64(len(stored)))
}
