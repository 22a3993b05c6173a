package zones

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Screen tells quickly that events need no [Settle]. It reuses its memory from call to call.
type Screen struct{ exact [roles][]int64 }

// Suspects reports whether some of the events may have been read in the wrong zone or year.
func (s *Screen) Suspects(events []*schemas.Event) bool {
	return !isReadAlike(events) && !s.exactTimesConfirm(events)
}

// isReadAlike reports whether all events were read in one zone and year, and none speaks against that.
func isReadAlike(events []*schemas.Event) bool {
	for _, e := range events {
		first := events[0]
		if !areReadAlike(e, first) || exitsAtAnotherTime(e) {
			return false
		}
		if e.SourceYearFrom != "" && fold.FarApart(e.EventTime, first.EventTime, otherYearSeconds/2) {
			return false
		}
	}
	return true
}

// exactTimesConfirm reports whether an exact record has each submission, start and end that the
// others have. Of one log it is enough to have the first and the last, as a job's ad does.
func (s *Screen) exactTimesConfirm(events []*schemas.Event) bool {
	s.listExactTimes(events)
	var confirmed, others span
	var first *schemas.Event
	isOneLog := true
	for _, e := range events {
		if !isAssumed(e) {
			continue
		}
		fold.Fill(&first, e)
		isOneLog = isOneLog && e.RecordKind == first.RecordKind && areReadAlike(e, first)
		for role, t := range timesIn(e) {
			switch {
			case !t.Valid():
			case hasNear(s.exact[role], t.Unix()):
				confirmed.add(t)
			default:
				others.add(t)
			}
		}
	}
	// Within this time no zone changes its clocks twice.
	const seasonSeconds = 28 * daySeconds
	return !others.from.Valid() || isOneLog && fold.Within(confirmed.from, confirmed.until, seasonSeconds) &&
		confirmed.from.Before(others.from) && others.until.Before(confirmed.until)
}

func (s *Screen) listExactTimes(events []*schemas.Event) {
	for role := range roles {
		s.exact[role] = s.exact[role][:0]
	}
	for _, e := range events {
		if isAssumed(e) {
			continue
		}
		for role, t := range timesIn(e) {
			if t.Valid() {
				s.exact[role] = append(s.exact[role], t.Unix())
			}
		}
	}
	for role := range roles {
		slices.Sort(s.exact[role])
	}
}

type span struct{ from, until schemas.Time }

func (s *span) add(t schemas.Time) { s.from, s.until = s.from.Min(t), s.until.Max(t) }

func areReadAlike(a, b *schemas.Event) bool {
	return a.UTCOffsetSeconds == b.UTCOffsetSeconds && a.SourceYearFrom == b.SourceYearFrom
}

func isAssumed(e *schemas.Event) bool { return e.UTCOffsetSeconds.Valid() || e.SourceYearFrom != "" }

func hasNear(sorted []int64, second int64) bool {
	at, _ := slices.BinarySearch(sorted, second-loggedLateSeconds)
	return at < len(sorted) && sorted[at] <= second+loggedLateSeconds
}
