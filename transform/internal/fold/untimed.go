package fold

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
)

// untimedUntil returns the latest moment by which an attempt had ended that some record
// proves, and whose run time none states. It is NULL if the job has no such attempt.
func untimedUntil(result *Result, signs *Signs) schemas.Time {
	if signs.StatesTotalTime {
		return schemas.Time{}
	}
	job, attempts := &result.Job, result.Attempts
	lastSeen := cmp.Or(job.EndTime, job.LastEventTime)
	until := signs.MissingUntil
	for i := range attempts {
		switch {
		case attempts[i].WallSeconds.Valid():
		case i+1 < len(attempts):
			until = until.Max(attempts[i+1].StartTime)
		default:
			until = until.Max(lastSeen)
		}
	}
	if !signs.MissingUntil.Valid() && signs.CountedStarts > knownStarts(result, signs) {
		until = until.Max(endOfEarlierAttempts(result))
	}
	if !job.WallSeconds.Valid() && followsStart(job.State) {
		until = until.Max(lastSeen)
	}
	return until
}

// knownStarts counts the attempts that have a row, or at least a run time.
func knownStarts(result *Result, signs *Signs) int64 {
	count := int64(len(result.Attempts)) + signs.StartlessAttempts
	if count == 0 && result.Job.WallSeconds.Value() > 0 {
		return 1
	}
	return count
}

// endOfEarlierAttempts returns a time by which the attempts that have no row had ended: the
// start of the job's final attempt if that has a row, else the job's last event.
func endOfEarlierAttempts(result *Result) schemas.Time {
	job := &result.Job
	if n := len(result.Attempts); n > 0 {
		last := &result.Attempts[n-1]
		if last.Outcome == schemas.Running || Within(last.EndTime, job.EndTime, SameMomentSeconds) {
			return last.StartTime
		}
	}
	return job.LastEventTime
}

// followsStart reports whether only a job that has started can be in this state.
func followsStart(state string) bool {
	return IsExecuting(state) || schemas.IsOver(state) && state != schemas.Cancelled
}
