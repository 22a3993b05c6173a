package fold

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// CompareIDs orders events by job number, scheduler and job id.
func CompareIDs(a, b *schemas.Event) int {
	if a.JobNumber != b.JobNumber {
		return compareInts(a.JobNumber, b.JobNumber)
	}
	if a.Scheduler != b.Scheduler {
		return strings.Compare(a.Scheduler, b.Scheduler)
	}
	if a.JobID != b.JobID {
		return strings.Compare(a.JobID, b.JobID)
	}
	return 0
}

// SameID reports whether two events of one scheduler have the same job id.
func SameID(a, b *schemas.Event) bool { return a.JobID == b.JobID }

// ByID yields the events of each job id in a group. It may reorder them.
func ByID(events []*schemas.Event) iter.Seq[[]*schemas.Event] {
	return func(yield func([]*schemas.Event) bool) {
		if len(events) == 0 {
			return
		}
		ofID, rest := CutSeries(events, SameID)
		if len(rest) > 0 {
			slices.SortFunc(events, CompareIDs)
			ofID, rest = CutSeries(events, SameID)
		}
		for yield(ofID) && len(rest) > 0 {
			ofID, rest = CutSeries(rest, SameID)
		}
	}
}

// CompareWithinJob orders events by second, rank, kind of record, step, code and subtype.
func CompareWithinJob(a, b *schemas.Event, rank func(*schemas.Event) int) int {
	if first, second := a.EventTime.Unix(), b.EventTime.Unix(); first != second {
		return cmp.Compare(first, second)
	}
	if order := cmp.Compare(rank(a), rank(b)); order != 0 {
		return order
	}
	if a.RecordKind != b.RecordKind {
		return strings.Compare(a.RecordKind, b.RecordKind)
	}
	if a.StepID != b.StepID {
		return strings.Compare(a.StepID, b.StepID)
	}
	if a.EventCode != b.EventCode {
		return strings.Compare(a.EventCode, b.EventCode)
	}
	return strings.Compare(a.EventSubtype, b.EventSubtype)
}

// compareInts orders two different numbers, with NULL first.
func compareInts(a, b schemas.Int) int {
	if a.Max(b) == b {
		return -1
	}
	return 1
}

// CompareEvents is a total order of merged events: as [CompareWithinJob], then by
// id and place.
func CompareEvents(a, b *schemas.Event, rank func(*schemas.Event) int) int {
	// The second nearly always decides, which saves the call.
	if first, second := a.EventTime.Unix(), b.EventTime.Unix(); first != second {
		return cmp.Compare(first, second)
	}
	if order := CompareWithinJob(a, b, rank); order != 0 {
		return order
	}
	return cmp.Or(CompareIDs(a, b), cmp.Compare(a.EventSeq.Value(), b.EventSeq.Value()))
}
