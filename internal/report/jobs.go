package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

var jobColumns = slices.Concat(query.CauseColumns, query.StartColumns, strings.Fields(`job_key job_name user_name queue doubts attempt_count
	wait_seconds wall_seconds lost_wall_seconds core_seconds gpu_seconds time_limit_seconds hold_count held_seconds
	request_cpus alloc_cpus request_memory_bytes alloc_memory_bytes peak_memory_bytes failed_start_count
	cpu_efficiency memory_efficiency gpu_efficiency peak_gpu_utilization`))

var attemptColumns = slices.Concat(query.StartAttemptColumns, []string{"cpu_seconds", "energy_joules"})

// jobFigures is what jobs and their attempts tell, apart from their usage. Each part of a scan
// keeps its own, and they come out the same however the jobs are divided.
type jobFigures struct {
	jobCount, openJobs, jobsMissingAttempts, jobsWithoutCoreHours int64

	states map[string]int64
	causes query.Causes
	holds  map[schemas.Int]*holds
	// waits holds seconds. Exact percentiles need every one.
	waits map[named]*[sizeClasses][]float64

	cpuUse, memoryUse, gpuUse, peakGPUUse efficiency
	energyJoules                          query.Total

	idleCores, unusedMemory, loops, outOfTime ranking

	// A part gathers starts, and the whole compares them in hosts.
	starts                     query.Starts
	hosts                      query.Places
	failedStartsOnUnknownHosts int64

	jobsInDoubt int64
	// doubts ranks the jobs that have each doubt by their core hours.
	doubts map[named]*ranking
}

// holds is the jobs whose last hold had one code.
type holds struct {
	jobs, times int64
	seconds     query.Total
}

func newJobFigures() *jobFigures {
	return &jobFigures{
		states: map[string]int64{}, holds: map[schemas.Int]*holds{}, waits: map[named]*[sizeClasses][]float64{},
		doubts: map[named]*ranking{},
	}
}

func (f *jobFigures) add(job *query.Job, period query.Period) {
	f.addState(&job.Job)
	f.addEfficiencies(job)
	f.addFindings(job)
	f.addHosts(job, period)
	f.addEnergy(job, period)
	if job.WaitSeconds.Valid() && period.Holds(job.StartTime) {
		waits := &entry(f.waits, named{job.Cluster, job.Queue})[query.SizeOf(&job.Job)]
		*waits = append(*waits, job.WaitSeconds.Value())
	}
	if len(job.Doubts) > 0 {
		f.jobsInDoubt++
	}
	for _, doubt := range job.Doubts {
		entry(f.doubts, named{name: doubt}).offer(job.Cluster, &job.Job, job.CoreSeconds.Value())
	}
}

func (f *jobFigures) addState(job *schemas.Job) {
	f.jobCount++
	f.states[job.State]++
	if !schemas.IsOver(job.State) {
		f.openJobs++
	}
	if !job.CoreSeconds.Valid() && job.WallSeconds != schemas.FloatOf(0) {
		f.jobsWithoutCoreHours++
	}
	if query.CauseOf(job).WentWrong() {
		f.causes.Add(job, 1)
	}
	if job.HoldCount.Value() > 0 {
		held := holds{jobs: 1, times: job.HoldCount.Value()}
		held.seconds.Add(job.HeldSeconds)
		f.addHolds(job.HoldCode, &held)
	}
}

func (f *jobFigures) addHolds(code schemas.Int, held *holds) {
	sum := cmp.Or(f.holds[code], new(holds))
	sum.jobs += held.jobs
	sum.times += held.times
	sum.seconds.Merge(held.seconds)
	f.holds[code] = sum
}

