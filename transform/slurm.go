package transform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// Slurm's state words that the fold tells apart although their states are alike.
const (
	wordPending     = "PENDING"
	wordConfiguring = "CONFIGURING"
	wordRunning     = "RUNNING"
	wordResizing    = "RESIZING"
	wordSuspended   = "SUSPENDED"
	wordCompleting  = "COMPLETING"
	wordCancelled   = "CANCELLED"
	wordDeadline    = "DEADLINE"
)

// slurmFolder sorts Slurm's records into jobs. A thread is all records of one
// raw job number; reuse of the number splits it into uses.
type slurmFolder struct {
	// linked is the sorted numbers that compound ids lead with or link to, and
	// compound is the records of all of those, in the order of their ids.
	linked   []int64
	compound []*schemas.Event

	threaded []threadedEvent
	members  []member
	uses     [][]*schemas.Event
	job      slurmJob
}

type idShape int

const (
	plainID     idShape = iota // 123
	taskID                     // 123_4
	componentID                // 123+1
	rangeID                    // 123_[5-8], 123_*
)

// parseID splits a Slurm job id. A plain id has no halves.
func parseID(id string) (shape idShape, parent, task string) {
	for i := range len(id) {
		if id[i] != '_' && id[i] != '+' {
			continue
		}
		parent, task = id[:i], id[i+1:]
		switch {
		case id[i] == '+':
			return componentID, parent, task
		case strings.HasPrefix(task, "[") || task == "*":
			return rangeID, parent, task
		default:
			return taskID, parent, task
		}
	}
	return plainID, "", ""
}

func shapeOf(e *schemas.Event) idShape {
	if e.JobID == e.RawJobID && e.JobNumber == e.RawJobNumber {
		return plainID
	}
	shape, _, _ := parseID(e.JobID)
	return shape
}

// findCompoundIDs notes the numbers that cannot be folded on their own.
func (f *slurmFolder) findCompoundIDs(events []*schemas.Event) {
	f.linked, f.compound = f.linked[:0], f.compound[:0]
	for i, e := range events {
		if e.Scheduler != schemas.Slurm || i > 0 && e.RawJobNumber == events[i-1].RawJobNumber && sameID(e, events[i-1]) {
			continue
		}
		if shapeOf(e) != plainID || e.RawJobNumber.Valid() && e.RawJobNumber != e.JobNumber {
			f.linked = append(f.linked, e.JobNumber.Value(), cmp.Or(e.RawJobNumber, e.JobNumber).Value())
		}
	}
	slices.Sort(f.linked)
}

// foldID folds the events of an id that stands alone, and sets any other aside.
func (f *slurmFolder) foldID(events []*schemas.Event, out *output) {
	if _, linked := slices.BinarySearch(f.linked, events[0].JobNumber.Value()); linked {
		f.compound = append(f.compound, events...)
		return
	}
	f.uses = splitReuse(f.uses[:0], events)
	for _, use := range f.uses {
		if signs, isJob := f.job.fold(use, nil, out); isJob {
			out.finish(signs, len(f.uses) > 1)
		}
	}
}

// threadKey names a thread: by its raw number or, if no record gives that, by its id.
type threadKey struct {
	number int64
	id     string
}

type threadedEvent struct {
	thread threadKey
	event  *schemas.Event
}

func compareThreads(a, b threadKey) int {
	if a.number != b.number {
		return cmp.Compare(a.number, b.number)
	}
	return strings.Compare(a.id, b.id)
}

func compareThreaded(a, b threadedEvent) int {
	if order := compareThreads(a.thread, b.thread); order != 0 {
		return order
	}
	return compareAcrossIDs(a.event, b.event)
}

// compareAcrossIDs orders by time the events of a job that has several ids.
func compareAcrossIDs(a, b *schemas.Event) int {
	if order := compareWithinJob(a, b); order != 0 {
		return order
	}
	return compareEvents(a, b)
}

// appendThreaded finds the thread of each event of one id. An event that gives
// no raw number takes that of the nearest in time that does.
func appendThreaded(threaded []threadedEvent, events []*schemas.Event) []threadedEvent {
	unlinked := threadKey{number: events[0].JobNumber.Value()}
	if shape, _, task := parseID(events[0].JobID); shape == taskID || shape == componentID && task != "0" {
		unlinked.id = events[0].JobID
	}
	var link *schemas.Event
	next := 0
	for i, e := range events {
		for next < len(events) && (next < i || !events[next].RawJobNumber.Valid()) {
			next++
		}
		if next < len(events) && (link == nil || next == i ||
			events[next].EventTime.Unix()-e.EventTime.Unix() < e.EventTime.Unix()-link.EventTime.Unix()) {
			link = events[next]
		}
		thread := unlinked
		if link != nil {
			thread = threadKey{number: link.RawJobNumber.Value()}
		}
		threaded = append(threaded, threadedEvent{thread, e})
	}
	return threaded
}

func isStep(e *schemas.Event) bool { return e.StepID != "" }

func isLine(e *schemas.Event) bool { return e.RecordKind == schemas.KindController }

func isSubmitLine(e *schemas.Event) bool { return isLine(e) && e.SubmitTime.Valid() }

func isKillRequest(e *schemas.Event) bool { return e.EventSubtype == schemas.SubtypeKillRequest }

// isRequeue reports whether e says that an attempt ended and the job waits again.
func isRequeue(e *schemas.Event) bool {
	return e.EventType == schemas.TypeRequeue || isWaiting(e.State) && e.EndTime.Valid()
}

// isFinal reports whether e is a record of an attempt, or a wait, that is over.
func isFinal(e *schemas.Event) bool {
	return !isLine(e) && (schemas.IsOver(e.State) || e.EndTime.Valid() && !isExecuting(e.State))
}

// isEarlierPart reports whether e is the record of an attempt up to a resize.
func isEarlierPart(e *schemas.Event) bool { return e.EventCode == wordResizing && e.EndTime.Valid() }
