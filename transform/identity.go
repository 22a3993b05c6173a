package transform

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// placesPerRank is how many equal events one second can hold in event_seq.
const placesPerRank = 1_000_000

// CompareRecords orders events by job number, scheduler, job id, second, rank
// of the code, kind of record, step, code and subtype. It returns 0 for equals:
// events that have the same identity apart from their place in a file.
func CompareRecords(a, b *schemas.Event) int {
	if a.JobNumber != b.JobNumber {
		return compareInts(a.JobNumber, b.JobNumber)
	}
	if a.Scheduler != b.Scheduler {
		return strings.Compare(a.Scheduler, b.Scheduler)
	}
	if a.JobID != b.JobID {
		return strings.Compare(a.JobID, b.JobID)
	}
	return compareWithinJob(a, b)
}

func compareWithinJob(a, b *schemas.Event) int {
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

// compareEvents is a total order of merged events.
func compareEvents(a, b *schemas.Event) int {
	if order := CompareRecords(a, b); order != 0 {
		return order
	}
	return cmp.Compare(a.EventSeq.Value(), b.EventSeq.Value())
}

// HasPlace reports whether equal events in one file are different events. They
// are in a log of what happened. A dump only says the same thing twice.
func HasPlace(e *schemas.Event) bool {
	return e.RecordKind == schemas.KindEvent || e.RecordKind == schemas.KindController
}

// Sequence returns the event_seq of an event that is the place-th, from 0,
// among its equals in its file. The place counts only if [HasPlace] says so.
func Sequence(e *schemas.Event, place int) schemas.Int {
	if !HasPlace(e) {
		place = 0
	}
	return schemas.IntOf(int64(rank(e))*placesPerRank + int64(place))
}

// rank is the usual order of a job's records within one second. Lakes store it
// in event_seq, so changing a rank changes the identity of stored events.
func rank(e *schemas.Event) int {
	switch e.RecordKind {
	case schemas.KindEvent:
		return eventLogRank(e.EventCode)
	case schemas.KindController:
		return controllerRank(e.EventType)
	case schemas.KindJobAd:
		return jobAdRank(e)
	default:
		return slurmStateRank(e.EventCode)
	}
}

func eventLogRank(code string) int {
	switch code {
	case codeSubmit:
		return 0
	case codeExecute:
		return 1
	case codeSuspended:
		return 3
	case codeUnsuspended:
		return 4
	case codeReconnectFailed:
		return 5
	case codeShadowException:
		return 6
	case codeEvicted:
		return 7
	case codeHeld:
		return 8
	case codeReleased:
		return 9
	case codeTerminated:
		return 10
	case codeAborted:
		return 11
	default:
		return 2
	}
}

func controllerRank(eventType string) int {
	switch eventType {
	case schemas.TypeSubmit:
		return 0
	case schemas.TypeHold:
		return 2
	case schemas.TypeRelease:
		return 3
	case schemas.TypeStart:
		return 4
	case schemas.TypeSuspend:
		return 5
	case schemas.TypeResume:
		return 6
	case schemas.TypeCancel:
		return 7
	case schemas.TypeRequeue:
		return 8
	case schemas.TypeEnd:
		return 9
	default:
		return 1
	}
}

func jobAdRank(e *schemas.Event) int {
	const removed, completed = "3", "4"
	switch {
	case e.EventSubtype == schemas.SubtypeSpawn:
		return 20
	case e.EventSubtype == schemas.SubtypeEpoch:
		return 22
	case e.EventCode == removed || e.EventCode == completed:
		return 23
	default:
		return 21
	}
}

func slurmStateRank(word string) int {
	switch word {
	case wordPending:
		return 20
	case wordConfiguring:
		return 21
	case wordRunning, wordResizing:
		return 22
	case wordSuspended:
		return 23
	case wordCompleting:
		return 24
	default:
		return 25
	}
}
