package zones

import (
	"cmp"
	"maps"
	"slices"

	"github.com/joblake/joblake/transform/internal/fold"
)

const (
	// rivalShare is how many times more runs must fit a shift than fit any other. Among the many
	// attempts of a job in a loop, a few fit a wrong one by chance.
	rivalShare = 3
	// maxLookalikes is how many other pairs of runs may look alike if only one pair fits.
	maxLookalikes = 3
)

// choose returns the correction of a view if exactly one shift fits it, counting 0, and
// otherwise nil. Each run votes for the shifts that it fits. A [ballot] then weighs the winner.
//
// fitsAsRead says that a better view has one of its runs just where it is.
func (s *search) choose(a *view) (found *correction, fitsAsRead bool) {
	strong, weak := map[shift]int{}, map[shift]int{}
	for i := range a.runs {
		for _, m := range votesAmong(s.matchesOf(a, &a.runs[i])) {
			fitsAsRead = fitsAsRead || m.shift == shift{}
			switch {
			case !m.isAllowed:
			case m.isStrong():
				strong[m.shift]++
			default:
				weak[m.shift]++
			}
		}
	}
	ballot := ballot{isStrong: len(strong) > 0, rivals: map[shift]int{}}
	switch {
	case len(strong) > 0:
		ballot.best = mostVoted(strong)
	case len(weak) > 0:
		ballot.best = mostVoted(weak)
	default:
		return nil, fitsAsRead
	}
	for i := range a.runs {
		ballot.add(s.matchesOf(a, &a.runs[i]))
	}
	if s.budget < 0 || !ballot.isClear(a) {
		return nil, fitsAsRead
	}
	found = correctionOf(ballot.chosen, a.offsetSeconds)
	if found == nil || !ballot.isStrong && endsElsewhere(a, ballot.chosen, found) {
		return nil, fitsAsRead
	}
	return found, fitsAsRead
}

// votesAmong returns a run's best match for each shift that a zone could explain. It overwrites the matches.
func votesAmong(matches []match) []match {
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.aligned == 0 })
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(
			compareShifts(a.shift, b.shift),
			fold.CompareBools(b.isAllowed, a.isAllowed),
			cmp.Compare(b.shared, a.shared),
		)
	})
	return slices.CompactFunc(matches, func(a, b match) bool { return a.shift == b.shift })
}

// compareShifts puts the smaller first.
func compareShifts(a, b shift) int {
	return cmp.Or(
		cmp.Compare(abs(int64(a.years)), abs(int64(b.years))), cmp.Compare(abs(a.seconds), abs(b.seconds)),
		cmp.Compare(a.years, b.years), cmp.Compare(a.seconds, b.seconds),
	)
}

func mostVoted(votes map[shift]int) shift {
	return slices.MinFunc(slices.Collect(maps.Keys(votes)), func(a, b shift) int {
		return cmp.Or(cmp.Compare(votes[b], votes[a]), compareShifts(a, b))
	})
}

// ballot weighs the shift that most runs fit against the others.
type ballot struct {
	best shift
	// isStrong says that some runs agree on a duration. Single times then say nothing against them.
	isStrong bool

	// chosen has a match for each run that fits best, or fits it once the clocks have changed.
	chosen []match
	// rivals counts the runs that fit each other shift.
	rivals map[shift]int
	// lookalikes counts the pairs of runs that are as long as each other, but not a zone apart.
	// The more there are, the likelier a fit is chance.
	lookalikes int
	// hasSubmission says that the line which logs the job's submission fits, and fits nothing else.
	hasSubmission bool
	// hasUnlikeRun says that one of the runs which fit is as long as no other.
	hasUnlikeRun bool
}

// add takes the matches of one run.
func (b *ballot) add(matches []match) {
	// Several views may have the same runs, so only the one with the most lookalikes counts.
	byView := map[*view]int{}
	most := 0
	for i := range matches {
		if m := &matches[i]; m.aligned == 0 && m.isStrong() == b.isStrong {
			byView[m.view]++
			most = max(most, byView[m.view])
		}
	}
	b.lookalikes += most

	votes := votesAmong(matches)
	chosen := slices.IndexFunc(votes, func(m match) bool { return m.isAllowed && m.shift == b.best })
	if chosen < 0 {
		chosen = slices.IndexFunc(votes, b.fitsOtherSeason)
	}
	if chosen >= 0 {
		m := votes[chosen]
		b.chosen = append(b.chosen, m)
		b.hasSubmission = b.hasSubmission || len(votes) == 1 && m.ours.record == nil && m.ours.times[submitRole].Valid()
		b.hasUnlikeRun = b.hasUnlikeRun || len(votes) == 1 && most == 0 && m.isStrong()
	}
	for _, m := range votes {
		switch {
		case chosen >= 0 && m.agreesWith(&votes[chosen]):
			// The match with the most times is kept, since the clocks may have changed before its last.
			if fullest := &b.chosen[len(b.chosen)-1]; m.isAllowed && m.shared > fullest.shared {
				*fullest = m
			}
		case m.isStrong() || !b.isStrong || m.shift == shift{}:
			b.rivals[m.shift]++
		}
	}
}

func (b *ballot) fitsOtherSeason(m match) bool {
	return m.isAllowed && m.years == b.best.years && abs(m.seconds-b.best.seconds) == hourSeconds
}

// isClear reports whether the best shift is the only one that fits the view.
func (b *ballot) isClear(a *view) bool {
	switch {
	case len(b.chosen) == 0 || b.takesOneRunTwice():
		return false
	case b.hasSubmission && b.isStrong:
		// However alike a job's attempts are, it is submitted once.
		return true
	case len(b.rivals) > 0 && rivalShare*b.rivals[mostVoted(b.rivals)] > len(b.chosen):
		return false
	case repeatsEvenly(a, b.chosen[0].view):
		return b.isBeyondChance()
	default:
		return len(b.chosen) > 1 || b.lookalikes <= maxLookalikes && !b.chosen[0].mayBeNextRun()
	}
}

// takesOneRunTwice is true if two runs of an hourly job would both pass for one, before and after the clocks change.
func (b *ballot) takesOneRunTwice() bool {
	shiftOf := map[*run]shift{}
	for _, m := range b.chosen {
		if !m.isStrong() {
			continue
		}
		if earlier, isTaken := shiftOf[m.theirs]; isTaken && earlier != m.shift {
			return true
		}
		shiftOf[m.theirs] = m.shift
	}
	return false
}

// isBeyondChance reports whether several runs fit to the second, and are not just like the others.
func (b *ballot) isBeyondChance() bool {
	exact := 0
	for _, m := range b.chosen {
		if m.aligned < m.shared {
			return false
		}
		if m.isStrong() {
			exact++
		}
	}
	return exact > 1 && (b.hasUnlikeRun || rivalShare*b.lookalikes <= exact)
}

// endsElsewhere reports whether the views would give the job two ends, and so tell of two jobs.
func endsElsewhere(a *view, chosen []match, c *correction) bool {
	const slackSeconds = 5 * minuteSeconds
	ended := c.apply(a.ended)
	return slices.ContainsFunc(chosen, func(m match) bool { return fold.FarApart(ended, m.view.ended, slackSeconds) })
}
