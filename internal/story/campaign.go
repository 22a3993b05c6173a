package story

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// campaign sums up many jobs: an array, a DAG, or a set that filters chose. It keeps a few
// numbers of each, and only its examples whole.
type campaign struct {
	// number is that of the array or DAG, and members are its jobs. A set has neither.
	number  string
	members []*member
	// isNumberReused says that etl jobs needs a period to find the same jobs.
	isNumberReused bool
	waiting        *waitingTasks
	// hasPeriod says that the jobs were chosen by a period, which some may outlast.
	hasPeriod bool

	// nodes is nil unless it is a DAG. dagman is nil if that job is not in the lake.
	nodes  *query.DAGNodes
	dagman *fullJob
	// lastTries has, for each node, the job that best explains its last try.
	lastTries map[string]nodeJob

	// These are what all jobs have in common, or else several.
	cluster, schedulerName, user string

	causes   query.Causes
	examples map[query.Cause]*fullJob
	failures failures
	// failureSigns divides the jobs of each plain failure by what else they show.
	failureSigns map[query.Cause]marks
	// findings also counts the jobs that failed to start, those that completed with a failed step, and ranges of tasks.
	findings, doubts marks
	isYearGuessed    bool

	hosts, sites, evictingSites query.Places
	evictions                   evictions

	kinds                                       kinds
	sizing                                      sizing
	memory, disk, runTime, wait, cpuUse, gpuUse spread
	transfers                                   transfers
	longestAttemptSeconds                       schemas.Float
	// total holds sums in the columns of one job.
	total schemas.Job

	// These are reused for each job.
	row    query.Job
	starts query.Starts
}

// several is no name that a log can give.
const several = "\x00"

type nodeJob struct {
	id    string
	try   int64
	cause query.Cause
}

// marks counts the jobs that have each finding, or each doubt.
type marks map[string]*marked

type marked struct {
	jobs    int64
	example *fullJob
}

// String is like "3 jobs, such as 7.0" or "1 job, 7.0".
func (m *marked) String() string {
	if m.jobs == 1 {
		return "1 job, " + m.example.JobID
	}
	return words.Count(m.jobs, "job") + ", such as " + m.example.JobID
}

const markFailedStart, markFailedStep, markRange = "failed_start", "failed_step", "range"

func (m marks) add(job *fullJob, names ...string) {
	for _, name := range names {
		if m[name] == nil {
			m[strings.Clone(name)] = &marked{example: job.asExample()}
		}
		m[name].jobs++
	}
}

// spread is each job's use of one resource, for exact percentiles.
type spread struct {
	used []float64
	// need has the range of their requests, and the largest use.
	need need
}

func (s *spread) add(asked, used schemas.Float) {
	s.need.add(use{asked: asked, used: used})
	if used.Valid() {
		s.used = append(s.used, used.Value())
	}
}

func newCampaign(number string, members []*member) *campaign {
	c := &campaign{
		number: number, members: members,
		examples: map[query.Cause]*fullJob{}, failures: failures{}, failureSigns: map[query.Cause]marks{},
		findings: marks{}, doubts: marks{},
		sites: query.Places{Of: query.SiteFailures}, evictingSites: query.Places{Of: query.SiteEvictions},
	}
	for _, m := range members {
		m.campaign = c
	}
	return c
}

func newDAG(number string, members []*member) *campaign {
	c := newCampaign(number, members)
	c.nodes, c.lastTries = &query.DAGNodes{}, map[string]nodeJob{}
	return c
}

// scheduler has neutral words if the jobs ran under several.
func (c *campaign) scheduler() scheduler { return schedulerNamed(c.schedulerName) }

func (c *campaign) add(job *fullJob) {
	keepCommon(&c.cluster, job.Cluster)
	keepCommon(&c.schedulerName, job.Scheduler)
	keepCommon(&c.user, job.UserName)
	c.isYearGuessed = c.isYearGuessed || job.isYearGuessed()
	c.addEnding(job)
	c.addStarts(job)
	c.kinds.add(job)
	c.sizing.add(job)
	c.addUse(&job.Job)
	c.longestAttemptSeconds = c.longestAttemptSeconds.Max(job.longestAttemptSeconds())
	c.addToTotal(&job.Job)
}

// keepCommon passes over a name that is unknown.
func keepCommon(common *string, name string) {
	switch {
	case name == "" || name == *common:
	case *common == "":
		*common = strings.Clone(name)
	default:
		*common = several
	}
}

