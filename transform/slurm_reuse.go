package transform

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// lateLineSeconds is how long a busy controller may take to log a submission.
const lateLineSeconds = 60

// splitReuse appends to uses the records of each job that had a thread's
// number, earliest first.
func splitReuse(uses [][]*schemas.Event, thread []*schemas.Event) [][]*schemas.Event {
	slices.SortStableFunc(thread, func(a, b *schemas.Event) int { return anchor(a).Compare(anchor(b)) })
	var current numberUse
	first := 0
	for i, e := range thread {
		if current.lastSeen.Valid() && current.endsBefore(thread[i:]) {
			uses, first, current = append(uses, thread[first:i:i]), i, numberUse{}
		}
		current.add(e)
	}
	return append(uses, thread[first:])
}

// anchor is the earliest moment that a record tells of, so that all records of
// one submission sort together.
func anchor(e *schemas.Event) schemas.Time {
	if isStep(e) {
		return cmp.Or(e.StartTime, e.EventTime)
	}
	return cmp.Or(e.SubmitTime, e.StartTime, e.EventTime)
}

// numberUse is what is known so far of the job that has a raw number.
type numberUse struct {
	user, taskID  string
	submitted     schemas.Time // the latest submit time
	lastSeen      schemas.Time
	restarts      int64 // when it last ran
	hasSubmitLine bool
	// latest is the latest record that shows a state.
	latest *schemas.Event
}

func (u *numberUse) add(e *schemas.Event) {
	u.lastSeen = u.lastSeen.Max(e.EventTime)
	if isStep(e) {
		return
	}
	update(&u.user, e.UserName)
	update(&u.taskID, taskIDOf(e))
	u.submitted = u.submitted.Max(e.SubmitTime)
	u.hasSubmitLine = u.hasSubmitLine || isSubmitLine(e)
	if e.StartTime.Valid() {
		u.restarts = max(u.restarts, e.RestartCount.Value())
	}
	if e.State != "" && !isKillRequest(e) && (u.latest == nil || !e.EventTime.Before(u.latest.EventTime)) {
		u.latest = e
	}
}

func taskIDOf(e *schemas.Event) string {
	if shape := shapeOf(e); shape == taskID || shape == componentID {
		return e.JobID
	}
	return ""
}

// endsBefore reports whether the first of the remaining records is another job's.
func (u *numberUse) endsBefore(rest []*schemas.Event) bool {
	e := rest[0]
	switch {
	case isStep(e):
		return false
	case differ(taskIDOf(e), u.taskID):
		return true
	case e.SubmitTime.Valid():
		return !within(e.SubmitTime, u.submitted, sameMomentSeconds) && u.isReusedBy(rest)
	case isKillRequest(e) || e.EventType == schemas.TypeOther || anchor(e).Before(u.lastSeen):
		return false
	case differ(e.UserName, u.user):
		return true
	case !laterBy(anchor(e), u.lastSeen, silenceSeconds) || u.latest == nil:
		return false
	}
	// With no submit time to go by, silence is normal while a job waits or runs.
	startsAgain := e.StartTime.Valid() && !isWaiting(u.latest.State)
	return (startsAgain || schemas.IsOver(u.latest.State)) && u.isReusedBy(rest)
}

// isReusedBy tells a new job from a requeue, by all records of the submission
// with which the remaining records begin.
func (u *numberUse) isReusedBy(rest []*schemas.Event) bool {
	begins := anchor(rest[0])
	requeued := u.latest != nil && isRequeue(u.latest)
	var restarts schemas.Int
	for _, e := range rest {
		if laterBy(anchor(e), begins, sameMomentSeconds) {
			break
		}
		// The controller logs no submission for a requeue.
		submittedAnew := isSubmitLine(e) && (u.hasSubmitLine || laterBy(begins, u.lastSeen, lateLineSeconds))
		if submittedAnew || differ(e.UserName, u.user) || differ(taskIDOf(e), u.taskID) {
			return true
		}
		requeued = requeued || e.EventType == schemas.TypeRequeue
		restarts = restarts.Max(e.RestartCount)
	}
	if restarts.Valid() {
		requeued = restarts.Value() > u.restarts
	}
	return !requeued && laterBy(begins, u.lastSeen, silenceSeconds)
}
