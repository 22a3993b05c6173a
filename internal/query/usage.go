package query

import (
	"cmp"
	"iter"
	"math"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// Usage is the figures of a row of the view usage_detail, in seconds.
type Usage struct {
	WallSeconds, CoreSeconds, GPUSeconds, NodeSeconds, BillingSeconds, LostCoreSeconds schemas.Float
}

// Add adds other to u. A figure stays unknown only if both are.
func (u *Usage) Add(other Usage) {
	u.WallSeconds = u.WallSeconds.Add(other.WallSeconds)
	u.CoreSeconds = u.CoreSeconds.Add(other.CoreSeconds)
	u.GPUSeconds = u.GPUSeconds.Add(other.GPUSeconds)
	u.NodeSeconds = u.NodeSeconds.Add(other.NodeSeconds)
	u.BillingSeconds = u.BillingSeconds.Add(other.BillingSeconds)
	u.LostCoreSeconds = u.LostCoreSeconds.Add(other.LostCoreSeconds)
}

func (u Usage) times(share float64) Usage {
	if share == 1 {
		return u
	}
	return Usage{
		Scaled(u.WallSeconds, share), Scaled(u.CoreSeconds, share), Scaled(u.GPUSeconds, share),
		Scaled(u.NodeSeconds, share), Scaled(u.BillingSeconds, share), Scaled(u.LostCoreSeconds, share),
	}
}

// The columns that [Job.Usage] reads.
var (
	usageJobColumns = []string{
		"wall_seconds", "core_seconds", "gpu_seconds", "node_seconds", "billing_seconds", "alloc_nodes", "billing",
	}
	usageAttemptColumns = []string{
		"start_time", "end_time", "suspended_seconds",
		"wall_seconds", "core_seconds", "gpu_seconds", "node_seconds", "billing_seconds", "lost_seconds",
	}
)

// Usage yields what each attempt used on each day of the period, where the question's
// conditions hold. What the job used in attempts that no log shows is a row too, with the
// job's own names and no outcome. The row is reused. The scan must be [WithUsage].
func (j *Job) Usage() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		j.eachSpan(func(attempt *schemas.Attempt, s span) bool { return j.split(attempt, s, yield) })
	}
}

// UsageToBill is [Job.Usage], but a job that ended with no start on record has a row of
// unknown usage at its last event. It may have run, which an invoice must not pass over.
func (j *Job) UsageToBill() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		if len(j.Attempts) > 0 || j.WallSeconds.Valid() {
			j.Usage()(yield)
			return
		}
		unseen, _ := unseenUsage(&j.Job, Usage{})
		j.split(j.unseenAttempt(), span{unseen, j.LastEventTime, j.LastEventTime}, yield)
	}
}

// UsageDays returns the first and the last day of the period on which the job has usage,
// whether or not the conditions hold for it.
func (j *Job) UsageDays() calendar.Days {
	days := calendar.NoDays
	j.eachSpan(func(_ *schemas.Attempt, s span) bool {
		for day := range j.days.shares(s.start, s.end) {
			days = days.Including(calendar.Days{First: day, Last: day})
		}
		return true
	})
	return days
}

// span is usage that is spread evenly from start to end.
type span struct {
	used       Usage
	start, end schemas.Time
}

// eachSpan visits all that the job used, until visit returns false.
func (j *Job) eachSpan(visit func(*schemas.Attempt, span) bool) {
	for i := range j.Attempts {
		attempt := &j.Attempts[i]
		if !visit(attempt, span{usageOf(attempt), attempt.StartTime, j.endOf(attempt)}) {
			return
		}
	}
	if j.equalsItsOneAttempt() {
		return
	}
	if unseen, isAny := unseenUsage(&j.Job, sumOf(j.Attempts)); isAny {
		// The logs do not say when, so it falls on the job's start.
		start := cmp.Or(j.StartTime, j.FirstEventTime)
		visit(j.unseenAttempt(), span{unseen, start, start})
	}
}

// equalsItsOneAttempt spares most jobs the sums that would show no unseen usage.
func (j *Job) equalsItsOneAttempt() bool {
	if len(j.Attempts) != 1 {
		return false
	}
	only := &j.Attempts[0]
	return j.WallSeconds == only.WallSeconds && j.CoreSeconds == only.CoreSeconds && j.GPUSeconds == only.GPUSeconds
}

