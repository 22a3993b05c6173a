package fold

import "github.com/joblake/joblake/schemas"

// SumAmounts sets the job's core, GPU, node and billing seconds, and its CPU
// efficiency, from its attempts. It leaves out those whose amount is unknown.
func SumAmounts(result *Result) {
	var core, gpu, node, billing schemas.Float
	var ratedCPUSeconds, ratedCoreSeconds float64
	for i := range result.Attempts {
		attempt := &result.Attempts[i]
		core, gpu = core.Add(attempt.CoreSeconds), gpu.Add(attempt.GPUSeconds)
		node, billing = node.Add(attempt.NodeSeconds), billing.Add(attempt.BillingSeconds)
		if attempt.CPUSeconds.Valid() && attempt.CoreSeconds.Valid() {
			ratedCPUSeconds += attempt.CPUSeconds.Value()
			ratedCoreSeconds += attempt.CoreSeconds.Value()
		}
	}
	job := &result.Job
	job.CoreSeconds, job.GPUSeconds, job.NodeSeconds, job.BillingSeconds = core, gpu, node, billing
	job.CPUEfficiency = schemas.FloatOf(ratedCPUSeconds / ratedCoreSeconds) // NULL for no core seconds
}
