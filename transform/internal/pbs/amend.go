package pbs

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// dispatchSeconds is how long a job may take to reach its node, and then to be killed there.
const dispatchSeconds = 120

// cancel applies the first D, A or M that the job did not go on after.
func cancel(result *fold.Result, events []*schemas.Event) {
	if !slices.ContainsFunc(events, isCancel) {
		return
	}
	job, attempt := &result.Job, new(schemas.Attempt)
	if n := len(result.Attempts); n > 0 {
		attempt = &result.Attempts[n-1]
	}
	var lastQueued schemas.Time
	for _, e := range events {
		if isQueued(e) {
			lastQueued = e.EventTime
		}
	}
	at := slices.IndexFunc(events, func(e *schemas.Event) bool {
		switch {
		case !isCancel(e):
			return false
		case e.EventCode == letterMoved:
			return !job.EndTime.Valid() && !e.EventTime.Before(attempt.StartTime.Max(lastQueued))
		}
		// A job that is deleted on its way to its node still starts, and is killed at once.
		failedAtOnce := job.State == schemas.Failed && fold.Within(e.EventTime, job.EndTime, dispatchSeconds)
		return failedAtOnce || !e.EventTime.Before(attempt.StartTime)
	})
	if at < 0 {
		return
	}
	request := events[at]
	state := cmp.Or(request.State, schemas.Cancelled)
	// The line may be written in the second after the kill that it asked for.
	isTooLate := job.EndTime.Before(request.EventTime) &&
		(!job.ExitSignal.Valid() || fold.LaterBy(request.EventTime, job.EndTime, fold.SameMomentSeconds))
	switch {
	case !job.EndTime.Valid():
		fold.SetState(job, state, request.Reason, request.EventTime)
		if attempt.Outcome == schemas.Running {
			attempt.EndTime = request.EventTime
			attempt.Outcome = state
			attempt.Reason = request.Reason
			attempt.FailedHost = request.FailedHost
		}
	case isTooLate, isStoppedAtLimit(job):
		return
	default:
		job.State = state
		job.Reason = request.Reason
		job.ExitCode = schemas.Int{}
		if attempt.EndTime == job.EndTime {
			attempt.Outcome = state
			attempt.Reason = request.Reason
			attempt.ExitCode = schemas.Int{}
		}
	}
	job.CancelledBy = request.CancelledBy
}

// isStoppedAtLimit is true if the job's status names a limit. A timeout that has a
// signal is only a guess from the job's run time.
func isStoppedAtLimit(job *schemas.Job) bool {
	return (job.State == schemas.Timeout || job.State == schemas.OutOfMemory) && !job.ExitSignal.Valid()
}

// suspend counts the time from each z to its r, or else to the end of its attempt.
func suspend(result *fold.Result, events []*schemas.Event) {
	job, attempts := &result.Job, result.Attempts
	var since schemas.Time
	resume := func(at schemas.Time) {
		for len(attempts) > 1 && !since.Before(attempts[1].StartTime) {
			attempts = attempts[1:]
		}
		if len(attempts) > 0 && !since.Before(attempts[0].StartTime) {
			attempt := &attempts[0]
			attempt.SuspendedSeconds = attempt.SuspendedSeconds.Add(fold.Span(since, at.Min(attempt.EndTime)))
		}
		since = schemas.Time{}
	}
	var resumed schemas.Time
	for _, e := range events {
		switch e.EventType {
		case schemas.TypeSuspend:
			fold.Fill(&since, e.EventTime)
		case schemas.TypeResume, schemas.TypeStart, schemas.TypeRequeue, schemas.TypeEnd:
			resumed = e.EventTime
			if since.Valid() {
				resume(e.EventTime)
			}
		}
	}
	switch {
	case since.Valid() && !job.EndTime.Valid():
		job.State = schemas.Suspended
		fallthrough
	case since.Valid():
		resume(cmp.Or(job.EndTime, job.LastEventTime))
	case resumed.Valid():
		fold.Fill(&job.State, schemas.Running)
	}
}
