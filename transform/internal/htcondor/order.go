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

	// A start can only follow the end of the attempt before it, and so only one
	// start, with no attempt open, can come early.
	var earlyStart, earlyRelease, earlyResume *schemas.Event
	if !r.open && r.previousCode != codeReconnectFailed {
		earlyStart = firstWithCode(events, codeExecute)
	}
	if r.job.State == schemas.Held || firstWithCode(events, codeHeld) == nil {
		earlyRelease = firstWithCode(events, codeReleased)
	}
	if r.suspendedSince.Valid() {
		earlyResume = firstWithCode(events, codeUnsuspended)
	}
	before := func(code string) int { return 2*eventLogRank(code) - 1 }
	position := func(e *schemas.Event) int {
		switch {
		case e == earlyRelease:
			return before(codeExecute)
		case e == earlyResume:
			return before(codeSuspended)
		case e.EventCode == codeExecute && e != earlyStart:
			return before(codeTerminated)
		default:
			return 2 * eventLogRank(e.EventCode)
		}
	}
	slices.SortStableFunc(events, func(a, b *schemas.Event) int { return cmp.Compare(position(a), position(b)) })
}

func sameSecond(a, b *schemas.Event) bool { return a.EventTime.Unix() == b.EventTime.Unix() }

func hasWholeSecond(e *schemas.Event) bool {
	return e.EventTime == schemas.Unix(e.EventTime.Unix()) || !e.EventTime.Valid()
}

func firstWithCode(events []*schemas.Event, code string) *schemas.Event {
	for _, e := range events {
		if e.EventCode == code {
			return e
		}
	}
	return nil
}
