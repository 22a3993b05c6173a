// Package zones finds records that were read in the wrong zone or year, by other records
// of the same job, and moves them to their true times.
//
// It serves every scheduler, and knows records only by their kinds, times, types and
// states. The records of one kind that were read in one way, and tell of one job, are an
// account (accounts.go), which boils down to runs (runs.go). A run that looks like one in a
// better account speaks for the shift between the two (match.go). An account is moved if one
// shift fits and no other does (choose.go), or if it disproves its own zone (exit.go).
package zones

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

const (
	minuteSeconds  = 60
	quarterSeconds = 15 * minuteSeconds
	hourSeconds    = 60 * minuteSeconds
	daySeconds     = 24 * hourSeconds
	yearSeconds    = 365*daySeconds + 6*hourSeconds

	// westmostSeconds and eastmostSeconds are the offsets between which all zones lie.
	westmostSeconds, eastmostSeconds = -12 * hourSeconds, 14 * hourSeconds
	// otherYearSeconds is a silence after which a record without a year may be a copy of an earlier one.
	otherYearSeconds = 300 * daySeconds
	// loggedLateSeconds is how far a line or event may be from the moment that it tells of.
	loggedLateSeconds = minuteSeconds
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
		if e.UTCOffsetSeconds != first.UTCOffsetSeconds || e.SourceYearFrom != first.SourceYearFrom || exitsAtAnotherTime(e) {
			return false
		}
		if e.SourceYearFrom != "" && fold.FarApart(e.EventTime, first.EventTime, otherYearSeconds/2) {
			return false
		}
	}
	return true
}

// exactTimesConfirm reports whether an exact record has each submission, start and end that the others have.
func (s *Screen) exactTimesConfirm(events []*schemas.Event) bool {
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
	for _, e := range events {
		if !isAssumed(e) {
			continue
		}
		for role, t := range timesIn(e) {
			if t.Valid() && !hasNear(s.exact[role], t.Unix()) {
				return false
			}
		}
	}
	return true
}

func isAssumed(e *schemas.Event) bool { return e.UTCOffsetSeconds.Valid() || e.SourceYearFrom != "" }

func hasNear(sorted []int64, second int64) bool {
	at, _ := slices.BinarySearch(sorted, second-loggedLateSeconds)
	return at < len(sorted) && sorted[at] <= second+loggedLateSeconds
}

// Settle replaces each event of one job id that was read in the wrong zone or year by a copy
// at its true time. It returns a warning for each event, which is empty for most. The order
// of the events must not depend on how they were loaded.
//
// nearAutumn says that some of them lie in the repeated hour.
func Settle(events []*schemas.Event, nearAutumn bool) (warnings []string) {
	warnings = make([]string, len(events))
	accounts := accountsOf(events)
	search := search{accounts: accounts, nearAutumn: nearAutumn, budget: searchBudget}
	var moved, open []*account
	for _, a := range accounts {
		if !a.isLocal && a.yearRank == statedYear {
			continue
		}
		found, fitsAsRead := search.choose(a)
		if found == nil && !fitsAsRead {
			found = provenByExit(a)
		}
		switch {
		case found != nil && !found.isNone():
			a.move(found, events, warnings)
			moved = append(moved, a)
		case !fitsAsRead:
			open = append(open, a)
		}
	}
	// A log that shows too little of the job was most likely written on the same clock as one that shows more.
	for _, a := range open {
		if at := slices.IndexFunc(moved[:min(len(moved), maxSiblings)], a.wasReadLike); at >= 0 {
			a.move(moved[at].correction, events, warnings)
		}
	}
	return warnings
}

// maxSiblings keeps the work in proportion to the records of an id that very many jobs have had.
const maxSiblings = 256

func abs(n int64) int64 { return max(n, -n) }
