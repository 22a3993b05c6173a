package story

import (
	"cmp"
	"fmt"
	"math"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// sizing works out what like jobs should ask for next time. One job is sized as a set of one.
// No job of the set would have been stopped by its answer, unless it needed more than it ever had.
type sizing struct {
	scheduler       scheduler
	jobs, completed int64
	// memory is for each node or slot, if the scheduler's option is.
	memory, disk, time need

	// These are the largest of any job.
	cpus, nodes, gpus     int64
	nodesPerCPU, busyCPUs float64
	cpuSeconds            float64
	// jobsWithoutCPUTime counts those that ran long enough to be measured.
	jobsWithoutCPUTime int64
}

// Schedulers sample a job's use, and often miss that of a shorter one.
const minMeasuredSeconds = 60

func (j *fullJob) sizing() *sizing {
	s := new(sizing)
	s.add(j)
	return s
}

func (s *sizing) add(job *fullJob) {
	s.scheduler = job.scheduler()
	s.jobs += job.tasks()
	if job.State == schemas.Completed {
		s.completed++
	}
	isDone := job.State == schemas.Completed && job.steps.firstFailed == ""
	s.memory.add(memoryUseOf(job, isDone))
	s.time.add(timeUseOf(job, isDone))
	disk := query.FloatOf(job.RequestDiskBytes)
	s.disk.add(use{asked: disk, had: disk, used: query.FloatOf(job.PeakDiskBytes), isDone: isDone})
	s.addCPUs(job)
}

func memoryUseOf(job *fullJob, isDone bool) use {
	perPart := func(bytes schemas.Int) schemas.Float {
		if bytes.Value() == 0 {
			return schemas.Float{} // A request of 0 means all of a node, and a use of 0 that no sample was taken.
		}
		return schemas.FloatOf(float64(bytes.Value()) / float64(job.scheduler().memoryPer.countIn(&job.Job)))
	}
	u := use{
		asked: cmp.Or(perPart(job.RequestMemoryBytes), perPart(job.AllocMemoryBytes)),
		had:   perPart(job.AllocMemoryBytes.Max(job.RequestMemoryBytes)), used: perPart(job.PeakMemoryBytes), isDone: isDone,
	}
	// A job that ran out and then completed did so with more than it first asked for.
	wasStopped := job.has(schemas.FindingOutOfMemory)
	if wasStopped && isDone && len(job.Attempts) > 0 {
		u.asked = cmp.Or(perPart(job.Attempts[0].AllocMemoryBytes), u.asked)
	}
	u.ranOut = wasStopped && !isDone || job.steps.ranOutOfMemory || job.failedAtMemoryLimit()
	isUnmeasured := !u.used.Valid() && job.ranLongEnoughToMeasure()
	u.isUnderstated = wasStopped || isUnmeasured || u.used.Valid() && job.mayHideMemory()
	return u
}

// mayHideMemory reports whether the job's peak may be far under what its limit had to allow. One
// of several nodes may hold nearly all of it, and a peak without an efficiency is one task's.
func (j *fullJob) mayHideMemory() bool {
	isOneTasks := !j.MemoryEfficiency.Valid() && j.AllocCPUs.Value() > 1 && memoryGiven(&j.Job).Value() > 0
	return j.AllocNodes.Value() > 1 || isOneTasks || j.steps.mayHideMemory()
}

// ranLongEnoughToMeasure is true also for a job that ended with no run time on record.
func (j *fullJob) ranLongEnoughToMeasure() bool {
	return !j.WallSeconds.Valid() || j.WallSeconds.Value() >= minMeasuredSeconds
}

func timeUseOf(job *fullJob, isDone bool) use {
	limit := job.TimeLimitSeconds
	u := use{asked: limit, had: limit, used: job.longestAttemptSeconds(), isDone: isDone}
	// The limit is on one attempt, but with no interruption one attempt may have to do the work of all.
	if limit.Valid() && job.WallSeconds.Valid() {
		u.used = u.used.Max(schemas.FloatOf(min(job.WallSeconds.Value(), limit.Value()/headroom)))
	}
	wasStopped := job.has(schemas.FindingOutOfTime) || job.State == schemas.Timeout
	u.ranOut = wasStopped && !isDone && !job.missedDeadline() && !job.metAnotherLimit()
	u.isUnderstated = wasStopped || !job.WallSeconds.Valid() && job.State != schemas.Cancelled
	return u
}

func (s *sizing) addCPUs(job *fullJob) {
	cpus := cmp.Or(job.AllocCPUs, job.RequestCPUs).Value()
	s.cpus = max(s.cpus, cpus)
	s.nodes = max(s.nodes, job.AllocNodes.Value())
	s.gpus = max(s.gpus, job.AllocGPUs.Max(job.RequestGPUs).Value())
	s.nodesPerCPU = max(s.nodesPerCPU, float64(job.AllocNodes.Value())/float64(max(cpus, 1)))
	switch {
	case !job.ranLongEnoughToMeasure():
		s.cpuSeconds = max(s.cpuSeconds, job.CoreSeconds.Value())
	case job.CPUEfficiency.Valid():
		s.busyCPUs = max(s.busyCPUs, job.CPUEfficiency.Value()*float64(cpus))
		s.cpuSeconds = max(s.cpuSeconds, job.CPUEfficiency.Value()*job.CoreSeconds.Value())
	default:
		s.jobsWithoutCPUTime++
	}
}

// whyNotLess gives a reason to ask for no less of anything, or "".
func (s *sizing) whyNotLess() string {
	if s.completed*5 < s.jobs {
		return "under a fifth of the jobs completed"
	}
	return ""
}

// plan is a whole request. Its parts hold only together, since fewer CPUs take more time.
type plan struct{ cpus, memory, disk, time proposal }

func (s *sizing) plan() plan {
	p := plan{
		memory: s.proposeMemory(),
		disk:   s.disk.propose(ofDisk, s.whyNotLess()),
		time:   s.time.propose(ofTime, s.whyNotLess()),
	}
	if p.cpus = s.proposeCPUs(p.memory); p.cpus.change != less {
		return p
	}
	// Memory often comes with each CPU, so "as now" would be less.
	if s.scheduler.memoryPer == perSlot {
		p.memory.amount = roundUpBytes(p.memory.amount * float64(s.cpus) / p.cpus.amount)
	}
	if p.memory.change != less {
		p.memory.change = more
	}

	// At worst, all the work was done in bursts on every CPU, and is now spread over fewer.
	slower := s.time
	slower.used = slower.used.Add(schemas.FloatOf(s.cpuSeconds * (1/p.cpus.amount - 1/float64(s.cpus))))
	slower.proven = slower.used
	if p.time = slower.propose(ofTime, ""); p.time.change != noAdvice {
		p.time.why = "fewer CPUs may take longer"
	}
	return p
}

func (s *sizing) proposeMemory() proposal {
	whyNotLess := s.whyNotLess()
	if s.time.used.Value() < minMeasuredSeconds {
		whyNotLess = cmp.Or(whyNotLess, "the jobs were too short for their peaks to be measured")
	}
	return s.memory.propose(ofMemory, whyNotLess)
}

// proposeCPUs asks for fewer only if it is known what memory and time the jobs will then need.
func (s *sizing) proposeCPUs(memory proposal) proposal {
	const minRunSeconds, aboutOne = 600, 1.05
	if s.busyCPUs == 0 || s.cpus == 0 {
		return proposal{}
	}
	busy := fmt.Sprintf("the busiest job used %.1f of %d on average", s.busyCPUs, s.cpus)
	enough := math.Ceil(s.busyCPUs * headroom)
	if s.busyCPUs <= aboutOne {
		enough = 1
	}
	whyNotLess := cmp.Or(s.whyNotLess(), s.time.whyNotLess())
	switch cpus := float64(s.cpus); {
	case s.busyCPUs > cpus*headroom:
		return proposal{math.Ceil(s.busyCPUs), more, busy}
	case enough > cpus/2 || s.gpus > 0 || s.time.used.Value() < minRunSeconds:
		return proposal{change: asNow}
	case s.nodes > 1:
		return proposal{change: asNow, why: busy + ", so check that the program runs on all its nodes"}
	case whyNotLess != "":
		return proposal{change: asNow, why: busy + ", but " + whyNotLess}
	case s.jobsWithoutCPUTime > 0:
		return proposal{change: asNow, why: busy + ", but the logs lack the CPU time of " + words.Count(s.jobsWithoutCPUTime, "job")}
	case memory.amount == 0:
		return proposal{change: asNow, why: busy + ", but the logs do not show what memory the jobs need"}
	default:
		return proposal{enough, less, busy}
	}
}

// showMemory gives an amount with the scheduler's option: "6 GiB a node with --mem".
func (s *sizing) showMemory(bytes float64) string {
	text, option := showRoundBytes(bytes), with(s.scheduler.memoryOption)
	switch {
	case s.scheduler.memoryPer == perNode && s.nodes > 1:
		// A job that asks by the CPU may have most of them on one node.
		perCPU := showRoundBytes(roundUpBytes(bytes * s.nodesPerCPU))
		return text + " a node" + option + ", or " + perCPU + " a CPU" + with(s.scheduler.memoryPerCPUOption)
	case s.scheduler.memoryPer == perSlot && s.cpus > 1:
		return text + " a slot" + option
	default:
		return text + option
	}
}

// askForMemory begins a sentence on what one job should ask for, with its CPUs as they are.
func (j *fullJob) askForMemory() string {
	s := j.sizing()
	if p := s.proposeMemory(); p.amount > 0 && !j.isExample {
		return "Ask for about " + s.showMemory(p.amount)
	}
	return "Ask for more memory" + with(s.scheduler.memoryOption)
}

func (j *fullJob) askForTime() string {
	s := j.sizing()
	if p := s.time.propose(ofTime, s.whyNotLess()); p.amount > 0 && !j.isExample {
		return "Ask for about " + ofTime.show(p.amount) + with(s.scheduler.timeOption)
	}
	return "Ask for more time" + with(s.scheduler.timeOption)
}
