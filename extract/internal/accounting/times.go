package accounting

import (
	"cmp"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/schemas"
)

// SetTimes sets the times of a record that sums up a run. Any of them may be NULL.
func SetTimes(event *schemas.Event, submit, start, end schemas.Time) {
	event.SubmitTime = submit
	event.StartTime = start
	event.EndTime = end
	event.EventTime = cmp.Or(end, start, submit)
}

// Dates is the times of a run as a report prints them. One that it lacks is "".
type Dates struct{ Submit, Start, End string }

// Store sets the times of an event, which has its run time if the report states one.
// derive, if it is not nil, sets what depends on them. Store is false if a date cannot be read.
func (d Dates) Store(event *schemas.Event, logClock *clock.Clock, derive func(*schemas.Event)) bool {
	isRead, isLocal := true, false
	read := func(text string) clock.Moment {
		const unixYear = 1970
		date, ok := clock.ParseDate(text)
		if text == "" || ok && (date.Year == unixYear || date.Year == unixYear-1) {
			return clock.Moment{} // The 0 that stands for none, in some zone.
		}
		moment := logClock.Read(date.Stamp)
		isRead, isLocal = isRead && ok && moment.Early.Valid(), isLocal || !date.Exact
		return moment
	}
	row := clock.Row{Submit: read(d.Submit), Start: read(d.Start), End: read(d.End)}
	if !isRead {
		return false
	}
	setTimes := func(e *schemas.Event, times clock.Times) *schemas.Event {
		SetTimes(e, times.Submit, times.Start, times.End)
		if derive != nil {
			derive(e)
		}
		return e
	}
	if logClock.IsPlain(&row) {
		setTimes(event, clock.Times{Submit: row.Submit.Early, Start: row.Start.Early, End: row.End.Early})
	} else {
		choice := logClock.Choose(row, event, func(times clock.Times) *schemas.Event { return setTimes(new(*event), times) })
		choice.Store(event)
	}
	if isLocal {
		logClock.MarkLocal(event)
	}
	return true
}