func (f *jobFigures) addEfficiencies(job *query.Job) {
	f.memoryUse.add(job.MemoryEfficiency, job.WallSeconds)
	f.gpuUse.add(job.GPUEfficiency, job.GPUSeconds)
	f.peakGPUUse.add(job.PeakGPUUtilization, job.GPUSeconds)
	if !job.CPUEfficiency.Valid() {
		return
	}
	coreSeconds := measuredCoreSeconds(job)
	f.cpuUse.add(job.CPUEfficiency, coreSeconds)
	if slices.Contains(job.Findings, schemas.FindingLowCPUUse) {
		f.idleCores.offer(job.Cluster, &job.Job, coreSeconds.Value()*(1-job.CPUEfficiency.Value()))
	}
}

// measuredCoreSeconds leaves out the attempts whose CPU time is unknown, since they may not have been idle.
func measuredCoreSeconds(job *query.Job) (measured schemas.Float) {
	if len(job.Attempts) < 2 {
		return job.CoreSeconds
	}
	for i := range job.Attempts {
		if attempt := &job.Attempts[i]; attempt.CPUSeconds.Valid() {
			measured = measured.Add(attempt.CoreSeconds)
		}
	}
	return cmp.Or(measured, job.CoreSeconds)
}

func (f *jobFigures) addEnergy(job *query.Job, period query.Period) {
	for i := range job.Attempts {
		attempt := &job.Attempts[i]
		if inPeriod := period.ShareOf(attempt.StartTime, attempt.EndTime); inPeriod > 0 {
			f.energyJoules.Add(query.Scaled(attempt.EnergyJoules, inPeriod))
		}
	}
}

func (f *jobFigures) addFindings(job *query.Job) {
	const gibibyte = 1 << 30
	for _, finding := range job.Findings {
		switch finding {
		case schemas.FindingAttemptsMissing:
			f.jobsMissingAttempts++
		case schemas.FindingMemoryOverrequest:
			unusedGiB := float64(memoryGiven(&job.Job).Value()-job.PeakMemoryBytes.Value()) / gibibyte
			f.unusedMemory.offer(job.Cluster, &job.Job, unusedGiB*job.WallSeconds.Value())
		case schemas.FindingRestartLoop:
			f.loops.offer(job.Cluster, &job.Job, job.LostWallSeconds.Value())
		case schemas.FindingOutOfTime:
			f.outOfTime.offer(job.Cluster, &job.Job, job.CoreSeconds.Value())
		}
	}
}

func (f *jobFigures) merge(part *jobFigures) {
	f.jobCount += part.jobCount
	f.openJobs += part.openJobs
	f.jobsMissingAttempts += part.jobsMissingAttempts
	f.jobsWithoutCoreHours += part.jobsWithoutCoreHours
	f.failedStartsOnUnknownHosts += part.failedStartsOnUnknownHosts
	f.jobsInDoubt += part.jobsInDoubt
	for state, jobs := range part.states {
		f.states[strings.Clone(state)] += jobs
	}
	f.causes.Merge(&part.causes)
	for code, held := range part.holds {
		f.addHolds(code, held)
	}
	for queue, bySize := range part.waits {
		waits := entry(f.waits, queue)
		for size := range waits {
			waits[size] = append(waits[size], bySize[size]...)
		}
	}
	f.cpuUse.merge(&part.cpuUse)
	f.memoryUse.merge(&part.memoryUse)
	f.gpuUse.merge(&part.gpuUse)
	f.peakGPUUse.merge(&part.peakGPUUse)
	f.energyJoules.Merge(part.energyJoules)
	f.idleCores.merge(part.idleCores)
	f.unusedMemory.merge(part.unusedMemory)
	f.loops.merge(part.loops)
	f.outOfTime.merge(part.outOfTime)
	f.hosts.Add(&part.starts)
	for doubt, jobs := range part.doubts {
		entry(f.doubts, doubt).merge(*jobs)
	}
}

func memoryGiven(job *schemas.Job) schemas.Int {
	if job.AllocMemoryBytes.Value() > 0 {
		return job.AllocMemoryBytes
	}
	return job.RequestMemoryBytes
}
