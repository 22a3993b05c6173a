package query

import (
	"cmp"
	"math"

	"github.com/joblake/joblake/schemas"
)

// jobColumns are those that [needsJoin] and [attemptSums] need.
var jobColumns = []string{
	"job_key", "submit_time", "start_time", "end_time", "first_event_time", "last_event_time",
	"attempt_count", "wall_seconds", "last_wall_seconds", "state",
}

// needsJoin is false for a job that never ran, or ran once and is over.
func needsJoin(job *schemas.Job) bool {
	if job.AttemptCount.Value() == 0 {
		return job.WallSeconds.Value() != 0
	}
	return job.AttemptCount.Value() > 1 || job.WallSeconds != job.LastWallSeconds || !schemas.IsOver(job.State)
}

// attemptSums is what the attempts of one job add up to. A job's attempts can lie
// in several parts, so it is changed only in a scan's Collect.
type attemptSums struct {
	lastEventTime schemas.Time
	used          Usage
}

// missingColumns are those that [attemptSums.missing] needs beside [jobColumns].
var missingColumns = []string{"core_seconds", "gpu_seconds", "node_seconds", "billing_seconds", "alloc_nodes", "billing"}

// missing returns what the job used beyond its attempts, if anything. The logs do
// not say when, so it falls on the job's start.
func (s *attemptSums) missing(job *schemas.Job) (_ Span, ok bool) {
	// A smaller gap between a job and its attempts is rounding.
	const roundingSeconds = 0.001
	wall := less(job.WallSeconds, s.used.WallSeconds)
	rest := Usage{
		WallSeconds: wall,
		CoreSeconds: less(job.CoreSeconds, s.used.CoreSeconds),
		GPUSeconds:  less(job.GPUSeconds, s.used.GPUSeconds),
		// The jobs of the first release have neither of these sums.
		NodeSeconds:    cmp.Or(less(job.NodeSeconds, s.used.NodeSeconds), product(wall, floatOf(job.AllocNodes))),
		BillingSeconds: cmp.Or(less(job.BillingSeconds, s.used.BillingSeconds), product(wall, job.Billing)),
	}
	start := cmp.Or(job.StartTime, job.FirstEventTime)
	largest := max(math.Abs(wall.Value()), math.Abs(rest.CoreSeconds.Value()), math.Abs(rest.GPUSeconds.Value()))
	return Span{rest, start, start}, largest > roundingSeconds
}

// less subtracts what is known of an amount, and leaves an unknown value unknown.
func less(value, amount schemas.Float) schemas.Float {
	if !value.Valid() {
		return value
	}
	return schemas.FloatOf(value.Value() - amount.Value())
}
