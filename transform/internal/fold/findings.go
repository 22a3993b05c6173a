package fold

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
)

const (
	restartLoopAttempts   = 3
	atLimitEfficiency     = 0.98
	lowEfficiency         = 0.25
	instantFailureSeconds = 10
	worthTuningSeconds    = 10 * 60
	worthTuningBytes      = 4 << 30
)

// Signs is what the findings and untimed_until need to know beyond a job's columns.
type Signs struct {
	// CountedStarts is how often the job started, by the scheduler's own count.
	CountedStarts int64
	// StartlessAttempts is how many of those have a run time in the job's totals, but no row,
	// since no record says when they started.
	StartlessAttempts int64
	// MissingUntil is when the last attempt with neither a row nor a run time had ended, if records tell.
	MissingUntil schemas.Time
	// StatesTotalTime says that a record states the run time of all attempts together.
	StatesTotalTime bool
	// These are for a scheduler that has no state for a job that passed a limit.
	StoppedForMemory, StoppedForTime bool
	// MissedDeadline says that the state timeout is for a date that the job could not keep, and not for its limit.
	MissedDeadline bool
	// HasSeveralPeaks says that the peak memory is that of one task among several. Set
	// against the request of all tasks, it would tell the owner to ask for too little.
	HasSeveralPeaks bool
}

// findings returns what is worth a look in a job. The list is never nil.
func findings(result *Result, signs Signs) []string {
	job, found := &result.Job, []string{}
	if restartLoop(result.Attempts) {
		found = append(found, schemas.FindingRestartLoop)
	}
	if signs.CountedStarts > int64(len(result.Attempts)) {
		found = append(found, schemas.FindingAttemptsMissing)
	}
	if job.State == schemas.OutOfMemory || signs.StoppedForMemory {
		found = append(found, schemas.FindingOutOfMemory)
	}
	if job.State == schemas.Timeout && !signs.MissedDeadline || signs.StoppedForTime {
		found = append(found, schemas.FindingOutOfTime)
	}
	if job.MemoryEfficiency.Value() >= atLimitEfficiency {
		found = append(found, schemas.FindingAtMemoryLimit)
	}
	if instantFailure(job) {
		found = append(found, schemas.FindingInstantFailure)
	}
	// The last sample before a job is stopped for memory may be far under its peak.
	peakIsTooLow := signs.HasSeveralPeaks || signs.StoppedForMemory && len(result.Attempts) <= 1
	if memoryOverrequest(job) && !peakIsTooLow {
		found = append(found, schemas.FindingMemoryOverrequest)
	}
	if lowCPUUse(job) {
		found = append(found, schemas.FindingLowCPUUse)
	}
	return found
}

func restartLoop(attempts []schemas.Attempt) bool {
	lost := 0
	for i := range attempts {
		if attempts[i].Lost.Value() {
			lost++
		}
	}
	return lost >= restartLoopAttempts
}

func instantFailure(job *schemas.Job) bool {
	return job.State == schemas.Failed && job.WallSeconds.Valid() && job.WallSeconds.Value() <= instantFailureSeconds
}

func memoryOverrequest(job *schemas.Job) bool {
	return wasteful(job, job.MemoryEfficiency) && memoryLimitBytes(job)-job.PeakMemoryBytes.Value() >= worthTuningBytes
}

func lowCPUUse(job *schemas.Job) bool {
	return wasteful(job, job.CPUEfficiency) && cmp.Or(job.AllocGPUs, job.RequestGPUs).Value() == 0
}

func wasteful(job *schemas.Job, efficiency schemas.Float) bool {
	return efficiency.Valid() && efficiency.Value() < lowEfficiency && job.WallSeconds.Value() >= worthTuningSeconds
}
