package htcondor

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// applyCloser takes an event that may end a match, an attempt or the job.
func (r *replay) applyCloser(e *schemas.Event) {
	// A waiting job has used nothing, so a policy that holds it for memory objects only to its request.
	wasWaiting := fold.IsWaiting(r.job.State)
	closed := r.closeAttempt(e)
	if closed || !wasWaiting || codeNamesLimit(e.HoldCode) {
		r.noteLimit(e.HoldCode, e.Reason, closed)
	}
	if !closed && r.endsUnseenAttempt(e) {
		r.missingUntil = e.EventTime
	}
	r.endMatch(e)
	r.leaveMachine(e)
}

// endsUnseenAttempt takes a closer that found no attempt to close, and reports whether the job ran up to it.
func (r *replay) endsUnseenAttempt(e *schemas.Event) bool {
	if r.over || r.job.State == schemas.Held {
		return false
	}
	// A log that opens with an eviction cannot show that only a match was lost.
	opensLog := r.previousCode == "" && e.EventType == schemas.TypeEvict
	return fold.IsExecuting(r.job.State) || showsRun(e) || opensLog
}

// showsRun reports whether a closer is that of an attempt, and not of a match or a wait.
func showsRun(e *schemas.Event) bool {
	return e.EventType == schemas.TypeRequeue || e.CPUSeconds.Value() > 0 || e.EventCode == codeTerminated
}

// noteLimit reads why the job was stopped. ofAttempt says that this ended its latest attempt.
func (r *replay) noteLimit(holdCode schemas.Int, reason string, ofAttempt bool) {
	if reason == "" && !holdCode.Valid() {
		return
	}
	passed := limitPassed(holdCode, reason)
	r.passed[passed] = true
	if passed != memoryLimit {
		return
	}
	limitBytes, peakBytes := memoryInReason(reason)
	r.job.PeakMemoryBytes = r.job.PeakMemoryBytes.Max(peakBytes)
	fold.Update(&r.memoryLimitBytes, limitBytes)
	if ofAttempt {
		attempt := r.out.LastAttempt()
		attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(peakBytes)
		fold.Update(&r.lastNotes().memoryLimitBytes, limitBytes)
	}
}

// closeAttempt ends the open attempt at its first closer. Closers that follow
// shortly add detail to the same end. It reports whether e did either.
func (r *replay) closeAttempt(e *schemas.Event) bool {
	attempt := r.out.LastAttempt()
	switch {
	case r.open:
		r.placeOnNodes(len(r.nodes))
		r.endAttempt(e.EventTime, closerOutcome(e))
		attempt.ExitCode, attempt.ExitSignal = fold.ExitOf(e)
		attempt.CPUSeconds = attempt.CPUSeconds.Max(e.CPUSeconds)
	case attempt == nil || fold.LaterBy(e.EventTime, attempt.EndTime, sameEndSeconds):
		r.nodes = r.nodes[:0]
		return false
	case r.match.seen:
		return false // This is the end of the next match.
	case e.EventCode == codeHeld || e.EventCode == codeAborted:
		nameOutcome(attempt, e)
	}
	fold.Fill(&attempt.CPUSeconds, e.CPUSeconds)
	fold.Fill(&attempt.Reason, e.Reason)
	fold.AllocationIn(e).FillAttempt(attempt)
	addUsage(attempt, e)
	r.noteCheckpoint(e)
	fold.Fill(&r.lastNotes().holdCode, e.HoldCode)
	if !r.match.seen {
		blame(attempt, e)
	}
	// The memory in an event's table of resources is the peak of all attempts so far.
	if len(r.out.Attempts) == 1 {
		attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(knownBytes(e.MemoryBytes))
	}
	return true
}

func (r *replay) endAttempt(at schemas.Time, outcome string) {
	r.resume(at)
	attempt := r.out.LastAttempt()
	attempt.EndTime, attempt.Outcome = at, outcome
	r.open = false
}

func closerOutcome(e *schemas.Event) string {
	switch e.EventCode {
	case codeTerminated:
		return fold.OutcomeOf(e.State)
	case codeAborted:
		return schemas.Cancelled
	case codeHeld:
		return schemas.Held
	case codeShadowException, codeReconnectFailed:
		return schemas.LostContact
	}
	switch {
	case e.EventType != schemas.TypeRequeue:
		return schemas.Evicted
	case e.ExitCode == schemas.IntOf(0):
		return schemas.Completed
	case e.ExitCode.Valid() || e.ExitSignal.Valid():
		return schemas.Failed
	default:
		return schemas.Requeued
	}
}

// nameOutcome lets a hold or a removal explain the interruption just before it. A 004 and
// then a 012 are one attempt that was held, and not evicted.
func nameOutcome(attempt *schemas.Attempt, e *schemas.Event) {
	if attempt.Outcome == schemas.Evicted || attempt.Outcome == schemas.LostContact {
		attempt.Outcome, attempt.FailedHost = closerOutcome(e), ""
		fold.Update(&attempt.Reason, e.Reason)
	}
}

// leaveMachine applies a closer to the job, whether or not it closed an attempt.
func (r *replay) leaveMachine(e *schemas.Event) {
	job := r.job
	fold.Describe(job, e)
	r.given.Update(fold.AllocationIn(e))
	r.totalCPUSeconds = r.totalCPUSeconds.Max(e.TotalCPUSeconds)
	job.PeakMemoryBytes = job.PeakMemoryBytes.Max(knownBytes(e.MemoryBytes))
	retried := e.EventType == schemas.TypeRequeue
	// What a failed start reports as used is only its input on the disk.
	if showsRun(e) {
		r.ran = true
		r.used.add(e)
	}
	r.over = r.over && !retried
	if r.over {
		return
	}
	switch {
	case e.EventCode == codeTerminated || e.EventCode == codeAborted:
		r.enter(e.State, e)
		job.ExitCode, job.ExitSignal = fold.ExitOf(e)
		r.holds.Stop(e.EventTime)
		r.over = true
	case e.EventCode == codeHeld:
		r.enter(schemas.Held, e)
		r.holds.Hold(e.EventTime)
		job.HoldCode = e.HoldCode
	case job.State != schemas.Held:
		r.enter(schemas.Pending, e)
	}
}
