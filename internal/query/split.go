package query

import (
	"iter"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// ShareOf returns the part of the time from start to end that lies in the period. A time
// of no length lies wholly at its start.
func (p Period) ShareOf(start, end schemas.Time) float64 {
	end = withLength(start, end)
	return max(microsBetween(start.Max(p.from), end.Min(p.until)), 0) / microsBetween(start, end)
}

func withLength(start, end schemas.Time) schemas.Time {
	return end.Max(schemas.UnixMicro(start.UnixMicro() + 1))
}

func microsBetween(start, end schemas.Time) float64 {
	return float64(end.UnixMicro() - start.UnixMicro())
}

// DayFinder finds the local days of many times. It remembers the midnights that it has
// found, so each goroutine needs its own.
type DayFinder struct {
	period    Period
	midnights map[calendar.Day]schemas.Time

	// The day last asked for and its bounds. Neighbouring rows mostly share it.
	day              calendar.Day
	dayStart, dayEnd schemas.Time
}

// NewDayFinder returns one for the zone of a period.
func NewDayFinder(period Period) *DayFinder {
	return &DayFinder{period: period, midnights: map[calendar.Day]schemas.Time{}}
}

// shares yields each day of the period that the time from start to end touches, with that
// day's share of it.
func (s *DayFinder) shares(start, end schemas.Time) iter.Seq2[calendar.Day, float64] {
	return func(yield func(calendar.Day, float64) bool) {
		end := withLength(start, end)
		from, until := start.Max(s.period.from), end.Min(s.period.until)
		for from.Before(until) {
			day := s.DayOf(from)
			to := s.dayEnd.Min(until)
			if !yield(day, microsBetween(from, to)/microsBetween(start, end)) {
				return
			}
			from = to
		}
	}
}

// DayOf is a faster [Period.DayOf].
func (s *DayFinder) DayOf(t schemas.Time) calendar.Day {
	if t.Before(s.dayStart) || !t.Before(s.dayEnd) {
		// No zone is a whole day behind UTC.
		s.day = calendar.DayOf(t) - 1
		s.dayStart, s.dayEnd = s.midnight(s.day), s.midnight(s.day+1)
		for !t.Before(s.dayEnd) {
			s.day++
			s.dayStart, s.dayEnd = s.dayEnd, s.midnight(s.day+1)
		}
	}
	return s.day
}

func (s *DayFinder) midnight(day calendar.Day) schemas.Time {
	midnight, isKnown := s.midnights[day]
	if !isKnown {
		midnight = s.period.midnight(day)
		s.midnights[day] = midnight
	}
	return midnight
}
