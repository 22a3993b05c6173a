// Package zones finds records that were read in the wrong zone or year, by other records
// of the same job, and moves them to their true times.
//
// Say that sacct has exact times, and shows a job that ran from 08:00 to 08:14. The completion log
// has local times, was read as UTC, and shows it from 10:00 to 10:14:
//
//  1. Each of the two is a view of the job (views.go), and has one run (runs.go).
//  2. The runs are as long as each other, and lie apart by just what two zones can. That is a
//     match, which speaks for a shift of -2 hours (match.go).
//  3. No other shift fits, so the view whose zone was only assumed takes this one (choose.go).
//  4. Its records are moved, and the job gets the doubt zone_conflict (move.go).
//
// An HTCondor log can also disprove its own zone (exit.go). Most jobs need none of this, which
// screen.go sees quickly. The package knows records only by their kinds, times, types and states.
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
	views := viewsOf(events)
	search := search{views: views, nearAutumn: nearAutumn, budget: searchBudget}
	var moved, open []*view
	for _, a := range views {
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
