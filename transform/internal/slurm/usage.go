package slurm

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// usage is what a step, or an attempt, used.
type usage struct {
	cpuSeconds                    schemas.Float
	memoryBytes, maxRSSBytes      schemas.Int
	diskReadBytes, diskWriteBytes schemas.Int
	gpuMemoryBytes                schemas.Int
	peakBusyGPUs                  schemas.Float
}

// usageOf joins the figures of a phase's steps, sacct rows and polls.
func usageOf(p *phase) usage {
	accounted := sumSteps(p.steps)
	var polled usage
	var finalCPU, earlierPartsCPU schemas.Float
	settled := false
	for _, r := range p.records {
		switch {
		case isEarlierPart(r.Event):
			earlierPartsCPU = earlierPartsCPU.Add(r.CPUSeconds)
		case isFinal(r.Event):
			fold.Update(&finalCPU, r.CPUSeconds)
			settled = settled || r.RecordKind == schemas.KindSacct
		}
		if r.RecordKind == schemas.KindSacct {
			accounted.raise(usageIn(r.Event))
		} else {
			polled.raise(usageIn(r.Event))
		}
	}
	// While a job runs, sacct knows only the steps that have ended.
	if !settled {
		accounted.raise(polled)
	}
	// A final row's CPU time is already the sum of its steps.
	if finalCPU.Valid() {
		accounted.cpuSeconds = finalCPU.Add(earlierPartsCPU)
	}
	return usage{
		cmp.Or(accounted.cpuSeconds, polled.cpuSeconds),
		cmp.Or(accounted.memoryBytes, accounted.maxRSSBytes, polled.memoryBytes),
		cmp.Or(accounted.maxRSSBytes, polled.maxRSSBytes),
		cmp.Or(accounted.diskReadBytes, polled.diskReadBytes),
		cmp.Or(accounted.diskWriteBytes, polled.diskWriteBytes),
		accounted.gpuMemoryBytes, accounted.peakBusyGPUs,
	}
}

// sumSteps adds up CPU time and disk traffic, and takes the largest step's
// memory and GPU use. A step's figures only grow, so of its records the largest counts.
func sumSteps(steps []phasedRecord) (total usage) {
	for len(steps) > 0 {
		var records []phasedRecord
		records, steps = fold.CutSeries(steps, func(a, b phasedRecord) bool { return a.StepID == b.StepID })
		var step usage
		tasks := int64(1)
		for _, r := range records {
			step.raise(usageIn(r.Event))
			tasks = max(tasks, r.TaskCount.Value())
		}
		if step.maxRSSBytes.Valid() {
			fold.Fill(&step.memoryBytes, schemas.IntOf(step.maxRSSBytes.Value()*tasks))
		}
		total.cpuSeconds = total.cpuSeconds.Add(step.cpuSeconds)
		total.memoryBytes = total.memoryBytes.Max(step.memoryBytes)
		total.maxRSSBytes = total.maxRSSBytes.Max(step.maxRSSBytes)
		total.diskReadBytes = total.diskReadBytes.Add(step.diskReadBytes)
		total.diskWriteBytes = total.diskWriteBytes.Add(step.diskWriteBytes)
		total.gpuMemoryBytes = total.gpuMemoryBytes.Max(step.gpuMemoryBytes)
		total.peakBusyGPUs = total.peakBusyGPUs.Max(step.peakBusyGPUs)
	}
	return total
}

func usageIn(e *schemas.Event) usage {
	return usage{e.CPUSeconds, e.MemoryBytes, e.MaxRSSBytes, e.DiskReadBytes, e.DiskWriteBytes, e.GPUMemoryBytes, e.PeakBusyGPUs}
}

// raise keeps the larger of each figure.
func (u *usage) raise(other usage) {
	u.cpuSeconds = u.cpuSeconds.Max(other.cpuSeconds)
	u.memoryBytes = u.memoryBytes.Max(other.memoryBytes)
	u.maxRSSBytes = u.maxRSSBytes.Max(other.maxRSSBytes)
	u.diskReadBytes = u.diskReadBytes.Max(other.diskReadBytes)
	u.diskWriteBytes = u.diskWriteBytes.Max(other.diskWriteBytes)
	u.gpuMemoryBytes = u.gpuMemoryBytes.Max(other.gpuMemoryBytes)
	u.peakBusyGPUs = u.peakBusyGPUs.Max(other.peakBusyGPUs)
}

// addToJob adds all but the CPU time and the busy GPUs, which a job gets through its attempts.
func (u *usage) addToJob(job *schemas.Job) {
	job.PeakMemoryBytes = job.PeakMemoryBytes.Max(u.memoryBytes)
	job.MaxRSSBytes = job.MaxRSSBytes.Max(u.maxRSSBytes)
	job.DiskReadBytes = job.DiskReadBytes.Add(u.diskReadBytes)
	job.DiskWriteBytes = job.DiskWriteBytes.Add(u.diskWriteBytes)
	job.PeakGPUMemoryBytes = job.PeakGPUMemoryBytes.Max(u.gpuMemoryBytes)
}

// energyOf adds up the parts of a resized attempt, and leaves out the steps, which overlap.
func energyOf(p *phase) schemas.Float {
	var earlierParts, last schemas.Float
	for _, r := range p.records {
		switch {
		case !r.EnergyJoules.Valid():
		case !isEarlierPart(r.Event):
			last = r.EnergyJoules
		case r.RecordKind == schemas.KindSacct:
			earlierParts = earlierParts.Add(r.EnergyJoules)
		}
	}
	return last.Add(earlierParts)
}
