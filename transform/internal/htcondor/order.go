package htcondor

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// A log gives times in whole seconds, and the order of its lines is lost, since rotation may
// split a second between two files. Ranks give the usual order within a second. It is wrong
// where something ends and begins again in one:
//
//	what happened                    logged    by rank
//	evicted, and started again       004 001   001 004
//	released, and held again         013 012   012 013
//	resumed, and suspended again     011 010   010 011
//
// The job's state before that second tells which it was.

// orderSecond takes the events of one second in the order of their ranks, and puts them into
// the order in which they happened.
func (r *replay) orderSecond(events []*schemas.Event) {
	if !slices.ContainsFunc(events, hasWholeSecond) {
		slices.SortStableFunc(events, func(a, b *schemas.Event) int { return a.EventTime.Compare(b.EventTime) })
		return
	}
	if !slices.ContainsFunc(events, mayPrecedeLowerRanks) {
		return
	}

	var earlyRelease, earlyResume *schemas.Event
	if r.job.State == schemas.Held || firstOfRank(events, rankHeld) == nil {
		earlyRelease = firstOfRank(events, rankReleased)
	}
	if r.suspendedSince.Valid() {
		earlyResume = firstOfRank(events, rankUnsuspended)
	}
	first := r.firstMatchIn(events)
	position := func(e *schemas.Event) float64 {
		switch {
		case e == earlyRelease:
			return justBefore(rankInputQueued)
		case e == earlyResume:
			return justBefore(rankSuspended)
		case first.isFollowedBy(e):
			// That is after all that can end a match, and before the job's own end.
			return justBefore(rankNodeTerminated)
		default:
			return float64(rank(e))
		}
	}
	slices.SortStableFunc(events, func(a, b *schemas.Event) int { return cmp.Compare(position(a), position(b)) })
}

func justBefore(rank int) float64 { return float64(rank) - 0.5 }

// mayPrecedeLowerRanks reports whether e ends a match, a hold or a suspension, so that another can begin.
func mayPrecedeLowerRanks(e *schemas.Event) bool {
	switch e.EventCode {
	case codeEvicted, codeShadowException, codeReconnectFailed, codeHeld, codeReleased, codeUnsuspended:
		return true
	}
	return false
}

// matchEvents holds the input transfers and the 001 of one match, each at the index of its rank.
type matchEvents [rankExecute + 1]*schemas.Event

// isFollowedBy reports whether e is an input transfer or a 001 of a later match, or the 028 of such a 001.
func (m *matchEvents) isFollowedBy(e *schemas.Event) bool {
	own := rank(e)
	if own == rankExecute+rankAdInfoAfter {
		return m[rankExecute] == nil
	}
	return (own == rankExecute || isInputRank(own)) && e != m[own]
}

// firstMatchIn returns the events of a second that belong to the match which ends in it. For a
// waiting job's "040 001 007" those are the 040 and the 001. For a running job's there are none:
// the 007 ends its attempt, and the others begin the next.
func (r *replay) firstMatchIn(events []*schemas.Event) (first matchEvents) {
	if r.open || r.previousCode == codeReconnectFailed || r.match.disconnected {
		return first
	}
	matchedAgain := false
	for _, e := range events {
		own := rank(e)
		switch {
		case !isInputRank(own):
		case first[own] != nil:
			matchedAgain = true
		case own <= r.match.inputRank:
			// The match that ends had got this far in an earlier second.
			return matchEvents{}
		default:
			first[own] = e
		}
	}
	// Of two matches with one 001, it is the second that started.
	if !matchedAgain || countRank(events, rankExecute) > 1 {
		first[rankExecute] = firstOfRank(events, rankExecute)
	}
	return first
}

func sameSecond(a, b *schemas.Event) bool { return a.EventTime.Unix() == b.EventTime.Unix() }

func hasWholeSecond(e *schemas.Event) bool {
	return e.EventTime == schemas.Unix(e.EventTime.Unix()) || !e.EventTime.Valid()
}

func firstOfRank(events []*schemas.Event, wanted int) *schemas.Event {
	for _, e := range events {
		if rank(e) == wanted {
			return e
		}
	}
	return nil
}

func countRank(events []*schemas.Event, wanted int) (count int) {
	for _, e := range events {
		if rank(e) == wanted {
			count++
		}
	}
	return count
}
