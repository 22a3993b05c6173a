package story

import (
	"slices"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// campaign sums up the jobs of an array, an HTCondor cluster or a DAG. It keeps a few
// numbers of each, and only its examples whole.
type campaign struct {
	number, cluster string
	scheduler       scheduler
	members         []*member
	// These say what etl jobs needs to find the same jobs.
	isInSeveralClusters, isNumberReused bool
	waiting                             *waitingTasks

	// nodes is nil unless it is a DAG. dagman is nil if that job is not in the lake.
	nodes  *query.DAGNodes
	dagman *Job
	// lastTries has, for each node, the job that best explains its last try.
	lastTries map[string]nodeJob

	causes   query.Causes
	examples map[query.Cause]*Job
	// failedStart is an example of a job that had one.
	failedStart      *Job
	findings, doubts marks

	// Failures are counted by host and site, and evictions by site.
	hosts, sites, evictingSites query.Places
	starts                      query.Starts
	evictions                   evictions

	memory, disk, runTime, wait, cpuUse, gpuUse measure
	transfers                                   transfers
	// total holds sums in the columns of one job.
	total schemas.Job
}

type nodeJob struct {
	id    string
	try   int64
	cause query.Cause
}

// marks counts the jobs that have each finding, or each doubt.
type marks map[string]*marked

type marked struct {
	jobs         int64
	exampleJobID string
}

func (m marks) add(jobID string, names []string) {
	for _, name := range names {
		if m[name] == nil {
			m[name] = &marked{exampleJobID: jobID}
		}
		m[name].jobs++
	}
}

func newCampaign(number string, members []*member) *campaign {
	c := &campaign{
		number: number, cluster: members[0].cluster, scheduler: schedulerNamed(members[0].scheduler), members: members,
		examples: map[query.Cause]*Job{}, findings: marks{}, doubts: marks{},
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

// isNewExample reports whether [campaign.addJob] wants the job whole.
func (c *campaign) isNewExample(job *schemas.Job) bool {
	return c.examples[query.CauseOf(job)] == nil || c.failedStart == nil && job.FailedStartCount.Value() > 0
}

// addJob counts a job. whole may be nil unless it is a new example.
func (c *campaign) addJob(job *schemas.Job, whole *Job) {
	cause := query.CauseOf(job)
	c.causes.Add(job, max(1, rangeOf(job.JobID).Len()))
	if c.examples[cause] == nil {
		c.examples[cause] = whole
	}
	if c.failedStart == nil && job.FailedStartCount.Value() > 0 {
		c.failedStart = whole
	}
	c.findings.add(job.JobID, job.Findings)
	c.doubts.add(job.JobID, job.Doubts)
	if c.nodes != nil {
		c.addNodeJob(job, cause)
	}
	c.addUse(job)
	c.addToTotal(job)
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
	// A job that ran out and then completed did so with more.
	stoppedFor := func(finding string) bool {
		return job.State != schemas.Completed && slices.Contains(job.Findings, finding)
	}
	isDone := job.State == schemas.Completed
	c.memory.add(query.FloatOf(job.RequestMemoryBytes), query.FloatOf(job.PeakMemoryBytes), isDone)
	if stoppedFor(schemas.FindingOutOfMemory) {
		c.memory.addShortage(query.FloatOf(memoryGiven(job).Max(job.PeakMemoryBytes)))
	}
	c.disk.add(query.FloatOf(job.RequestDiskBytes), query.FloatOf(job.PeakDiskBytes), isDone)

	// A limit is on one attempt, and one that still runs says little.
	var ran schemas.Float
	if job.AttemptCount.Value() > 0 && (schemas.IsOver(job.State) || job.State == schemas.Held) {
		ran = job.LastWallSeconds
	}
	c.runTime.add(job.TimeLimitSeconds, ran, isDone)
	if stoppedFor(schemas.FindingOutOfTime) {
		c.runTime.addShortage(job.TimeLimitSeconds.Max(job.LastWallSeconds))
	}
	c.wait.addUse(job.WaitSeconds)
	c.cpuUse.addUse(job.CPUEfficiency)
	c.gpuUse.addUse(job.GPUEfficiency)
	c.transfers.add(job)
}

func (c *campaign) addToTotal(job *schemas.Job) {
	total := &c.total
	total.SubmitTime = total.SubmitTime.Min(job.SubmitTime)
	total.LastEventTime = total.LastEventTime.Max(job.LastEventTime)
	total.AllocNodes, total.AllocCPUs = total.AllocNodes.Max(job.AllocNodes), total.AllocCPUs.Max(job.AllocCPUs)
	total.WallSeconds = total.WallSeconds.Add(job.WallSeconds)
	total.LostWallSeconds = total.LostWallSeconds.Add(job.LostWallSeconds)
	total.CoreSeconds = total.CoreSeconds.Add(job.CoreSeconds)
	total.GPUSeconds = total.GPUSeconds.Add(job.GPUSeconds)
	total.NodeSeconds = total.NodeSeconds.Add(job.NodeSeconds)
	total.BillingSeconds = total.BillingSeconds.Add(job.BillingSeconds)
	total.EnergyJoules = total.EnergyJoules.Add(job.EnergyJoules)
	total.FailedStartCount = total.FailedStartCount.Add(job.FailedStartCount)
}

func (c *campaign) addAttempts(job *query.Job, period query.Period) {
	c.starts.Reset()
	c.starts.Add(job, period)
	c.hosts.Add(&c.starts)
	c.sites.Add(&c.starts)
	c.evictingSites.Add(&c.starts)
	for i := range job.Attempts {
		c.evictions.add(&job.Attempts[i])
	}
}
