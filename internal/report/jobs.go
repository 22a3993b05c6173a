package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

var jobColumns = slices.Concat(query.CauseColumns, query.StartColumns, query.WaitColumns, strings.Fields(`user_name queue
	doubts untimed_until in_sacct attempt_count wait_seconds eligible_wait_seconds wall_seconds lost_wall_seconds core_seconds gpu_seconds
	hold_count held_seconds request_memory_bytes alloc_memory_bytes peak_memory_bytes failed_start_count
	cpu_efficiency memory_efficiency gpu_efficiency peak_gpu_utilization`))

var attemptColumns = slices.Concat(query.StartAttemptColumns, []string{"cpu_seconds", "energy_joules"})

// jobFigures is what jobs and their attempts tell, apart from their usage. Each part of a scan
// keeps its own for each group. The zero value is that of no job.
type jobFigures struct {
	jobCounts
	energyJoules                          query.Total
	cpuUse, memoryUse, gpuUse, peakGPUUse efficiency

	states map[string]*int64
	causes map[query.Cause]*jobSum
	// holds goes by the code of a job's last hold.
	holds  map[schemas.Int]*holds
	doubts map[string]*jobSum
	users  map[named]*troubles
	loops  loops

	waits              waits
	waitingCoreSeconds map[calendar.Day]*query.Total
}

type jobCounts struct {
	jobs, open, inDoubt, withoutCoreHours int64
	missingAttempts, untimed, notInSacct  int64
	failedStartsOnUnknownHosts            int64
}

func (c *jobCounts) merge(part jobCounts) {
	c.jobs += part.jobs
	c.open += part.open
	c.inDoubt += part.inDoubt
	c.withoutCoreHours += part.withoutCoreHours
	c.missingAttempts += part.missingAttempts
	c.untimed += part.untimed
	c.notInSacct += part.notInSacct
	c.failedStartsOnUnknownHosts += part.failedStartsOnUnknownHosts
}

func (c *jobCounts) add(job *schemas.Job, period query.Period) {
	count := func(counter *int64, holds bool) {
		if holds {
			*counter++
		}
	}
	c.jobs++
	count(&c.open, !schemas.IsOver(job.State))
	count(&c.inDoubt, len(job.Doubts) > 0)
	count(&c.withoutCoreHours, !job.CoreSeconds.Valid() && job.WallSeconds != schemas.FloatOf(0))
	count(&c.missingAttempts, slices.Contains(job.Findings, schemas.FindingAttemptsMissing))
	count(&c.untimed, job.UntimedUntil.Valid())
	count(&c.notInSacct, job.InSacct == schemas.BoolOf(false))
	if period.Holds(query.FailedStartTime(job)) {
		c.failedStartsOnUnknownHosts += job.FailedStartCount.Value() - int64(len(job.FailedStartHosts))
	}
}

// jobSum is some jobs, and an amount that they add up to.
type jobSum struct {
	jobs    int64
	seconds query.Total
	// largest is the id of the first job with the largest amount.
	largest        named
	largestSeconds float64
}

func (s *jobSum) add(job *query.Job, seconds schemas.Float) {
	one := jobSum{jobs: 1, largest: named{job.Cluster, job.JobID}, largestSeconds: seconds.Value()}
	one.seconds.Add(seconds)
	s.merge(&one)
}

func (s *jobSum) merge(part *jobSum) {
	if part.jobs > 0 && (s.jobs == 0 || part.largestSeconds > s.largestSeconds) {
		s.largest = named{part.largest.cluster, strings.Clone(part.largest.name)}
		s.largestSeconds = part.largestSeconds
	}
	s.jobs += part.jobs
	s.seconds.Merge(part.seconds)
}

func (f *jobFigures) makeMaps() {
	if f.states != nil {
		return
	}
	f.states, f.causes, f.holds = map[string]*int64{}, map[query.Cause]*jobSum{}, map[schemas.Int]*holds{}
	f.doubts, f.users = map[string]*jobSum{}, map[named]*troubles{}
	f.waits, f.waitingCoreSeconds = waits{}, map[calendar.Day]*query.Total{}
}

// add takes what the job used on this page.
func (f *jobFigures) add(job *query.Job, period query.Period, used query.Usage) {
	f.makeMaps()
	f.jobCounts.add(&job.Job, period)
	*entry(f.states, job.State)++
	for _, doubt := range job.Doubts {
		entry(f.doubts, doubt).add(job, job.CoreSeconds)
	}
	f.addEfficiencies(job)
	f.addEnergy(job, period)
	f.addHolds(&job.Job)
	f.addTroubles(job, used)
	f.addWait(job, period)
}

func (f *jobFigures) addEfficiencies(job *query.Job) {
	f.memoryUse.add(job.MemoryEfficiency, job.WallSeconds)
	f.gpuUse.add(job.GPUEfficiency, job.GPUSeconds)
	f.peakGPUUse.add(job.PeakGPUUtilization, job.GPUSeconds)
	f.cpuUse.add(job.CPUEfficiency, measuredCoreSeconds(job))
}

// measuredCoreSeconds leaves out the attempts whose CPU time is unknown, since they may not have been idle.
func measuredCoreSeconds(job *query.Job) (measured schemas.Float) {
	for i := range job.Attempts {
		if attempt := &job.Attempts[i]; attempt.CPUSeconds.Valid() {
			measured = measured.Add(attempt.CoreSeconds)
		}
	}
	if len(job.Attempts) < 2 {
		return job.CoreSeconds
	}
	return cmp.Or(measured, job.CoreSeconds)
}

func (f *jobFigures) addEnergy(job *query.Job, period query.Period) {
	for i := range job.Attempts {
		attempt := &job.Attempts[i]
		if !attempt.EnergyJoules.Valid() {
			continue
		}
		if inPeriod := period.ShareOf(attempt.StartTime, attempt.EndTime); inPeriod > 0 {
			f.energyJoules.Add(query.Scaled(attempt.EnergyJoules, inPeriod))
		}
	}
}

func (f *jobFigures) merge(part *jobFigures) {
	f.makeMaps()
	f.jobCounts.merge(part.jobCounts)
	f.energyJoules.Merge(part.energyJoules)
	f.cpuUse.merge(&part.cpuUse)
	f.memoryUse.merge(&part.memoryUse)
	f.gpuUse.merge(&part.gpuUse)
	f.peakGPUUse.merge(&part.peakGPUUse)
	f.loops.merge(&part.loops)
	mergeAll(f.states, part.states, func(sum, jobs *int64) { *sum += *jobs })
	mergeAll(f.causes, part.causes, (*jobSum).merge)
	mergeAll(f.holds, part.holds, (*holds).merge)
	mergeAll(f.doubts, part.doubts, (*jobSum).merge)
	mergeAll(f.users, part.users, (*troubles).merge)
	mergeAll(f.waits, part.waits, func(all, more *[]wait) { *all = append(*all, *more...) })
	mergeAll(f.waitingCoreSeconds, part.waitingCoreSeconds, func(sum, more *query.Total) { sum.Merge(*more) })
}

func mergeAll[K comparable, V any](sums, parts map[K]*V, merge func(sum, part *V)) {
	for key, part := range parts {
		merge(entry(sums, key), part)
	}
}
