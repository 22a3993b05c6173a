package fold

import (
	"cmp"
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

// CompareWithinJob orders events by second, rank, kind of record, step, code and subtype.
func CompareWithinJob(a, b *schemas.Event, rank func(*schemas.Event) int) int {
	if order := cmp.Compare(a.EventTime.Unix(), b.EventTime.Unix()); order != 0 {
		return order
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

// CompareEvents is a total order of merged events.
func CompareEvents(a, b *schemas.Event, rank func(*schemas.Event) int) int {
	if order := CompareIDs(a, b); order != 0 {
		return order
	}
	if order := CompareWithinJob(a, b, rank); order != 0 {
		return order
	}
	return cmp.Compare(a.EventSeq.Value(), b.EventSeq.Value())
}
