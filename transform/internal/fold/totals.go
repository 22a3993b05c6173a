package fold

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
)

// Measure sets an attempt's wall time, counting up to the given time if it has
// not ended.
func Measure(attempt *schemas.Attempt, until schemas.Time) {
	if attempt.EndTime.Valid() {
		attempt.EndTime = attempt.EndTime.Max(attempt.StartTime)
		until = attempt.EndTime
	} else if attempt.Outcome != schemas.Running {
		return
	}
	elapsed := Span(attempt.StartTime, until)
	if attempt.SuspendedSeconds.Valid() {
		attempt.SuspendedSeconds = schemas.FloatOf(min(max(0, attempt.SuspendedSeconds.Value()), elapsed.Value()))
	}
	attempt.WallSeconds = Less(elapsed, attempt.SuspendedSeconds)
}

// AddUp sets the job's totals from its measured attempts. given is the
// Allocation that is known apart from them.
func AddUp(result *Result, given Allocation) {
	job := &result.Job
	for i := range result.Attempts {
		given.Update(allocationOf(&result.Attempts[i]))
	}
	given.setJob(job)

	var evictions int64
	var lostSeconds float64
	for i := range result.Attempts {
		attempt := &result.Attempts[i]
		given.FillAttempt(attempt)
		Fill(&attempt.CoreSeconds, Times(attempt.WallSeconds, attempt.AllocCPUs))
		Fill(&attempt.GPUSeconds, Times(attempt.WallSeconds, attempt.AllocGPUs))
		Fill(&attempt.NodeSeconds, Times(attempt.WallSeconds, attempt.AllocNodes))
		Fill(&attempt.BillingSeconds, Weighted(attempt.WallSeconds, attempt.Billing))
		attempt.Lost, attempt.LostSeconds = isLost(attempt), timeLost(attempt)
		addAttempt(job, attempt)
		lostSeconds += attempt.LostSeconds.Value()
		if attempt.Outcome == schemas.Evicted || attempt.Outcome == schemas.Preempted {
			evictions++
		}
	}
	job.AttemptCount = schemas.IntOf(int64(len(result.Attempts)))
	job.EvictionCount = schemas.IntOf(evictions)
	SumAmounts(result)
	if job.WallSeconds.Valid() {
		job.LostWallSeconds = schemas.FloatOf(lostSeconds)
	}
}

func addAttempt(job *schemas.Job, attempt *schemas.Attempt) {
	job.StartTime = job.StartTime.Min(attempt.StartTime)
	Update(&job.GridSite, attempt.GridSite)
	job.Hosts, job.LastWallSeconds = attempt.Hosts, attempt.WallSeconds
	job.WallSeconds = job.WallSeconds.Add(attempt.WallSeconds)
	job.CPUSeconds = job.CPUSeconds.Add(attempt.CPUSeconds)
	job.PeakMemoryBytes = job.PeakMemoryBytes.Max(attempt.PeakMemoryBytes)
	job.PeakDiskBytes = job.PeakDiskBytes.Max(attempt.PeakDiskBytes)
	job.InputTransferSeconds = job.InputTransferSeconds.Add(attempt.InputTransferSeconds)
	job.OutputTransferSeconds = job.OutputTransferSeconds.Add(attempt.OutputTransferSeconds)
	job.InputBytes = job.InputBytes.Add(attempt.InputBytes)
	job.OutputBytes = job.OutputBytes.Add(attempt.OutputBytes)
	job.EnergyJoules = job.EnergyJoules.Add(attempt.EnergyJoules)
	job.PeakGPUUtilization = job.PeakGPUUtilization.Max(attempt.PeakGPUUtilization)
	job.PeakGPUMemoryBytes = job.PeakGPUMemoryBytes.Max(attempt.PeakGPUMemoryBytes)
}

