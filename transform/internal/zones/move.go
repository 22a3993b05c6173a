package zones

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// move puts a corrected copy of each of the view's events, and a warning, in its place.
func (a *view) move(c *correction, events []*schemas.Event, warnings []string) {
	worded := map[shift]string{}
	for i, stored := range a.events {
		moved, by := corrected(stored, c)
		if by == (shift{}) {
			continue
		}
		if worded[by] == "" {
			worded[by] = warning(a.kind, by)
		}
		a.events[i] = moved
		events[a.places[i]], warnings[a.places[i]] = moved, worded[by]
	}
	a.correction = c
	a.findRuns()
}

// trueSpan returns the view's first and last moment, as far as they are known to be true.
func (a *view) trueSpan() (first, last schemas.Time) {
	if a.correction == nil {
		return a.first, a.last
	}
	return a.correction.apply(a.first), a.correction.apply(a.last)
}

// corrected returns a copy of an event at its true times, and the last shift that it took.
func corrected(stored *schemas.Event, c *correction) (e *schemas.Event, by shift) {
	e, by = new(*stored), shift{years: c.years}
	for _, t := range [...]*schemas.Time{
		&e.FirstStartTime, &e.LastVacateTime, &e.SubmitTime, &e.EligibleTime,
		&e.StartTime, &e.ResizeTime, &e.EndTime, &e.EventTime,
	} {
		if t.Valid() {
			by.seconds = cmp.Or(c.secondsAt(*t), by.seconds)
			*t = c.apply(*t)
		}
	}
	if e.UTCOffsetSeconds.Valid() {
		e.UTCOffsetSeconds = e.UTCOffsetSeconds.Add(schemas.IntOf(-c.secondsAt(stored.EventTime)))
	}
	keepRunTime(e, stored)
	// In another year summer time has other dates, so an hour more is no sign of a wrong zone.
	if by.years != 0 && abs(by.seconds) <= hourSeconds {
		by.seconds = 0
	}
	if by.seconds != 0 {
		e.Doubts = fold.Without(e.Doubts, schemas.DoubtAmbiguousTime)
		e.Doubts = fold.AddSorted(e.Doubts, schemas.DoubtZoneConflict)
	}
	return e, by
}

// keepRunTime mends what a reader worked out from a stated run time and the wrong times. A poll
// at 10:00 UTC of a job that started at 07:50 and has run for 10 minutes seems to show a suspension.
// Once the start is moved to 09:50, there is none.
func keepRunTime(e, stored *schemas.Event) {
	if !e.ElapsedSeconds.Valid() || !e.StartTime.Valid() {
		return
	}
	idleSeconds := func(r *schemas.Event) float64 {
		return cmp.Or(r.EndTime, r.EventTime).SecondsSince(r.StartTime).Value() - r.ElapsedSeconds.Value()
	}
	wasDerived := e.SuspendedSeconds.Valid() && idleSeconds(stored) == e.SuspendedSeconds.Value()
	if !e.EndTime.Valid() {
		// A poll may have an exact time beside its local ones. A dump's time follows from the run time.
		ranUntil := e.StartTime.AddSeconds(e.ElapsedSeconds.Value())
		switch {
		case fold.Within(stored.EventTime, ranUntil, loggedLateSeconds):
			e.EventTime = stored.EventTime
		case e.RecordKind != schemas.KindSnapshot && wasDerived || idleSeconds(stored) == 0:
			e.EventTime = ranUntil.AddSeconds(e.SuspendedSeconds.Value())
		}
	}
	if wasDerived {
		e.SuspendedSeconds = schemas.FloatOf(max(0, idleSeconds(e)))
	}
}
