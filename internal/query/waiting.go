package query

import (
	"cmp"
	"iter"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// WaitColumns are those that [Job.WaitingCoreSeconds] reads.
var WaitColumns = []string{"eligible_time", "wall_seconds", "request_cpus", "alloc_cpus"}

// WaitingCoreSeconds yields, for each day of the period, the CPUs that a job asked for times the
// seconds that it waited for its first start. As in the view timeline, a job without a start
// waited only if it is known not to have run. It then counts to its end, else to its last event.
func (j *Job) WaitingCoreSeconds() iter.Seq2[calendar.Day, schemas.Float] {
	return func(yield func(calendar.Day, schemas.Float) bool) {
		since, until := cmp.Or(j.EligibleTime, j.SubmitTime), j.StartTime
		if !until.Valid() && j.WallSeconds == schemas.FloatOf(0) {
			until = cmp.Or(j.EndTime, j.LastEventTime)
		}
		seconds := until.SecondsSince(since)
		if seconds.Value() <= 0 {
			return
		}
		coreSeconds := product(seconds, FloatOf(cmp.Or(j.RequestCPUs, j.AllocCPUs)))
		for day, share := range j.days.shares(since, until) {
			if !yield(day, Scaled(coreSeconds, share)) {
				return
			}
		}
	}
}

// StartDay returns the local day of the job's first start, which must be known.
func (j *Job) StartDay() calendar.Day { return j.days.DayOf(j.StartTime) }
