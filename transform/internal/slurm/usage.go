package slurm

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// cpuRoundingSeconds is how far the sum of the steps' CPU times may exceed their job's by rounding.
const cpuRoundingSeconds = 1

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
	stepsCPU := accounted.cpuSeconds
	var polled usage
	var finalCPU, earlierPartsCPU schemas.Float
	hasFinalSacctRow := false
	for _, r := range p.records {
		switch {
		case isEarlierPart(r.Event):
			earlierPartsCPU = earlierPartsCPU.Add(r.CPUSeconds)
		case isFinal(r.Event):
			fold.Update(&finalCPU, r.CPUSeconds)
			hasFinalSacctRow = hasFinalSacctRow || r.RecordKind == schemas.KindSacct
		}
		if r.RecordKind == schemas.KindSacct {
			accounted.raise(usageIn(r.Event))
		} else {
			polled.raise(usageIn(r.Event))
		}
	}
	// While a job runs, sacct knows only the steps that have ended.
	if !hasFinalSacctRow {
		accounted.raise(polled)
	}
	// A final row's CPU time is the sum of the steps that touch its dump's span.
	// Earlier dumps may hold others.
	if final := finalCPU.Add(earlierPartsCPU); finalCPU.Valid() && stepsCPU.Value() < final.Value()+cpuRoundingSeconds {
		accounted.cpuSeconds = final
	}
	fold.Fill(&accounted.cpuSeconds, polled.cpuSeconds)
	fold.Fill(&accounted.memoryBytes, cmp.Or(accounted.maxRSSBytes, polled.memoryBytes))
	fold.Fill(&accounted.maxRSSBytes, polled.maxRSSBytes)
	fold.Fill(&accounted.diskReadBytes, polled.diskReadBytes)
	fold.Fill(&accounted.diskWriteBytes, polled.diskWriteBytes)
	return accounted
}

// lacksCPUTime reports whether the records show a step whose CPU time they do not state.
// Accounting measures a step when it ends, and a dump leaves out those that ended before its span.
func lacksCPUTime(p *phase, start schemas.Time) bool {
	isMeasured := func(r phasedRecord) bool {
		return r.CPUSeconds.Valid() && (isFinal(r.Event) || r.RecordKind != schemas.KindSacct)
	}
	return lacksFirstSteps(p, start) || !slices.ContainsFunc(p.records, isMeasured) && hasUnmeasuredStep(p.steps)
}

func hasUnmeasuredStep(steps []phasedRecord) bool {
	for len(steps) > 0 {
		var records []phasedRecord
		records, steps = fold.CutSeries(steps, sameStep)
		if last := records[len(records)-1]; fold.IsExecuting(last.State) && last.CPUSeconds.Value() == 0 {
			return true
		}
	}
	return false
}

// lacksFirstSteps reports whether the numbered steps begin late in the attempt, and not with step 0.
func lacksFirstSteps(p *phase, start schemas.Time) bool {
	const launchSeconds = 60
	// Steps are sorted by id, so numbers come before names, and 0 first of all.
	if len(p.steps) == 0 || schemas.LeadingNumber(p.steps[0].StepID).Value() == 0 {
		return false
	}
	return !slices.ContainsFunc(p.steps, func(r phasedRecord) bool {
		return schemas.LeadingNumber(r.StepID).Valid() && !fold.LaterBy(r.StartTime, start, launchSeconds)
	})
}

func sameStep(a, b phasedRecord) bool { return a.StepID == b.StepID }

// sumSteps adds up CPU time and disk traffic, and takes the largest step's
// memory and GPU use. A step's figures only grow, so of its records the largest counts.
func sumSteps(steps []phasedRecord) (total usage) {
	for len(steps) > 0 {
		var records []phasedRecord
		records, steps = fold.CutSeries(steps, sameStep)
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
	return usage{
		e.CPUSeconds, e.MemoryBytes, e.MaxRSSBytes,
		e.DiskReadBytes, e.DiskWriteBytes, e.GPUMemoryBytes, e.PeakBusyGPUs,
	}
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
