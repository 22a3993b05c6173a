package merge

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
)

// Withdrawal names the logs to take out of old events' sources, because the
// run has parsed those records again. An event leaves the lake when it has no
// source left.
type Withdrawal struct {
	// Replaced holds the ids of the logs of which all events are withdrawn.
	Replaced map[string]bool
	// Provisional holds the days on which a log's provisional events are.
	Provisional map[LogDay]bool
	// Logs describes the logs that stay.
	Logs *catalog.Index

	// days holds the first and last day of each stretch that has such events.
	days map[[2]calendar.Day]bool
}

// LogDay is one day of one log.
type LogDay struct {
	SourceID string
	Day      calendar.Day
}

// NewWithdrawal returns what must make way when the changed logs' months in
// window are committed. With replace, that is all that the logs gave before.
func NewWithdrawal(known *catalog.Catalog, changes catalog.Changes, window calendar.Window, replace bool) Withdrawal {
	w := Withdrawal{Replaced: map[string]bool{}, Provisional: map[LogDay]bool{}, days: map[[2]calendar.Day]bool{}}
	for _, change := range changes {
		w.addProvisional(change.Log, window)
		if old := change.Before; replace && old != nil && old.Records > 0 {
			w.Replaced[old.ID] = true
			w.days[[2]calendar.Day{calendar.DayOfMicros(old.FirstMicros), calendar.DayOfMicros(old.LastMicros)}] = true
			w.addProvisional(old, calendar.Always)
		}
	}
	if !w.isEmpty() {
		w.Logs = known.Index()
	}
	return w
}

func (w *Withdrawal) addProvisional(log *catalog.Log, window calendar.Window) {
	for _, month := range log.Months {
		if !window.Holds(month.Month) {
			continue
		}
		for day := range month.Provisional() {
			w.Provisional[LogDay{log.ID, day}], w.days[[2]calendar.Day{day, day}] = true, true
		}
	}
}

func (w *Withdrawal) isEmpty() bool { return len(w.Replaced)+len(w.Provisional) == 0 }

// unpack unpacks as much of an old event as the withdrawal needs to see.
func (w *Withdrawal) unpack(row schemas.Row, event *schemas.Event) {
	forFold := schemas.Events.UnpackBefore(attrsColumn, row, event)
	if w.isEmpty() {
		return
	}
	// Attrs is by far the dearest column to unpack, and few events are withdrawn.
	sources := row[len(forFold):]
	if sources != "" && sources.Column(0) == attrsColumn {
		_, next := sources.Text(0)
		sources = sources[next:]
	}
	var source schemas.Event
	schemas.Events.Unpack(sources, &source)
	if w.replaces(&source) || source.SourceProvisional.Value() {
		schemas.Events.Unpack(row, event)
	}
}

// replaces reports whether one of the event's sources is withdrawn whole.
func (w *Withdrawal) replaces(event *schemas.Event) bool {
	return w.Replaced[event.SourceID] || slices.ContainsFunc(event.SourceCopies, func(id string) bool { return w.Replaced[id] })
}

// removeFrom takes the withdrawn logs out of the event's sources, and reports
// whether there were any. If none is left, SourceID is empty.
func (w *Withdrawal) removeFrom(event *schemas.Event) bool {
	isWithdrawn := func(sourceID string) bool {
		return w.Replaced[sourceID] || event.SourceProvisional.Value() && w.Provisional[LogDay{sourceID, calendar.DayOf(event.EventTime)}]
	}
	if !isWithdrawn(event.SourceID) && !slices.ContainsFunc(event.SourceCopies, isWithdrawn) {
		return false
	}
	copies := slices.DeleteFunc(event.SourceCopies, isWithdrawn)
	if isWithdrawn(event.SourceID) {
		event.SourceID, event.SourceFormat, event.SourcePath, event.SourceLine = "", "", "", schemas.Int{}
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

// addSources adds the ids of the event's logs to a set.
func addSources(ids map[string]bool, event *schemas.Event) {
	for _, id := range append(event.SourceCopies, event.SourceID) {
		if !ids[id] {
			ids[strings.Clone(id)] = true
		}
	}
}
