package transform

import "github.com/joblake/joblake/schemas"

// FillFromAttrs brings an event that an earlier release stored up to date, as
// far as that can be done without its log. It moves values from attrs into the
// columns that now hold them, and gives event_seq the present rank.
//
// The event must have all its columns. It keeps its identity, and a second call
// changes nothing. FillFromAttrs reports whether it changed the event.
func FillFromAttrs(event *schemas.Event) bool {
	index, known := findScheduler(event.Scheduler)
	if !known {
		return false
	}
	const usualBytes = 1 << 10
	var before, after [usualBytes]byte
	stored := schemas.Events.Pack(before[:0], event)
	if fill := schedulers[index].FillFromAttrs; fill != nil {
		fill(event)
	}
	event.EventSeq = Sequence(event, placeOf(event))
	return string(stored) != string(schemas.Events.Pack(after[:0], event))
}
