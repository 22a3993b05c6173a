package slurm

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// lateLineSeconds is how long a busy controller may take to log a submission.
const lateLineSeconds = 60

// splitReuse appends to jobs the records of each job that had one raw number,
// earliest first. The records are in the order of compareByEarliestMoment.
func splitReuse(jobs [][]*schemas.Event, records []*schemas.Event) [][]*schemas.Event {
	var current jobSoFar
	first := 0
	for i, e := range records {
		if current.lastSeen.Valid() && current.endsBefore(records[i:]) {
			jobs = append(jobs, records[first:i:i])
			first = i
			current = jobSoFar{}
		}
		current.add(e)
	}
	return append(jobs, records[first:])
}

// isOneSubmission is a quick test that splitReuse would not split the records of
// one id: the first states a submit time, and all but steps repeat it.
func isOneSubmission(records []*schemas.Event) bool {
	submitted := records[0].SubmitTime
	for _, e := range records[1:] {
		if !isStep(e) && e.SubmitTime != submitted {
			return false
		}
	}
	return submitted.Valid() && !isStep(records[0])
}

func compareByEarliestMoment(a, b *schemas.Event) int {
	if order := earliestMoment(a).Compare(earliestMoment(b)); order != 0 {
		return order
	}
	return compareEvents(a, b)
}

// earliestMoment is the earliest moment that a record tells of, so that all records of
// one submission sort together.
func earliestMoment(e *schemas.Event) schemas.Time {
	if isStep(e) {
		return cmp.Or(e.StartTime, e.EventTime)
	}
	return cmp.Or(e.SubmitTime, e.StartTime, e.EventTime)
}

// jobSoFar is what is known so far of the job that has a raw number.
type jobSoFar struct {
	user, taskID  string
	submitted     schemas.Time // the latest submit time
	lastSeen      schemas.Time
	restarts      int64 // when it last ran
	hasSubmitLine bool
	// latest is the latest record that shows a state.
	latest *schemas.Event
}

func (j *jobSoFar) add(e *schemas.Event) {
	j.lastSeen = j.lastSeen.Max(e.EventTime)
	if isStep(e) {
		return
	}
	fold.UpdateOwner(&j.user, e.UserName)
	fold.Update(&j.taskID, taskIDOf(e))
	j.submitted = j.submitted.Max(e.SubmitTime)
	j.hasSubmitLine = j.hasSubmitLine || isSubmitLine(e)
	if e.StartTime.Valid() {
		j.restarts = max(j.restarts, e.RestartCount.Value())
	}
	if e.State != "" && !isKillRequest(e) && (j.latest == nil || !e.EventTime.Before(j.latest.EventTime)) {
		j.latest = e
	}
}

func taskIDOf(e *schemas.Event) string {
	if namesTask(e) {
		return e.JobID
	}
	return ""
}

// endsBefore reports whether the first of the remaining records is another job's.
func (j *jobSoFar) endsBefore(rest []*schemas.Event) bool {
	e := rest[0]
	switch {
	case isStep(e):
		return false
	case fold.Differ(taskIDOf(e), j.taskID):
		return true
	case e.SubmitTime.Valid():
		return !fold.Within(e.SubmitTime, j.submitted, fold.SameMomentSeconds) && j.isReusedBy(rest)
	case isKillRequest(e) || e.EventType == schemas.TypeOther || earliestMoment(e).Before(j.lastSeen):
		return false
	case fold.OwnersDiffer(e.UserName, j.user):
		return true
	case !fold.LaterBy(earliestMoment(e), j.lastSeen, fold.SilenceSeconds) || j.latest == nil:
		return false
	}
	// With no submit time to go by, silence is normal while a job waits or runs.
	startsAgain := e.StartTime.Valid() && !fold.IsWaiting(j.latest.State)
	return (startsAgain || schemas.IsOver(j.latest.State)) && j.isReusedBy(rest)
}

// isReusedBy tells a new job from a requeue, by all records of the submission
// with which the remaining records begin.
func (j *jobSoFar) isReusedBy(rest []*schemas.Event) bool {
	begins := earliestMoment(rest[0])
	requeued := j.latest != nil && isRequeue(j.latest)
	var restarts schemas.Int
	for _, e := range rest {
		if fold.LaterBy(earliestMoment(e), begins, fold.SameMomentSeconds) {
			break
		}
		// The controller logs no submission for a requeue.
		submittedAnew := isSubmitLine(e) && (j.hasSubmitLine || fold.LaterBy(begins, j.lastSeen, lateLineSeconds))
		if submittedAnew || fold.OwnersDiffer(e.UserName, j.user) || fold.Differ(taskIDOf(e), j.taskID) {
			return true
		}
		requeued = requeued || e.EventType == schemas.TypeRequeue
		restarts = restarts.Max(e.RestartCount)
	}
	if restarts.Valid() {
		requeued = restarts.Value() > j.restarts
	}
	return !requeued && fold.LaterBy(begins, j.lastSeen, fold.SilenceSeconds)
}