// AddTime gives a job wall time that none of its attempts has, at the given size.
func AddTime(job *schemas.Job, seconds schemas.Float, size Allocation) {
	job.WallSeconds = job.WallSeconds.Add(seconds)
	job.CoreSeconds = job.CoreSeconds.Add(Times(seconds, size.CPUs))
	job.GPUSeconds = job.GPUSeconds.Add(Times(seconds, size.GPUs))
	job.NodeSeconds = job.NodeSeconds.Add(Times(seconds, size.Nodes))
	job.BillingSeconds = job.BillingSeconds.Add(Weighted(seconds, size.Billing))
}

// Weighted returns a duration times a weight, or NULL if either is unknown.
func Weighted(seconds, weight schemas.Float) schemas.Float {
	if !seconds.Valid() || !weight.Valid() {
		return schemas.Float{}
	}
	return schemas.FloatOf(seconds.Value() * weight.Value())
}

// isLost is true for an interruption that is not known to be checkpointed.
func isLost(attempt *schemas.Attempt) schemas.Bool {
	if attempt.Outcome == "" {
		return schemas.Bool{}
	}
	return schemas.BoolOf(IsInterruption(attempt.Outcome) && !attempt.Checkpointed.Value())
}

// IsInterruption reports whether an attempt with this outcome was stopped before its work was done, to be tried again.
func IsInterruption(outcome string) bool {
	switch outcome {
	case schemas.Evicted, schemas.Preempted, schemas.Requeued, schemas.NodeFail, schemas.LostContact, schemas.Held:
		return true
	}
	return false
}

// timeLost returns the run time that an interruption wasted. A scheduler that
// logs when checkpoints were made has set LostSeconds to the time since the last.
func timeLost(attempt *schemas.Attempt) schemas.Float {
	switch {
	case attempt.Outcome == "":
		return schemas.Float{}
	case !IsInterruption(attempt.Outcome):
		return ZeroSeconds
	case attempt.LostSeconds.Valid():
		return attempt.LostSeconds
	case attempt.Checkpointed.Value():
		return ZeroSeconds
	default:
		return attempt.WallSeconds
	}
}

// NeverRan records that the job is known to have used nothing.
func NeverRan(job *schemas.Job) {
	job.WallSeconds, job.LostWallSeconds = ZeroSeconds, ZeroSeconds
	job.CoreSeconds, job.GPUSeconds = ZeroSeconds, ZeroSeconds
	job.NodeSeconds, job.BillingSeconds = ZeroSeconds, ZeroSeconds
	Fill(&job.CPUSeconds, ZeroSeconds)
}

// settleTimes derives the waits, and keeps the end from preceding the start
// where formats round differently or a clock was set back.
func settleTimes(result *Result) {
	job := &result.Job
	Fill(&job.State, schemas.Unknown)
	if job.EndTime.Valid() {
		job.EndTime = job.EndTime.Max(job.StartTime)
		if n := len(result.Attempts); n > 0 {
			job.EndTime = job.EndTime.Max(result.Attempts[n-1].EndTime)
		}
	}
	job.WaitSeconds = wait(job.SubmitTime, job.StartTime)
	job.EligibleWaitSeconds = wait(job.EligibleTime, job.StartTime)
}

// wait is NULL if the job started clearly before it began to wait.
func wait(since, start schemas.Time) schemas.Float {
	if LaterBy(since, start, SameMomentSeconds) {
		return schemas.Float{}
	}
	return Span(since, start)
}

func memoryEfficiency(job *schemas.Job) schemas.Float {
	if !job.PeakMemoryBytes.Valid() {
		return schemas.Float{}
	}
	return schemas.FloatOf(float64(job.PeakMemoryBytes.Value()) / float64(memoryLimitBytes(job)))
}

// memoryLimitBytes is the memory given, else asked for, else 0.
func memoryLimitBytes(job *schemas.Job) int64 {
	return cmp.Or(job.AllocMemoryBytes.Value(), job.RequestMemoryBytes.Value())
}
