package transform

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/autumn"
	"github.com/joblake/joblake/transform/internal/fold"
)

// mergeReadings gives two copies of a record the same times and readings: those that both
// allow. So a copy with exact times settles one with local times. It returns a copy of other.
func mergeReadings(kept, other *schemas.Event) *schemas.Event {
	other = new(*other)
	common := autumn.Common(kept, other)
	// The event keeps its second, which is part of its identity.
	likeliest := slices.IndexFunc(common, func(r schemas.Reading) bool { return r.EventTime.Unix() == kept.EventTime.Unix() })
	if likeliest < 0 {
		kept.TimeReadings, other.TimeReadings = nil, nil
		kept.Doubts = fold.AddSorted(kept.Doubts, schemas.DoubtAmbiguousTime)
		return other
	}
	common[likeliest].Store(kept, common)
	common[likeliest].Store(other, common)
	return other
}

// labelledEvent is an event of a group, with its label and its place there.
type labelledEvent struct {
	*schemas.Event
	label uint64
	index int
}

func compareLabelled(a, b labelledEvent) int {
	return cmp.Or(cmp.Compare(a.label, b.label), CompareRecords(a.Event, b.Event), cmp.Compare(a.EventSeq.Value(), b.EventSeq.Value()))
}

// settle returns the events of a group, sorted, each in one reading. It changes none of them.
func settle(events []*schemas.Event, labels []uint64) []labelledEvent {
	settled := make([]labelledEvent, len(events))
	for i, e := range events {
		settled[i] = labelledEvent{Event: e, index: i}
		if i < len(labels) {
			settled[i].label = labels[i]
		}
	}
	slices.SortFunc(settled, compareLabelled)
	for rest := settled; len(rest) > 0; {
		var ofJob []labelledEvent
		ofJob, rest = fold.CutSeries(rest, func(a, b labelledEvent) bool { return a.label == b.label })
		chosen := make([]*schemas.Event, len(ofJob))
		for i := range ofJob {
			chosen[i] = ofJob[i].Event
		}
		if slices.ContainsFunc(chosen, autumn.IsAmbiguous) {
			autumn.Settle(chosen)
		}
		for i := range ofJob {
			ofJob[i].Event = chosen[i]
		}
	}
	return settled
}

// settleInOrder returns the events of a group, each in one reading and in its own place.
func settleInOrder(events []*schemas.Event) []*schemas.Event {
	if !slices.ContainsFunc(events, autumn.IsAmbiguous) {
		return events
	}
	inOrder := make([]*schemas.Event, len(events))
	for _, e := range settle(events, nil) {
		inOrder[e.index] = e.Event
	}
	return inOrder
}

// settleAndMerge returns the events of a group, each in one reading, and their labels. Two
// logs may have put one record into different hours, and those copies now become one.
func settleAndMerge(events []*schemas.Event, labels []uint64) ([]*schemas.Event, []uint64) {
	if !slices.ContainsFunc(events, autumn.IsAmbiguous) {
		return events, labels
	}
	settled := settle(events, labels)
	slices.SortStableFunc(settled, compareLabelled)
	events, labels = nil, nil
	for len(settled) > 0 {
		var copies []labelledEvent
		copies, settled = fold.CutSeries(settled, func(a, b labelledEvent) bool { return compareLabelled(a, b) == 0 })
		kept := copies[0].Event
		for _, other := range copies[1:] {
			kept = withoutSource(kept)
			Merge(kept, withoutSource(other.Event))
		}
		events, labels = append(events, kept), append(labels, copies[0].label)
	}
	return events, labels
}

// withoutSource returns a copy of the columns that the fold reads.
func withoutSource(e *schemas.Event) *schemas.Event {
	read := new(schemas.Event)
	schemas.Events.UnpackBefore(attrsColumn, schemas.Row(schemas.Events.Pack(nil, e)), read)
	return read
}