func (c *campaign) addEnding(job *fullJob) {
	cause := query.CauseOf(&job.Job)
	c.causes.Add(&job.Job, job.tasks())
	if c.examples[cause] == nil {
		example := job.asExample()
		ownCause := query.CauseOf(&example.Job)
		c.examples[ownCause], c.failureSigns[ownCause] = example, marks{}
	}
	if job.State == schemas.Failed && cause.Limit == "" {
		c.failureSigns[cause].add(job, job.failureSign())
	}
	if job.tasks() > 1 {
		c.findings.add(job, markRange)
	}
	if cause.WentWrong() {
		c.failures.add(job, cause)
	}
	c.findings.add(job, job.Findings...)
	c.doubts.add(job, job.Doubts...)
	if job.FailedStartCount.Value() > 0 {
		c.findings.add(job, markFailedStart)
	}
	if job.State == schemas.Completed && job.steps.firstFailed != "" {
		c.findings.add(job, markFailedStep)
	}
	if c.nodes != nil {
		c.addNodeJob(&job.Job, cause)
	}
}

// tasks is 1, unless the row is a range of tasks that ended as a whole.
func (j *fullJob) tasks() int64 { return max(1, rangeOf(j.JobID).Len()) }

func (j *fullJob) longestAttemptSeconds() schemas.Float {
	longest := j.LastWallSeconds
	for i := range j.Attempts {
		longest = longest.Max(j.Attempts[i].WallSeconds)
	}
	return longest
}

func (c *campaign) addStarts(job *fullJob) {
	c.row.Job, c.row.Attempts = job.Job, job.Attempts
	c.row.Cluster = job.Cluster
	c.starts.Reset()
	c.starts.Add(&c.row, always)
	c.hosts.Add(&c.starts)
	c.sites.Add(&c.starts)
	c.evictingSites.Add(&c.starts)
	for i := range job.Attempts {
		c.evictions.add(&job.Attempts[i])
	}
}

func (c *campaign) addNodeJob(job *schemas.Job, cause query.Cause) {
	// Some of a DAG's jobs may have ads, and so a dag_id, and others none.
	ofThisDAG := *job
	ofThisDAG.DAGID = ""
	c.nodes.Add(c.cluster, &ofThisDAG)

	// When one job of a try fails, DAGMan removes the others.
	rank := func(state string) int { return slices.Index([]string{schemas.Cancelled, schemas.Failed}, state) }
	last, isKnown := c.lastTries[job.DAGNode]
	try := job.JobNumber.Value()
	if !isKnown || try > last.try || try == last.try && rank(job.State) > rank(last.cause.State) {
		c.lastTries[job.DAGNode] = nodeJob{job.JobID, try, cause}
	}
}

func (c *campaign) addUse(job *schemas.Job) {
	var notAsked, ran schemas.Float
	// A limit is on one attempt, and one that still runs says little.
	if job.AttemptCount.Value() > 0 && (schemas.IsOver(job.State) || job.State == schemas.Held) {
		ran = job.LastWallSeconds
	}
	c.memory.add(query.FloatOf(job.RequestMemoryBytes), query.FloatOf(job.PeakMemoryBytes))
	c.disk.add(query.FloatOf(job.RequestDiskBytes), query.FloatOf(job.PeakDiskBytes))
	c.runTime.add(job.TimeLimitSeconds, ran)
	c.wait.add(notAsked, job.WaitSeconds)
	c.cpuUse.add(notAsked, job.CPUEfficiency)
	c.gpuUse.add(notAsked, job.GPUEfficiency)
	c.transfers.add(job)
}

func (c *campaign) addToTotal(job *schemas.Job) {
	total := &c.total
	total.SubmitTime = total.SubmitTime.Min(job.SubmitTime)
	total.StartTime = total.StartTime.Min(job.StartTime)
	total.LastEventTime = total.LastEventTime.Max(job.LastEventTime)
	total.WallSeconds = total.WallSeconds.Add(job.WallSeconds)
	total.LostWallSeconds = total.LostWallSeconds.Add(job.LostWallSeconds)
	total.CoreSeconds = total.CoreSeconds.Add(job.CoreSeconds)
	total.GPUSeconds = total.GPUSeconds.Add(job.GPUSeconds)
	total.NodeSeconds = total.NodeSeconds.Add(job.NodeSeconds)
	total.BillingSeconds = total.BillingSeconds.Add(job.BillingSeconds)
	total.EnergyJoules = total.EnergyJoules.Add(job.EnergyJoules)
	total.FailedStartCount = total.FailedStartCount.Add(job.FailedStartCount)
}
