package report

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

var jobColumns = slices.Concat(query.CauseColumns, strings.Fields(`job_key job_name user_name queue doubts attempt_count
	wait_seconds wall_seconds lost_wall_seconds core_seconds gpu_seconds time_limit_seconds hold_count held_seconds
	request_cpus alloc_cpus request_memory_bytes alloc_memory_bytes peak_memory_bytes failed_start_count failed_start_hosts
	cpu_efficiency memory_efficiency gpu_efficiency peak_gpu_utilization`))

// jobFigures is what the rows of jobs tell. Each worker keeps its own, and they come
// out the same however the rows are divided.
type jobFigures struct {
	jobCount, openJobs, jobsMissingAttempts, jobsWithoutCoreHours int64

	states map[string]int64
	causes query.Causes
	holds  map[schemas.Int]*holds
	// waits holds seconds. Exact percentiles need every one.
	waits map[named]*[len(jobSizes)][]float64

	cpuUse, memoryUse, gpuUse, peakGPUUse efficiency
	// restarted holds, by cluster and key, the jobs whose CPU time may be known for only some attempts.
	restarted map[named]*restartedJob

	idleCores, unusedMemory, loops, outOfTime ranking

	hosts                      map[named]*hostRecord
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

type restartedJob struct {
	cpuEfficiency, coreSeconds schemas.Float
	// measuredCoreSeconds is that of the attempts whose CPU time is known.
	measuredCoreSeconds query.Total
	// packed is set if the job may be listed as idle.
	packed schemas.Row
}

func newJobFigures() jobFigures {
	return jobFigures{
		states: map[string]int64{}, holds: map[schemas.Int]*holds{}, waits: map[named]*[len(jobSizes)][]float64{},
		restarted: map[named]*restartedJob{}, hosts: map[named]*hostRecord{}, doubts: map[named]*ranking{},
	}
}

func (f *figures) readJobs(ctx context.Context) error {
	return query.JobScan[*jobFigures]{
		Columns: jobColumns, Collect: f.merge,
		Read: func(rows iter.Seq[*query.Row[schemas.Job]]) *jobFigures {
			part := newJobFigures()
			for row := range rows {
				part.addJob(row.Cluster, row.Stored, f.Period)
			}
			return &part
		},
	}.Run(ctx, f.Question)
}

func (f *jobFigures) addJob(cluster string, job *schemas.Job, period query.Period) {
	f.addState(job)
	f.addEfficiencies(cluster, job)
	f.addFindings(cluster, job)
	if job.WaitSeconds.Valid() && period.Holds(job.StartTime) {
		waits := &entry(f.waits, named{cluster, job.Queue})[sizeOf(job)]
		*waits = append(*waits, job.WaitSeconds.Value())
	}
	if period.Holds(query.FailedStartTime(job)) {
		f.failedStartsOnUnknownHosts += job.FailedStartCount.Value() - int64(len(job.FailedStartHosts))
		for _, host := range job.FailedStartHosts {
			entry(f.hosts, named{cluster, host}).addFailedStart(job.UserName)
		}
	}
	if len(job.Doubts) > 0 {
		f.jobsInDoubt++
	}
	for _, doubt := range job.Doubts {
		entry(f.doubts, named{name: doubt}).offer(cluster, job, job.CoreSeconds.Value())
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
	sum.jobs, sum.times = sum.jobs+held.jobs, sum.times+held.times
	sum.seconds.Merge(held.seconds)
	f.holds[code] = sum
}

func (f *jobFigures) addEfficiencies(cluster string, job *schemas.Job) {
	f.memoryUse.add(job.MemoryEfficiency, job.WallSeconds)
	f.gpuUse.add(job.GPUEfficiency, job.GPUSeconds)
	f.peakGPUUse.add(job.PeakGPUUtilization, job.GPUSeconds)
	isIdle := slices.Contains(job.Findings, schemas.FindingLowCPUUse)
	switch {
	case !job.CPUEfficiency.Valid():
	case job.AttemptCount.Value() > 1:
		restarted := entry(f.restarted, named{cluster, job.JobKey})
		restarted.cpuEfficiency, restarted.coreSeconds = job.CPUEfficiency, job.CoreSeconds
		if isIdle {
			restarted.packed = schemas.Row(schemas.Jobs.Pack(nil, job))
		}
	default:
		f.cpuUse.add(job.CPUEfficiency, job.CoreSeconds)
		if isIdle {
			f.idleCores.offer(cluster, job, job.CoreSeconds.Value()*(1-job.CPUEfficiency.Value()))
		}
	}
}

// addRestarted counts the CPU use of those jobs, once their attempts have been read.
func (f *jobFigures) addRestarted() {
	for key, restarted := range f.restarted {
		coreSeconds := cmp.Or(restarted.measuredCoreSeconds.Value(), restarted.coreSeconds)
		f.cpuUse.add(restarted.cpuEfficiency, coreSeconds)
		if restarted.packed != "" {
			var job schemas.Job
			schemas.Jobs.Unpack(restarted.packed, &job)
			f.idleCores.offer(key.cluster, &job, coreSeconds.Value()*(1-job.CPUEfficiency.Value()))
		}
	}
	f.restarted = nil
}

func (f *jobFigures) addFindings(cluster string, job *schemas.Job) {
	const gibibyte = 1 << 30
	for _, finding := range job.Findings {
		switch finding {
		case schemas.FindingAttemptsMissing:
			f.jobsMissingAttempts++
		case schemas.FindingMemoryOverrequest:
			unusedGiB := float64(memoryGiven(job).Value()-job.PeakMemoryBytes.Value()) / gibibyte
			f.unusedMemory.offer(cluster, job, unusedGiB*job.WallSeconds.Value())
		case schemas.FindingRestartLoop:
			f.loops.offer(cluster, job, job.LostWallSeconds.Value())
		case schemas.FindingOutOfTime:
			f.outOfTime.offer(cluster, job, job.CoreSeconds.Value())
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
	maps.Copy(f.restarted, part.restarted)
	f.idleCores.merge(part.idleCores)
	f.unusedMemory.merge(part.unusedMemory)
	f.loops.merge(part.loops)
	f.outOfTime.merge(part.outOfTime)
	for host, record := range part.hosts {
		entry(f.hosts, host).merge(record)
	}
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
