package htcondor

import (
	"math"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// withoutCopies leaves out the events that one file holds again, as when a log was
// appended to an archive twice.
//
// Equal events in one second can also be real: two 006 may be. So it looks at each series
// of seconds in which every event is repeated. If one of them has something that cannot happen
// twice, such as a 000, the whole series is a copy.
func withoutCopies(log []*schemas.Event) []*schemas.Event {
	if !hasEquals(log) {
		return log
	}
	var seconds [][]*schemas.Event
	for rest := log; len(rest) > 0; {
		var second []*schemas.Event
		second, rest = fold.CutSeries(rest, sameSecond)
		seconds = append(seconds, second)
	}
	kept := make([]*schemas.Event, 0, len(log))
	for len(seconds) > 0 {
		repeated := slices.IndexFunc(seconds, func(second []*schemas.Event) bool { return timesRepeated(second) == 1 })
		if repeated < 0 {
			repeated = len(seconds)
		}
		areCopies := slices.ContainsFunc(seconds[:repeated], cannotRepeat)
		for _, second := range seconds[:max(repeated, 1)] {
			copies := 1
			if areCopies {
				copies = timesRepeated(second)
			}
			kept = appendOneCopy(kept, second, copies)
		}
		seconds = seconds[max(repeated, 1):]
	}
	return kept
}

func areEqual(a, b *schemas.Event) bool {
	return a.EventTime == b.EventTime && a.EventCode == b.EventCode && a.EventSubtype == b.EventSubtype
}

func hasEquals(log []*schemas.Event) bool {
	for i := 1; i < len(log); i++ {
		if areEqual(log[i-1], log[i]) {
			return true
		}
	}
	return false
}

// timesRepeated returns how often the rarest event of a second is there: 2 for "001 001 006 006 006".
func timesRepeated(second []*schemas.Event) int {
	times := math.MaxInt
	for len(second) > 0 {
		var equals []*schemas.Event
		equals, second = fold.CutSeries(second, areEqual)
		times = min(times, len(equals))
	}
	return times
}

// cannotRepeat reports whether a second holds something that a job does only once in it.
func cannotRepeat(second []*schemas.Event) bool {
	has := func(code string) bool {
		return slices.ContainsFunc(second, func(e *schemas.Event) bool { return e.EventCode == code })
	}
	return has(codeSubmit) || has(codeTerminated) ||
		has(codeExecute) && startsAtMostOnce(second) || has(codeHeld) && !has(codeReleased)
}

// startsAtMostOnce reports whether a second lacks the end that would come between two starts.
func startsAtMostOnce(second []*schemas.Event) bool {
	return !slices.ContainsFunc(second, mayPrecedeLowerRanks)
}

// appendOneCopy appends the events of a second that the file holds the given number of times.
func appendOneCopy(kept, second []*schemas.Event, copies int) []*schemas.Event {
	for rest := second; len(rest) > 0; {
		var equals []*schemas.Event
		equals, rest = fold.CutSeries(rest, areEqual)
		count := (len(equals) + copies - 1) / copies
		// The copy may begin or end within a second, which is then repeated only in part.
		if count > 1 && equals[0].EventCode == codeExecute && startsAtMostOnce(second) {
			count = 1
		}
		kept = append(kept, equals[:count]...)
	}
	return kept
}
