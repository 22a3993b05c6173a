package slurm

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// takeState puts the job into the state that a line or record shows.
func takeState(job *schemas.Job, state string, e *schemas.Event) {
	end := endIn(e)
	if isLine(e) && e.EventType != schemas.TypeOther {
		end = e.EventTime
	}
	fold.SetState(job, state, e.Reason, end)
	job.NativeState = e.EventCode
	if e.EventType == schemas.TypeCancel {
		job.NativeState = wordCancelled
	}
	if schemas.IsOver(state) {
		job.ExitCode, job.ExitSignal = fold.ExitOf(e)
	}
}

// stateWithoutAttempt sets the state that the controller's log gives a job with no
// start on record.
func stateWithoutAttempt(job *schemas.Job, waiting *phase, lines *lineSummary) {
	for _, line := range waiting.lines {
		if line.EventType == schemas.TypeSubmit {
			takeState(job, cmp.Or(line.State, schemas.Pending), line.Event)
		}
	}
	switch ending := cmp.Or(lines.ending, lines.done); {
	case ending != nil && ending.EventSubtype == schemas.SubtypePartitionGone && job.State == schemas.Pending:
		// The same words cancel a job that waits.
		takeState(job, schemas.Cancelled, ending)
		job.NativeState = wordCancelled
	case ending != nil:
		takeState(job, stateAfter(ending), ending)
	case lines.isSuspended():
		takeState(job, schemas.Suspended, lines.pause)
	case lines.pause != nil:
		takeState(job, schemas.Running, lines.pause)
	}
}

// stateFromAttempt sets the state that the last attempt leaves the job in.
func stateFromAttempt(out *fold.Output, cause *schemas.Event, running *phase, lines *lineSummary) {
	job, attempt := &out.Job, out.LastAttempt()
	switch {
	case cause != nil:
		takeState(job, stateAfter(cause), cause)
		if !fold.IsWaiting(job.State) {
			job.EndTime = attempt.EndTime
			job.ExitCode = attempt.ExitCode
			job.ExitSignal = attempt.ExitSignal
		}
	case attempt.Outcome == schemas.Running:
		latest := later(cmp.Or(running.best(), lines.start), lines.pause)
		state := schemas.Running
		if latest.State == schemas.Suspended || latest.EventType == schemas.TypeSuspend {
			state = schemas.Suspended
		} else if latest.State == schemas.Unknown {
			state = schemas.Unknown
		}
		takeState(job, state, latest)
	}
}

// stateFromWait applies what happened while the job had no nodes: a requeue,
// a hold, an end. Only a requeue reopens a finished job.
func stateFromWait(job *schemas.Job, waiting *phase, lines *lineSummary) {
	if requeue := lines.requeue; requeue != nil && !fold.LaterBy(job.EndTime, requeue.EventTime, fold.SameMomentSeconds) {
		waitSince(job, schemas.Pending, requeue)
		if lines.dropped != nil {
			takeState(job, lines.dropped.State, lines.dropped)
		}
	}
	record := latestSubmission(waiting)
	if record != nil && isCurrent(record, job, lines) {
		takeState(job, stateAfter(record), record)
	}
	if hold := lines.hold; hold != nil && (fold.IsWaiting(job.State) || job.State == "") && later(record, hold) == hold {
		if hold.EventType == schemas.TypeHold {
			waitSince(job, schemas.Held, hold)
		} else {
			waitSince(job, schemas.Pending, hold)
		}
	}
	if !schemas.IsOver(job.State) && !job.EndTime.Valid() && cancels(lines.kill, record) {
		takeState(job, schemas.Cancelled, lines.kill)
	}
}

func waitSince(job *schemas.Job, state string, line *schemas.Event) {
	takeState(job, state, line)
	job.NativeState = wordPending
}

// isCurrent reports whether no later end or requeue has overtaken a record of the last wait.
func isCurrent(record *schemas.Event, job *schemas.Job, lines *lineSummary) bool {
	requeued := timeOf(lines.requeue)
	if isFinal(record) {
		return !fold.LaterBy(requeued, cmp.Or(record.EndTime, record.EventTime), fold.SameMomentSeconds)
	}
	return !fold.InLaterSecond(cmp.Or(job.EndTime, requeued), record.EventTime)
}

// latestSubmission returns the best record of a wait's latest submission, or nil.
func latestSubmission(waiting *phase) *schemas.Event {
	best := waiting.best()
	for _, r := range slices.Backward(waiting.records) {
		if fold.LaterBy(r.SubmitTime, best.SubmitTime, fold.SameMomentSeconds) {
			best = r.Event
		}
	}
	return best
}
