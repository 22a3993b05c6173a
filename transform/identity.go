package transform

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// placesPerRank is how many equal events one second can hold in event_seq.
const placesPerRank = 1_000_000

// CompareRecords orders events by job number, scheduler, job id, second, rank
// of the code, kind of record, step, code and subtype. It returns 0 for equals:
// events that have the same identity apart from their place in a file.
func CompareRecords(a, b *schemas.Event) int {
	if order := fold.CompareIDs(a, b); order != 0 {
		return order
	}
	return fold.CompareWithinJob(a, b, rank)
}

// HasPlace reports whether equal events in one file are different events. They
// are in a log of what happened. A dump only says the same thing twice.
func HasPlace(e *schemas.Event) bool {
	index, known := findScheduler(e.Scheduler)
	return known && schedulers[index].HasPlace(e)
}

// Sequence returns the event_seq of an event that is the place-th, from 0,
// among its equals in its file. The place counts only if [HasPlace] says so.
func Sequence(e *schemas.Event, place int) schemas.Int {
	if !HasPlace(e) {
		place = 0
	}
	return schemas.IntOf(int64(rank(e))*placesPerRank + int64(place))
}

// placeOf returns the place in a stored event's event_seq. Only that is part of
// its identity, since an earlier release may have given it another rank.
func placeOf(e *schemas.Event) int { return int(e.EventSeq.Value() % placesPerRank) }

// rank is 0 for an unknown scheduler, whose events [GroupOf] and [Folder] refuse.
func rank(e *schemas.Event) int {
	index, known := findScheduler(e.Scheduler)
	if !known {
		return 0
	}
	return schedulers[index].Rank(e)
}
