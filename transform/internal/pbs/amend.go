package pbs

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// cancel applies the first D or A that the job did not start after.
func cancel(result *fold.Result, events []*schemas.Event) {
	job, attempt := &result.Job, new(schemas.Attempt)
	if n := len(result.Attempts); n > 0 {
		attempt = &result.Attempts[n-1]
	}
	at := slices.IndexFunc(events, func(e *schemas.Event) bool { return isCancel(e) && !e.EventTime.Before(attempt.StartTime) })
	if at < 0 {
		return
	}
	request := events[at]
	switch {
	case !job.EndTime.Valid():
		fold.SetState(job, schemas.Cancelled, request.Reason, request.EventTime)
		if attempt.Outcome == schemas.Running {
			attempt.EndTime, attempt.Outcome, attempt.Reason = request.EventTime, schemas.Cancelled, request.Reason
		}
	case job.EndTime.Before(request.EventTime), isStoppedAtLimit(job):
		return
	default:
		job.State, job.Reason, job.ExitCode = schemas.Cancelled, request.Reason, schemas.Int{}
		if attempt.EndTime == job.EndTime {
			attempt.Outcome, attempt.Reason, attempt.ExitCode = schemas.Cancelled, request.Reason, schemas.Int{}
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
