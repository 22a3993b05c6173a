package report

import (
	"cmp"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// part is what a worker makes of some rows. It counts what it can, but leaves
// floats as lists for figures.addPart. Adding those in the order of the rows
// gives the same last digits however the rows were divided.
type part struct {
	counts
	cluster  string
	period   query.Period
	splitter *query.Splitter

	usages   []dayUsage
	attempts []joinedAttempt
	jobs     []jobCPU
}

type dayUsage struct {
	day  query.Day
	user string
	query.Usage
}

// joinedAttempt is an attempt that must be added to the sums of its job.
type joinedAttempt struct {
	sums       *query.AttemptSums
	used       query.Usage
	hasCPUTime bool
}

// jobCPU is a job's share in the CPU efficiency of all. A job that has sums also
// keeps its row, since its attempts may not all have been added yet.
type jobCPU struct {
	coreSeconds, efficiency schemas.Float
	sums                    *query.AttemptSums
	row                     *schemas.Job
}

func newPart(cluster string, period query.Period) *part {
	return &part{counts: newCounts(), cluster: cluster, period: period, splitter: query.NewSplitter(period)}
}

// addAttempt and addJob take the job's sums, or nil if it needs none.
func (p *part) addAttempt(attempt *schemas.Attempt, sums *query.AttemptSums) {
	span := query.SpanOf(attempt, sums)
	for day, used := range p.splitter.Split(span) {
		p.usages = append(p.usages, dayUsage{day, attempt.UserName, used})
	}
	if sums != nil {
		p.attempts = append(p.attempts, joinedAttempt{sums, span.Usage, attempt.CPUSeconds.Valid()})
	}
	if p.period.Holds(attempt.EndTime) {
		for host, outcome := range query.HostOutcomes(attempt) {
			entry(p.hosts, named{p.cluster, host}).addAttempt(outcome, attempt.UserName)
		}
	}
}

func (p *part) addJob(job *schemas.Job, sums *query.AttemptSums) {
	p.countJob(p.cluster, job)
	if p.period.Holds(query.FailedStartTime(job)) {
		p.failedStartsOnUnknownHosts += job.FailedStartCount.Value() - int64(len(job.FailedStartHosts))
		for _, host := range job.FailedStartHosts {
			entry(p.hosts, named{p.cluster, host}).addFailedStart(job.UserName)
		}
	}
	if job.WaitSeconds.Valid() && p.period.Holds(job.StartTime) {
		waits := entry(p.waits, named{p.cluster, job.Queue})
		*waits = append(*waits, job.WaitSeconds.Value())
	}
	if sums != nil {
		p.jobs = append(p.jobs, jobCPU{job.CoreSeconds, job.CPUEfficiency, sums, new(*job)})
		return
	}
	p.rankIdleCores(p.cluster, job, job.CoreSeconds)
	if job.CPUEfficiency.Valid() {
		p.jobs = append(p.jobs, jobCPU{coreSeconds: job.CoreSeconds, efficiency: job.CPUEfficiency})
	}
}

func (f *figures) addPart(p *part) {
	f.merge(&p.counts)
	for _, used := range p.usages {
		f.addUsage(used.day, named{p.cluster, used.user}, used.Usage)
	}
	for _, attempt := range p.attempts {
		attempt.sums.Add(attempt.used, attempt.hasCPUTime)
	}
	for _, job := range p.jobs {
		if job.sums != nil {
			job.coreSeconds = cmp.Or(job.sums.MeasuredCoreSeconds, job.coreSeconds)
			f.rankIdleCores(p.cluster, job.row, job.coreSeconds)
			f.addMissingAttempts(p, job.row, job.sums)
		}
		if job.efficiency.Valid() {
			f.coreSecondsMeasured += job.coreSeconds.Value()
			f.coreSecondsUsed += job.coreSeconds.Value() * job.efficiency.Value()
		}
	}
}

func (f *figures) addMissingAttempts(p *part, job *schemas.Job, sums *query.AttemptSums) {
	if missing, ok := sums.Missing(job); ok {
		for day, used := range p.splitter.Split(missing) {
			f.addUsage(day, named{p.cluster, job.UserName}, used)
		}
	}
}
