package report

import "github.com/joblake/joblake/schemas"

// coverage is what tells whether a cluster's logs for the period are complete.
type coverage struct {
	cluster        string
	calendar       *calendar
	lastEvent      schemas.Time
	daysWithEvents map[day]bool

	failedFiles, rejected, guessedYears int64
}

func newCoverage(cluster string, calendar *calendar) *coverage {
	return &coverage{cluster: cluster, calendar: calendar, daysWithEvents: map[day]bool{}}
}

func (c *coverage) addEvent(event *schemas.Event) {
	if c.calendar.holds(event.EventTime) {
		c.lastEvent = c.lastEvent.Max(event.EventTime)
		c.daysWithEvents[c.calendar.dayOf(event.EventTime)] = true
	}
}

// addSource counts a file unless it is known to lie outside the period. The
// unread part of a failed file could lie anywhere.
func (c *coverage) addSource(source *schemas.Source) {
	if source.Status == schemas.SourceFailed {
		c.failedFiles++
	}
	if source.FirstEventTime.Valid() && !c.calendar.overlaps(source.FirstEventTime, source.LastEventTime) {
		return
	}
	c.rejected += source.Rejected.Value()
	if source.YearSource == schemas.FromMtime {
		c.guessedYears++
	}
}

func (c *coverage) daysWithoutEvents() int64 {
	return int64(c.calendar.dayOf(c.calendar.until)-c.calendar.dayOf(c.calendar.from)) - int64(len(c.daysWithEvents))
}
