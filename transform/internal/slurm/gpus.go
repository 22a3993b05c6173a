package slurm

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A TRES list has GPUs only where accounting tracks them, and by default it does
// not. So a record's 0 GPUs means 0 only if no record of the job names any.

func namesGPUs(e *schemas.Event) bool {
	return e.AllocGPUs.Value() > 0 || e.RequestGPUs.Value() > 0 || e.GPUsUncounted.Value()
}

// gpusStated returns a record's count of GPUs, or NULL if that is only silence.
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
