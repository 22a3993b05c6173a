package transform

import (
	"math"

	"github.com/joblake/joblake/schemas"
)

// Group names events that are held in memory together, as a rule those of one job id.
type Group struct {
	Scheduler uint8 // its place in the registry, below 128
	Number    int64 // job_number
	Part      uint32
}

// GroupOf returns the group of an event, a job or an attempt. Different ids may
// share a group. It fails for an unknown scheduler, and otherwise does not
// allocate.
func GroupOf(scheduler, jobID string, number schemas.Int) (Group, error) {
	index, known := findScheduler(scheduler)
	if !known {
		return Group{}, unknownScheduler(scheduler, jobID)
	}
	return Group{index, number.Value(), schedulers[index].Part(jobID)}, nil
}

// Family returns the range of groups that one [Folder] must see in order, and
// that are folded again together when one of them changes.
func (g Group) Family() (first, last Group) {
	first, last = g, g
	if int(g.Scheduler) < len(schedulers) && schedulers[g.Scheduler].PartsAreOneFamily {
		first.Part, last.Part = 0, math.MaxUint32
	}
	return first, last
}

// Link returns the raw number of an event that may belong with events of
// another group.
//
// That is so if raw_job_number differs from job_number, and also for the task
// that keeps its array's number: 123_4 with the raw number 123 belongs with the
// records that say only 123. So Link reads four columns: scheduler, job_id,
// job_number and raw_job_number.
func Link(e *schemas.Event) (rawNumber int64, ok bool) {
	if !e.RawJobNumber.Valid() {
		return 0, false
	}
	if e.RawJobNumber != e.JobNumber || schedulerOf(e).Part(e.JobID) != 0 {
		return e.RawJobNumber.Value(), true
	}
	return 0, false
}
