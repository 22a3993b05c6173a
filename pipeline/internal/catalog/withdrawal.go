package catalog

import (
	"iter"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// Withdrawal names the logs to take out of old events' sources, because the
// run has parsed those records again. An event leaves the lake when it has no
// source left.
type Withdrawal struct {
	// Replaced holds, by log, the months in which all its events are withdrawn.
	Replaced map[string]calendar.Window
	// Unloaded holds those of them that are not loaded again.
	Unloaded map[string]bool
	// Provisional holds the days on which a log's provisional events are.
	Provisional map[logDay]bool
	// Logs describes the logs that stay.
	Logs *Index

	// days holds the first and last day of each stretch that has such events.
	days map[[2]calendar.Day]bool
}

// logDay is one day of one log.
type logDay struct {
	SourceID string
	Day      calendar.Day
}

// Withdrawal returns what must make way when the changed logs' months in window are committed.
func (c *Catalog) Withdrawal(changes Changes, window calendar.Window) *Withdrawal {
	w := &Withdrawal{
		Replaced:    map[string]calendar.Window{},
		Unloaded:    map[string]bool{},
		Provisional: map[logDay]bool{},
		days:        map[[2]calendar.Day]bool{},
	}
	for _, change := range changes {
		old, months := change.Before, change.Window.Overlap(window)
		if old == nil {
			continue
		}
		w.addProvisional(old, months)
		if !change.Replaces {
			continue
		}
		w.Replaced[old.ID], w.Unloaded[old.ID] = months, change.Unloads
		first, last := old.Days()
		first, last = max(first, months.From.FirstDay()), min(last, months.To.LastDay())
		if old.Records > 0 && first <= last {
			w.days[[2]calendar.Day{first, last}] = true
		}
	}
	if !w.isEmpty() {
		w.Logs = c.Index()
	}
	return w
}

func (w *Withdrawal) addProvisional(log *Log, window calendar.Window) {
	for _, month := range log.Months {
		if !window.Holds(month.Month) {
			continue
		}
		for day := range month.provisional() {
			w.Provisional[logDay{log.ID, day}] = true
			w.days[[2]calendar.Day{day, day}] = true
		}
	}
}

// Days yields the first and last day of each stretch in which events may be withdrawn.
func (w *Withdrawal) Days() iter.Seq2[calendar.Day, calendar.Day] {
	return func(yield func(first, last calendar.Day) bool) {
		for days := range w.days {
			if !yield(days[0], days[1]) {
				return
			}
		}
	}
}

func (w *Withdrawal) isEmpty() bool { return len(w.Replaced)+len(w.Provisional) == 0 }

// MayConcern reports whether the withdrawal may take anything out of an event,
// given its source columns.
func (w *Withdrawal) MayConcern(sourceColumns schemas.Row) bool {
	if w.isEmpty() {
		return false
	}
	var source schemas.Event
	schemas.Events.Unpack(sourceColumns, &source)
	isReplaced := func(id string) bool {
		_, found := w.Replaced[id]
		return found
	}
	return source.SourceProvisional.Value() || isReplaced(source.SourceID) || slices.ContainsFunc(source.SourceCopies, isReplaced)
}

// Replaces reports whether a log is among the replaced ones, in the month of event.
func (w *Withdrawal) Replaces(sourceID string, event *schemas.Event) bool {
	months, ok := w.Replaced[sourceID]
	return ok && months.Holds(calendar.DayOf(event.EventTime).Month())
}

// RemoveFrom takes the withdrawn logs out of the event's sources, and reports
// whether there were any. If none is left, SourceID is empty.
func (w *Withdrawal) RemoveFrom(event *schemas.Event, prunedBefore schemas.Time) bool {
	isWithdrawn := func(sourceID string) bool {
		if event.EventTime.Before(prunedBefore) {
			return w.Unloaded[sourceID] // No record would be loaded in its place.
		}
		return w.Replaces(sourceID, event) ||
			event.SourceProvisional.Value() && w.Provisional[logDay{sourceID, calendar.DayOf(event.EventTime)}]
	}
	if !isWithdrawn(event.SourceID) && !slices.ContainsFunc(event.SourceCopies, isWithdrawn) {
		return false
	}
	copies := slices.DeleteFunc(event.SourceCopies, isWithdrawn)
	if isWithdrawn(event.SourceID) {
		event.SourceID, event.SourceLine = "", schemas.Int{}
		event.SourceFormat, event.SourcePath = "", ""
		if len(copies) > 0 {
			event.SourceID, copies = copies[0], copies[1:]
		}
		if log := w.Logs.WithID(event.SourceID); log != nil {
			event.SourceFormat, event.SourcePath = log.Format, log.Path
		}
	}
	event.SourceCopies = nil
	if len(copies) > 0 {
		event.SourceCopies = copies
	}
	return true
}
