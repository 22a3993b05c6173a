package zones

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Screen tells quickly that events need no [Settle]. It reuses its memory from call to call.
type Screen struct{ exactSeconds [roles][]int64 }

// Suspects reports whether some of the events may have been read in the wrong zone or year.
func (s *Screen) Suspects(events []*schemas.Event) bool {
	if len(events) == 0 || wereReadAlike(events) {
		return false
	}
	if first, last, isOneLog := outermostTimes(events); isOneLog {
		// A log is in one zone, so two times tell for all. They are the two that a job's ad has.
		return !first.isConfirmedBy(events) || !last.isConfirmedBy(events)
	}
	return !s.confirmsEachTime(events)
}

// wereReadAlike reports whether all events were read in one zone and year, and none speaks
// against that. It is all that an ordinary job pays for this package.
func wereReadAlike(events []*schemas.Event) bool {
	first := events[0]
	for _, e := range events {
		if e.UTCOffsetSeconds != first.UTCOffsetSeconds || e.ExitTime.Valid() && exitsAtAnotherTime(e) {
			return false
		}
		if e.SourceYearFrom == "" && first.SourceYearFrom == "" {
			continue
		}
		if e.SourceYearFrom != first.SourceYearFrom || fold.FarApart(e.EventTime, first.EventTime, otherYearSeconds/2) {
			return false
		}
	}
	return true
}

func isAssumed(e *schemas.Event) bool { return e.UTCOffsetSeconds.Valid() || e.SourceYearFrom != "" }

// moment is a submission, start or end.
type moment struct {
	role role
	at   schemas.Time
}

// outermostTimes returns the first and the last moment whose zone or year was assumed. isOneLog
// says that all of those are of one kind of record, were read alike, and lie in one season.
func outermostTimes(events []*schemas.Event) (first, last moment, isOneLog bool) {
	var model *schemas.Event
	for _, e := range events {
		if !isAssumed(e) {
			continue
		}
		fold.Fill(&model, e)
		if e.RecordKind != model.RecordKind ||
			e.UTCOffsetSeconds != model.UTCOffsetSeconds || e.SourceYearFrom != model.SourceYearFrom {
			return first, last, false
		}
		times := timesIn(e)
		for i, at := range &times {
			if at.Valid() && (!first.at.Valid() || at.Before(first.at)) {
				first = moment{role(i), at}
			}
			if last.at.Before(at) {
				last = moment{role(i), at}
			}
		}
	}
	// Within this time no zone changes its clocks twice.
	const seasonSeconds = 28 * daySeconds
	return first, last, fold.Within(first.at, last.at, seasonSeconds)
}

func (m moment) isConfirmedBy(events []*schemas.Event) bool {
	for _, e := range slices.Backward(events) {
		if isAssumed(e) {
			continue
		}
		if exact := timesIn(e)[m.role]; exact.Valid() && abs(exact.Unix()-m.at.Unix()) <= loggedLateSeconds {
			return true
		}
	}
	return false
}

// confirmsEachTime reports whether an exact record has each submission, start and end that the others have.
func (s *Screen) confirmsEachTime(events []*schemas.Event) bool {
	s.listExactTimes(events)
	for _, e := range events {
		if !isAssumed(e) {
			continue
		}
		for role, t := range timesIn(e) {
			if t.Valid() && !hasNear(s.exactSeconds[role], t.Unix()) {
				return false
			}
		}
	}
	return true
}

func (s *Screen) listExactTimes(events []*schemas.Event) {
	for role := range roles {
		s.exactSeconds[role] = s.exactSeconds[role][:0]
	}
	for _, e := range events {
		if isAssumed(e) {
			continue
		}
		for role, t := range timesIn(e) {
			if t.Valid() {
				s.exactSeconds[role] = append(s.exactSeconds[role], t.Unix())
			}
		}
	}
	for role := range roles {
		slices.Sort(s.exactSeconds[role])
	}
}

func hasNear(sorted []int64, second int64) bool {
	at, _ := slices.BinarySearch(sorted, second-loggedLateSeconds)
	return at < len(sorted) && sorted[at] <= second+loggedLateSeconds
}
