package fold

import "github.com/joblake/joblake/schemas"

// SumAmounts sets the job's core, GPU, node and billing seconds, and its CPU and GPU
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
	job.CoreSeconds = core
	job.GPUSeconds = gpu
	job.NodeSeconds = node
	job.BillingSeconds = billing
	job.CPUEfficiency = schemas.FloatOf(ratedCPUSeconds / ratedCoreSeconds) // NULL for no core seconds
	job.GPUEfficiency = gpuEfficiency(result.Attempts)
}

// gpuEfficiency is the mean of the attempts that have one, weighted by their GPU time.
func gpuEfficiency(attempts []schemas.Attempt) schemas.Float {
	if len(attempts) == 1 {
		return attempts[0].GPUEfficiency
	}
	var busySeconds, ratedSeconds float64
	for i := range attempts {
		if attempt := &attempts[i]; attempt.GPUEfficiency.Valid() {
			busySeconds += attempt.GPUEfficiency.Value() * attempt.GPUSeconds.Value()
			ratedSeconds += attempt.GPUSeconds.Value()
		}
	}
	return schemas.FloatOf(busySeconds / ratedSeconds)
}

// ShareOfGPUs returns the busy GPUs over those given. It is NULL if either is unknown, or none were given.
func ShareOfGPUs(busy schemas.Float, given schemas.Int) schemas.Float {
	if !busy.Valid() {
		return busy
	}
	return schemas.FloatOf(busy.Value() / float64(given.Value()))
}
