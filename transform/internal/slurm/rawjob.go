package slurm

import (
	"sort"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// rawJob is the records of one job among those that had a raw number. If that
// is an array's own number, they tell of the waiting range and of the task that
// kept the number.
type rawJob struct {
	label  label
	events []*schemas.Event // in the order of compareByEarliestMoment
	named  *schemas.Event   // the last record that names it as a task or component, if any
	user   string
	began  schemas.Time
	// showsArray says that its own records show it to be an array.
	showsArray bool

	leader *rawJob // the job with the number that its id leads with

	// Set only where tasks may follow it:
	ended    schemas.Time // its last event, if that ends it
	facts    leaderFacts
	hasTasks bool
}

func newRawJob(l label, events []*schemas.Event) rawJob {
	j := rawJob{label: l, events: events, began: earliestMoment(events[0])}
	namedShape := plainID
	for _, e := range events {
		switch shape := shapeOf(e); shape {
		case taskID, componentID:
			j.named, namedShape = e, shape
		case rangeID:
			j.showsArray = true
		case plainID:
		}
		fold.UpdateOwner(&j.user, e.UserName)
	}
	j.showsArray = j.showsArray || namedShape == taskID && j.mayLead()
	return j
}

// mayLead reports whether no record makes it a task or component of another number.
func (j *rawJob) mayLead() bool {
	return j.label.role() != placeholder && (j.named == nil || j.label.hasRawNumber(j.named.JobNumber.Value()))
}

// readLeaderFacts notes what the tasks or components that follow j need to know.
func (j *rawJob) readLeaderFacts() {
	last := j.events[0]
	for _, e := range j.events {
		if isStep(e) {
			continue
		}
		j.facts.add(e, shapeOf(e))
		if !e.EventTime.Before(last.EventTime) {
			last = e
		}
	}
	if schemas.IsOver(last.State) || last.EventType == schemas.TypeEnd {
		j.ended = last.EventTime
	}
}

// follow links a task or component to its leader, and marks a task's leader as
// an array. candidates is the jobs that had its leading number, earliest first.
func (j *rawJob) follow(candidates []rawJob) {
	j.leader = j.findLeader(candidates)
	if j.leader != nil && shapeOf(j.named) == taskID {
		j.leader.hasTasks = true
	}
}

// findLeader returns the candidate that can be the same submission: the last
// that began before j, else the next if its submission is not on record.
func (j *rawJob) findLeader(candidates []rawJob) *rawJob {
	fits := func(i int) bool {
		if i < 0 || i == len(candidates) {
			return false
		}
		other := &candidates[i]
		endedLongBefore := fold.LaterBy(j.began, other.ended, fold.SilenceSeconds)
		return other.mayLead() && !fold.OwnersDiffer(other.user, j.user) && !endedLongBefore
	}
	next := sort.Search(len(candidates), func(i int) bool {
		return fold.LaterBy(candidates[i].began, j.began, fold.SameMomentSeconds)
	})
	switch {
	case fits(next - 1):
		return &candidates[next-1]
	case fits(next) && !candidates[next].facts.submitted.first().Valid():
		return &candidates[next]
	default:
		return nil
	}
}
