package update

import (
	"slices"

	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/schemas"
)

// Withdrawal names old events that their logs no longer vouch for. An event
// leaves the lake when no log is left that holds it.
type Withdrawal struct {
	// Describe returns the format and path of a log that stays.
	Describe func(sourceID string) (format, path string)

	whole       map[string]bool
	provisional map[sourceDay]bool
	days        [][2]calendar.Day
}

type sourceDay struct {
	sourceID string
	day      calendar.Day
}

// Log withdraws all events of a log, which lie between two days.
func (w *Withdrawal) Log(sourceID string, first, last calendar.Day) {
	if w.whole == nil {
		w.whole = map[string]bool{}
	}
	w.whole[sourceID], w.days = true, append(w.days, [2]calendar.Day{first, last})
}

// Provisional withdraws a log's provisional events of one day.
func (w *Withdrawal) Provisional(sourceID string, day calendar.Day) {
	if w.provisional == nil {
		w.provisional = map[sourceDay]bool{}
	}
	w.provisional[sourceDay{sourceID, day}], w.days = true, append(w.days, [2]calendar.Day{day, day})
}

func (w *Withdrawal) mayConcern(provisional bool) bool {
	return w.whole != nil || provisional && w.provisional != nil
}

// apply takes the withdrawn logs out of event's sources, and reports whether
// there were any. If none is left, SourceID is empty.
func (w *Withdrawal) apply(event *schemas.Event) bool {
	isWithdrawn := func(sourceID string) bool {
		return w.whole[sourceID] ||
			event.SourceProvisional.Value() && w.provisional[sourceDay{sourceID, calendar.DayOf(event.EventTime)}]
	}
	if !isWithdrawn(event.SourceID) && !slices.ContainsFunc(event.SourceCopies, isWithdrawn) {
		return false
	}
	copies := slices.DeleteFunc(event.SourceCopies, isWithdrawn)
	if isWithdrawn(event.SourceID) {
		event.SourceID, event.SourceLine = "", schemas.Int{}
		if len(copies) > 0 {
			event.SourceID, copies = copies[0], copies[1:]
			event.SourceFormat, event.SourcePath = w.Describe(event.SourceID)
		}
	}
	if event.SourceCopies = copies; len(copies) == 0 {
		event.SourceCopies = nil
	}
	return true
}
