package transform

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/autumn"
	"github.com/joblake/joblake/transform/internal/fold"
	"github.com/joblake/joblake/transform/internal/zones"
)

// An event is stored at the time that its own log gave. Other records of its job may show that
// it lies in the other of the repeated autumn hours, or in another zone or year. The schedulers'
// rules then get a copy of it at its true time.

// labelledEvent is an event of a group, with its label and its place there.
type labelledEvent struct {
	// Event is stored itself, or a copy of that at other times.
	*schemas.Event
	stored  *schemas.Event
	warning string
	label   uint64
	index   int
}

func compareLabelled(a, b labelledEvent) int {
	return cmp.Or(
		cmp.Compare(a.label, b.label),
		compareRecords(a.Event, b.Event),
		cmp.Compare(a.EventSeq.Value(), b.EventSeq.Value()),
	)
}

// openTimes says what may be left to settle about the times of a group's events.
type openTimes struct{ autumn, zones bool }

func (f *Folder) findOpenTimes(g Group, events []*schemas.Event) openTimes {
	return openTimes{
		autumn: slices.ContainsFunc(events, autumn.IsAmbiguous),
		zones:  !schedulers[g.Scheduler].SettlesOwnZones && f.zones.Suspects(events),
	}
}

// settle returns the events of a group, each at its true times, or nil if all were. It changes none of them.
func (open openTimes) settle(events []*schemas.Event, labels []uint64) []labelledEvent {
	if open == (openTimes{}) {
		return nil
	}
	settled := make([]labelledEvent, len(events))
	for i, e := range events {
		settled[i] = labelledEvent{Event: e, stored: e, index: i}
		if i < len(labels) {
			settled[i].label = labels[i]
		}
	}
	slices.SortFunc(settled, compareLabelled)
	for rest := settled; len(rest) > 0; {
		var ofJob []labelledEvent
		ofJob, rest = fold.CutSeries(rest, func(a, b labelledEvent) bool { return a.label == b.label })
		open.settleJob(ofJob)
	}
	if !slices.ContainsFunc(settled, func(e labelledEvent) bool { return e.Event != e.stored }) {
		return nil
	}
	return settled
}

func (open openTimes) settleJob(ofJob []labelledEvent) {
	chosen := make([]*schemas.Event, len(ofJob))
	for i := range ofJob {
		chosen[i] = ofJob[i].Event
	}
	// The hour comes first, or a record in the wrong one would seem to be in the wrong zone.
	nearAutumn := slices.ContainsFunc(chosen, autumn.IsAmbiguous)
	if nearAutumn {
		autumn.Settle(chosen)
	}
	if open.zones {
		for i, warning := range zones.Settle(chosen, nearAutumn) {
			ofJob[i].warning = warning
		}
	}
	for i := range ofJob {
		ofJob[i].Event = chosen[i]
	}
}

// settleInOrder returns the events of a group, each at its true times and in its own place.
func (f *Folder) settleInOrder(g Group, events []*schemas.Event) []*schemas.Event {
	settled := f.findOpenTimes(g, events).settle(events, nil)
	if settled == nil {
		return events
	}
	inOrder := make([]*schemas.Event, len(events))
	for _, e := range settled {
		inOrder[e.index] = e.Event
	}
	return inOrder
}

// settleAndMerge returns the events of a group, each at its true times, and their labels. Two
// logs may have put one record at different times, and those copies now become one.
func (f *Folder) settleAndMerge(g Group, events []*schemas.Event, labels []uint64) ([]*schemas.Event, []uint64) {
	settled := f.findOpenTimes(g, events).settle(events, labels)
	if settled == nil {
		return events, labels
	}
	slices.SortStableFunc(settled, compareLabelled)
	events, labels = nil, nil
	for len(settled) > 0 {
		var copies []labelledEvent
		copies, settled = fold.CutSeries(settled, func(a, b labelledEvent) bool { return compareLabelled(a, b) == 0 })
		kept := copies[0].Event
		if len(copies) > 1 {
			kept = copies[0].cloneToMerge()
		}
		for _, other := range copies[1:] {
			mergeInto(kept, other.cloneToMerge())
		}
		if kept != copies[0].stored {
			for _, origin := range copies {
				fold.NoteOrigin(kept, origin.stored)
				if origin.warning != "" {
					fold.NoteWarning(kept, origin.warning)
				}
			}
		}
		events, labels = append(events, kept), append(labels, copies[0].label)
	}
	return events, labels
}

// cloneToMerge drops copy_times where a merge would go back to times that are now settled.
func (e labelledEvent) cloneToMerge() *schemas.Event {
	clone := fold.Clone(e.Event)
	if e.Event != e.stored || listsReadings(clone) {
		clone.CopyTimes = nil
	}
	return clone
}