// endOf returns up to when one of the job's attempts counts. Without an end that is the job's
// last event, or for a runaway its time limit.
func (j *Job) endOf(attempt *schemas.Attempt) schemas.Time {
	switch {
	case attempt.EndTime.Valid():
		return attempt.EndTime
	case attempt.WallSeconds.Valid():
		countedSeconds := attempt.WallSeconds.Value() + attempt.SuspendedSeconds.Value()
		return j.LastEventTime.Min(attempt.StartTime.AddSeconds(countedSeconds))
	default:
		return j.LastEventTime
	}
}

// split yields the rows of one span, and reports whether more are wanted.
func (j *Job) split(attempt *schemas.Attempt, s span, yield func(*Row) bool) bool {
	for day, share := range j.days.shares(s.start, s.end) {
		if row := j.row.set(attempt, day, s.used.times(share)); j.usage.Keeps(row) && !yield(row) {
			return false
		}
	}
	return true
}

func usageOf(attempt *schemas.Attempt) Usage {
	return Usage{
		WallSeconds:     attempt.WallSeconds,
		CoreSeconds:     attempt.CoreSeconds,
		GPUSeconds:      attempt.GPUSeconds,
		NodeSeconds:     attempt.NodeSeconds,
		BillingSeconds:  attempt.BillingSeconds,
		LostCoreSeconds: product(attempt.CoreSeconds, lostShare(attempt)),
	}
}

// lostShare is the part of an attempt's run time that was lost. Unlike a product
// with alloc_cpus, it holds for an attempt that was resized.
func lostShare(attempt *schemas.Attempt) schemas.Float {
	if attempt.LostSeconds.Value() == 0 {
		return attempt.LostSeconds
	}
	return schemas.FloatOf(attempt.LostSeconds.Value() / attempt.WallSeconds.Value())
}

func sumOf(attempts []schemas.Attempt) (sum Usage) {
	for i := range attempts {
		sum.Add(usageOf(&attempts[i]))
	}
	return sum
}

// unseenUsage returns what a job used beyond the sum of its attempts, if anything.
func unseenUsage(job *schemas.Job, seen Usage) (_ Usage, isAny bool) {
	// A smaller gap between a job and its attempts is rounding.
	const roundingSeconds = 0.001
	wall := less(job.WallSeconds, seen.WallSeconds)
	unseen := Usage{
		WallSeconds: wall,
		CoreSeconds: less(job.CoreSeconds, seen.CoreSeconds),
		GPUSeconds:  less(job.GPUSeconds, seen.GPUSeconds),
		// The jobs of the first release have neither of these sums.
		NodeSeconds:    cmp.Or(less(job.NodeSeconds, seen.NodeSeconds), product(wall, FloatOf(job.AllocNodes))),
		BillingSeconds: cmp.Or(less(job.BillingSeconds, seen.BillingSeconds), product(wall, job.Billing)),
	}
	largest := max(math.Abs(wall.Value()), math.Abs(unseen.CoreSeconds.Value()), math.Abs(unseen.GPUSeconds.Value()))
	return unseen, largest > roundingSeconds
}

// unseenAttemptColumns are those that [Job.unseenAttempt] takes from the job.
var unseenAttemptColumns = []string{
	"job_key", "scheduler", "job_id", "job_number", "user_name", "group_name", "account",
	"queue", "qos", "reservation", "wckey", "grid_site", "gpu_type",
}

// unseenAttempt stands for the attempts of the job that no log shows.
func (j *Job) unseenAttempt() *schemas.Attempt {
	return &schemas.Attempt{
		JobKey: j.JobKey, Scheduler: j.Scheduler, JobID: j.JobID, JobNumber: j.JobNumber,
		UserName: j.UserName, GroupName: j.GroupName, Account: j.Account,
		Queue: j.Queue, QOS: j.QOS, Reservation: j.Reservation, WCKey: j.WCKey, GridSite: j.GridSite, GPUType: j.GPUType,
	}
}
