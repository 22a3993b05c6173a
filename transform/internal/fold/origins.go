package fold

import (
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// An event that was read in the wrong hour, zone or year is folded as a copy at its true
// time. But whoever forgets or prunes its job must find it at the time at which it is stored.
// A scheduler's rules may copy it again, so the copy carries that time along, as a note among
// its conflicts: "event_time=1700003600000000". A warning travels the same way. No note is stored.
const (
	storedTimeNote = "event_time="
	warningNote    = "warning="
)

// NoteOrigin says that moved is a copy of stored. It may stand for several, which two logs
// had put at different times.
func NoteOrigin(moved, stored *schemas.Event) {
	addNote(moved, storedTimeNote+strconv.FormatInt(stored.EventTime.UnixMicro(), 10))
}

// HasOrigin reports whether e is a copy that [NoteOrigin] was called for.
func HasOrigin(e *schemas.Event) bool {
	return slices.ContainsFunc(e.Conflicts, func(note string) bool { return strings.HasPrefix(note, storedTimeNote) })
}

// NoteWarning gives the job of a moved event a warning.
func NoteWarning(moved *schemas.Event, warning string) { addNote(moved, warningNote+warning) }

func addNote(e *schemas.Event, note string) { e.Conflicts = append(slices.Clip(e.Conflicts), note) }

// readNotes gives a finished job its warnings, and its events as they are stored.
func (o *Output) readNotes() {
	var stored []*schemas.Event
	var warnings []string
	for _, e := range o.Counted {
		if !HasOrigin(e) {
			stored = append(stored, e)
		}
		for _, note := range e.Conflicts {
			if warning, found := strings.CutPrefix(note, warningNote); found {
				warnings = AddSorted(warnings, warning)
			} else if text, found := strings.CutPrefix(note, storedTimeNote); found {
				micros, _ := strconv.ParseInt(text, 10, 64) // NoteOrigin wrote it.
				origin := new(*e)
				origin.EventTime = schemas.UnixMicro(micros)
				stored = append(stored, origin)
			}
		}
	}
	o.Counted, o.Warnings = stored, append(o.Warnings, warnings...)
}
