package slurm

import (
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// pollSlackSeconds is how long after its date line a record may be printed.
const pollSlackSeconds = 60

// allocation says whether the attempt that a record describes was given nodes.
type allocation uint8

const (
	allocated allocation = iota
	notAllocated
	// staleAllocation is a requeue's cleanup, which still shows the old allocation.
	staleAllocation
)

// fillProgress sets the state, and those times and durations that are facts.
func (r *Record) fillProgress(poll schemas.Time) allocation {
	event := r.event
	phase := r.fillState()
	event.RestartCount = r.takeCount(Restarts)
	event.TimeLimitSeconds = r.takeDuration(TimeLimit, TimeLimitMinutes, 60)
	event.ElapsedSeconds = r.takeDuration(Elapsed, ElapsedSeconds, 1)
	event.SuspendedSeconds = r.takeSuspended()
	if event.TimeLimitSeconds.Value() == 0 {
		event.TimeLimitSeconds = schemas.Float{} // A limit of 0 asks for none.
	}
	times, poll := r.readTimes(poll)
	r.dropImpossibleTime(Submit, &times.submit)
	r.dropImpossibleTime(LastSuspend, &times.lastSuspend)
	allocation := r.judgeAllocation(phase, &times)

	if allocation == allocated {
		if record.IsImpossibleStart(times.start, times.submit) || r.isUnixZero(Start, times.start) {
			r.dropImpossibleStart(&times)
		}
		r.fillResize(times.start)
		event.StartTime, event.Host = times.start, r.take(NodeList)
		r.takeIf(Start, times.start.Valid())
	} else {
		event.ElapsedSeconds = schemas.FloatOf(0)
	}
	if allocation == staleAllocation {
		event.State = schemas.Pending
	}
	if r.endIsReal(phase, allocation, &times) {
		event.EndTime = times.end
		r.takeIf(End, times.end.Valid())
	}
	r.fillExit(allocation == allocated && phase == phaseOver)
	r.fillSuspension(poll, &times)
	r.fillEventTime(poll, allocation, &times)
	r.fillSubmission(&times)
	return allocation
}

func (r *Record) judgeAllocation(phase phase, times *times) allocation {
	event := r.event
	ranAWhile := event.ElapsedSeconds.Value() > 0
	switch {
	case phase == phaseWaiting:
		return notAllocated
	case phase == phaseCompleting && r.isRequeueCleanup(times):
		return staleAllocation
	case event.StepID != "" || r.filled.has(NodeList):
		return allocated
	case r.given.has(NodeList):
		return notAllocated
	case ranAWhile:
		return allocated
	case r.given.has(Start) && !r.filled.has(Start):
		return notAllocated
	case event.State != schemas.Cancelled:
		return allocated
	case times.start.Valid() && times.start == times.end, !times.start.Valid() && event.ElapsedSeconds.Valid():
		return notAllocated
	}
	return allocated
}

// isRequeueCleanup tells the COMPLETING of a job that goes back to the queue
// from that of a job that has ended: its run time is reset, its end projected.
func (r *Record) isRequeueCleanup(times *times) bool {
	event := r.event
	if event.RestartCount == schemas.IntOf(0) || event.ElapsedSeconds.Value() > 0 {
		return false
	}
	if !times.start.Valid() || !times.end.Valid() {
		return r.given.has(End)
	}
	span := times.end.SecondsSince(times.start)
	return span.Value() != 0 && (event.ElapsedSeconds.Valid() || span == event.TimeLimitSeconds)
}

func (r *Record) endIsReal(phase phase, allocation allocation, times *times) bool {
	switch phase {
	case phaseOver:
		return true
	case phaseRequeued, phaseResizing:
		return allocation == allocated
	case phaseCompleting:
		return allocation == allocated && !r.endIsProjected(times)
	case phaseUnknown:
		return r.kind != schemas.KindSnapshot || allocation == allocated && r.runTimeFills(times)
	}
	return false
}

// endIsProjected reports whether the end is the time limit of a job that has
// not run that long.
func (r *Record) endIsProjected(times *times) bool {
	limit, elapsed := r.event.TimeLimitSeconds, r.event.ElapsedSeconds
	return limit.Valid() && times.end.SecondsSince(times.start) == limit &&
		elapsed.Valid() && elapsed.Value() < limit.Value() && !times.lastSuspend.Valid()
}

func (r *Record) runTimeFills(times *times) bool {
	return r.event.ElapsedSeconds.Valid() && times.end.SecondsSince(times.start) == r.event.ElapsedSeconds
}

// fillResize sets when the job took the size that the record shows.
func (r *Record) fillResize(start schemas.Time) {
	if r.filled.has(LastResize) {
		r.event.ResizeTime = r.readTime(LastResize).notBefore(start)
		r.takeIf(LastResize, r.event.ResizeTime.Valid())
	}
}

func (r *Record) takeSuspended() schemas.Float {
	if IsNumber(r.text(Suspended)) {
		return r.takeDuration(Other, Suspended, 1)
	}
	return r.takeDuration(Suspended, Other, 1)
}

// fillSuspension derives the time suspended, which the run time leaves out.
func (r *Record) fillSuspension(poll schemas.Time, times *times) {
	event := r.event
	if event.SuspendedSeconds.Valid() || !event.StartTime.Valid() {
		return
	}
	if r.given.has(LastSuspend) && !r.filled.has(LastSuspend) {
		event.SuspendedSeconds = schemas.FloatOf(0)
		return
	}
	until, ranSeconds := event.EndTime, event.ElapsedSeconds
	if before := quantity.Number(r.text(SecondsBeforeSuspend)); before.Valid() && times.lastSuspend.Valid() &&
		(!until.Valid() || !ranSeconds.Valid()) {
		// These two hold whenever the poll was made.
		until, ranSeconds = times.lastSuspend, schemas.FloatOf(float64(before.Value()))
		if event.State == schemas.Suspended {
			until = until.Max(poll)
		}
	} else if !until.Valid() {
		until = poll
	}
	if until.Valid() && ranSeconds.Valid() {
		if rest := until.SecondsSince(event.StartTime).Value() - ranSeconds.Value(); rest >= 0 {
			event.SuspendedSeconds = schemas.FloatOf(rest)
		}
	}
}

// fillEventTime takes the poll, or else the latest moment that the record proves.
func (r *Record) fillEventTime(poll schemas.Time, allocation allocation, times *times) {
	event := r.event
	proven := event.EndTime
	switch {
	case proven.Valid():
	case event.StartTime.Valid():
		proven = event.StartTime.AddSeconds(event.ElapsedSeconds.Value() + event.SuspendedSeconds.Value())
		proven = proven.Max(times.lastSuspend)
	case r.kind == schemas.KindJobcomp && times.end.Valid():
		proven = times.end
	case allocation == staleAllocation && !poll.Valid():
		// Here the start is the moment at which the record was printed.
		proven = times.start.Max(times.submit)
	case times.submit.Valid() || r.kind == schemas.KindSnapshot:
		proven = times.submit
	default:
		proven = times.end
	}
	event.EventTime = proven
	if poll.Valid() && !poll.AddSeconds(pollSlackSeconds).Before(proven) {
		event.EventTime = poll
	}
}

func (r *Record) fillSubmission(times *times) {
	event := r.event
	if event.StepID != "" {
		// sacct repeats a step's start in these columns.
		r.takeIf(Submit, times.submit.Valid() && times.submit == event.StartTime)
		r.takeIf(Eligible, times.eligible.Valid() && times.eligible == event.StartTime)
		return
	}
	r.job = jobSpan{id: event.JobID, start: event.StartTime, end: event.EndTime}
	event.SubmitTime = times.submit
	r.takeIf(Submit, times.submit.Valid())
	if times.eligible.Valid() && !event.EventTime.Before(times.eligible) {
		event.EligibleTime = times.eligible
		r.take(Eligible)
	}
}
