package report

import (
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// Efficiencies fall in fifths, with one more bin for those over 100%.
const efficiencyBins = 6

// counts is the figures that come out the same in any order of the rows, so each
// worker can keep its own.
type counts struct {
	hosts                      map[named]*hostRecord
	failedStartsOnUnknownHosts int64
	// waits holds seconds by queue. Exact percentiles need every one.
	waits map[named]*[]float64

	jobCount, openJobs, jobsMissingAttempts, jobsWithoutCoreHours int64
	states                                                        map[string]int64
	cpuBins, memoryBins                                           [efficiencyBins]int64
	idleCores, unusedMemory, loops, outOfTime                     ranking

	jobsInDoubt int64
	// doubts ranks the jobs that have each doubt by their core hours.
	doubts map[named]*ranking
}

func newCounts() counts {
	return counts{hosts: map[named]*hostRecord{}, waits: map[named]*[]float64{}, states: map[string]int64{}, doubts: map[named]*ranking{}}
}

func (c *counts) countJob(cluster string, job *schemas.Job) {
	const gibibyte = 1 << 30
	c.jobCount++
	c.states[job.State]++
	if !schemas.IsOver(job.State) {
		c.openJobs++
	}
	if !job.CoreSeconds.Valid() && job.WallSeconds != schemas.FloatOf(0) {
		c.jobsWithoutCoreHours++
	}
	if job.CPUEfficiency.Valid() {
		c.cpuBins[efficiencyBin(job.CPUEfficiency)]++
	}
	if job.MemoryEfficiency.Valid() {
		c.memoryBins[efficiencyBin(job.MemoryEfficiency)]++
	}
	for _, finding := range job.Findings {
		switch finding {
		case schemas.FindingAttemptsMissing:
			c.jobsMissingAttempts++
		case schemas.FindingMemoryOverrequest:
			unusedGiB := float64(memoryGiven(job).Value()-job.PeakMemoryBytes.Value()) / gibibyte
			c.unusedMemory.offer(cluster, job, unusedGiB*job.WallSeconds.Value())
		case schemas.FindingRestartLoop:
			c.loops.offer(cluster, job, job.LostWallSeconds.Value())
		case schemas.FindingOutOfTime:
			c.outOfTime.offer(cluster, job, job.CoreSeconds.Value())
		}
	}
	if len(job.Doubts) > 0 {
		c.jobsInDoubt++
	}
	for _, doubt := range job.Doubts {
		entry(c.doubts, named{name: doubt}).offer(cluster, job, job.CoreSeconds.Value())
	}
}

// rankIdleCores takes the core seconds over which the job's CPU time is known.
func (c *counts) rankIdleCores(cluster string, job *schemas.Job, measuredCoreSeconds schemas.Float) {
	if slices.Contains(job.Findings, schemas.FindingLowCPUUse) {
		c.idleCores.offer(cluster, job, measuredCoreSeconds.Value()*(1-job.CPUEfficiency.Value()))
	}
}

func (c *counts) merge(other *counts) {
	for host, record := range other.hosts {
		entry(c.hosts, host).merge(record)
	}
	for queue, seconds := range other.waits {
		waits := entry(c.waits, queue)
		*waits = append(*waits, *seconds...)
	}
	for doubt, jobs := range other.doubts {
		entry(c.doubts, doubt).merge(*jobs)
	}
	c.jobsInDoubt += other.jobsInDoubt
	c.failedStartsOnUnknownHosts += other.failedStartsOnUnknownHosts
	c.jobCount += other.jobCount
	c.openJobs += other.openJobs
	c.jobsMissingAttempts += other.jobsMissingAttempts
	c.jobsWithoutCoreHours += other.jobsWithoutCoreHours
	for state, jobs := range other.states {
		c.states[strings.Clone(state)] += jobs
	}
	for bin := range efficiencyBins {
		c.cpuBins[bin] += other.cpuBins[bin]
		c.memoryBins[bin] += other.memoryBins[bin]
	}
	c.idleCores.merge(other.idleCores)
	c.unusedMemory.merge(other.unusedMemory)
	c.loops.merge(other.loops)
	c.outOfTime.merge(other.outOfTime)
}

func efficiencyBin(efficiency schemas.Float) int {
	return int(min(max(math.Ceil(efficiency.Value()*(efficiencyBins-1)), 1), efficiencyBins)) - 1
}

func memoryGiven(job *schemas.Job) schemas.Int {
	if job.AllocMemoryBytes.Value() > 0 {
		return job.AllocMemoryBytes
	}
	return job.RequestMemoryBytes
}
