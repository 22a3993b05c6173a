package htcondor

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// orderSecond puts the events of one second, which come in the order of their
// ranks, into the order in which they happened. Their files cannot tell, since
// rotation may split a second between two of them.
func (r *replay) orderSecond(events []*schemas.Event) {
	if !slices.ContainsFunc(events, hasWholeSecond) {
		slices.SortStableFunc(events, func(a, b *schemas.Event) int { return a.EventTime.Compare(b.EventTime) })
		return
	}
	if !slices.ContainsFunc(events, upsetsRanks) {
		return
	}

	early := r.firstMatchIn(events)
	var earlyRelease, earlyResume *schemas.Event
	if r.job.State == schemas.Held || firstOfRank(events, rankHeld) == nil {
		earlyRelease = firstOfRank(events, rankReleased)
	}
	if r.suspendedSince.Valid() {
		earlyResume = firstOfRank(events, rankUnsuspended)
	}
	// A position is a rank with room for all the others just before it.
	const room = rankFinalAd
	position := func(e *schemas.Event) int {
		own := rank(e)
		switch {
		case e == earlyRelease:
			return rankInputQueued*room - 1
		case e == earlyResume:
			return rankSuspended*room - 1
		case (own == rankExecute || isInputRank(own)) && e != early[own],
			own == rankExecute+1 && early[rankExecute] == nil:
			return (rankNodeTerminated-1)*room + own
		default:
			return own * room
		}
	}
	slices.SortStableFunc(events, func(a, b *schemas.Event) int { return cmp.Compare(position(a), position(b)) })
}

// upsetsRanks reports whether e may have come before events of a lower rank.
func upsetsRanks(e *schemas.Event) bool {
	switch e.EventCode {
	case codeEvicted, codeShadowException, codeReconnectFailed, codeHeld, codeReleased, codeUnsuspended:
		return true
	}
	return false
}

// firstMatchIn returns, by rank, the input transfers and the start that came
// before anything in their second ended a match. The others are the next match's.
func (r *replay) firstMatchIn(events []*schemas.Event) (early [rankExecute + 1]*schemas.Event) {
	// A match can only follow the end of the one before it.
	if r.open || r.previousCode == codeReconnectFailed || r.match.disconnected {
		return early
	}
	matchedAgain := false
	for _, e := range events {
		own := rank(e)
		switch {
		case !isInputRank(own):
		case early[own] != nil:
			matchedAgain = true
		case own <= r.match.inputRank:
			return [len(early)]*schemas.Event{}
		default:
			early[own] = e
		}
	}
	if !matchedAgain || countRank(events, rankExecute) > 1 {
		early[rankExecute] = firstOfRank(events, rankExecute)
	}
	return early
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
