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
