package slurm

import (
	"regexp"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A TRES list has GPUs only where accounting tracks them, and by default it does
// not. So a record's 0 GPUs means 0 only if no record of the job names any.

func namesGPUs(e *schemas.Event) bool {
	return e.AllocGPUs.Value() > 0 || e.RequestGPUs.Value() > 0 || e.GPUsUncounted.Value()
}

// gpusStated returns a record's count of GPUs, or NULL for a 0 that only shows that they are not tracked.
func (j *jobFolder) gpusStated(count schemas.Int) schemas.Int {
	if j.hasGPUs && count.Value() == 0 {
		return schemas.Int{}
	}
	return count
}

// allocationIn returns the allocation that a record of this job states.
func (j *jobFolder) allocationIn(e *schemas.Event) fold.Allocation {
	given := fold.AllocationIn(e)
	given.GPUs = j.gpusStated(given.GPUs)
	return given
}

// migSlice matches the type of a part of a GPU, such as a100_1g.5gb.
var migSlice = regexp.MustCompile(`\dg\.\d+gb`)

// peakGPUUtilization sets the busy GPUs against the most that the attempt had, since it may have shrunk.
func peakGPUUtilization(busy schemas.Float, attempt *schemas.Attempt, p *phase) schemas.Float {
	// Slurm cannot measure a slice, and says 0.
	if !busy.Valid() || busy.Value() == 0 && migSlice.MatchString(attempt.GPUType) {
		return schemas.Float{}
	}
	gpus := attempt.AllocGPUs
	for _, r := range p.records {
		gpus = gpus.Max(r.AllocGPUs)
	}
	return fold.ShareOfGPUs(busy, gpus)
}
