package transform

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
)

// describe overwrites the job's owner, names and requests with those that e states.
func describe(job *schemas.Job, e *schemas.Event) {
	update(&job.JobName, e.JobName)
	update(&job.DAGNode, e.DAGNode)
	update(&job.UserName, e.UserName)
	update(&job.GroupName, e.GroupName)
	update(&job.Account, e.Account)
	update(&job.Queue, e.Queue)
	update(&job.QOS, e.QOS)
	update(&job.SubmitHost, e.SubmitHost)
	update(&job.WorkDir, e.WorkDir)
	update(&job.Command, e.Command)
	update(&job.RequestCPUs, e.RequestCPUs)
	update(&job.RequestGPUs, e.RequestGPUs)
	update(&job.RequestNodes, e.RequestNodes)
	update(&job.RequestMemoryBytes, e.RequestMemoryBytes)
	update(&job.TimeLimitSeconds, e.TimeLimitSeconds)
}

// allocation is what a job or an attempt was given.
type allocation struct {
	cpus, gpus, nodes, memoryBytes schemas.Int
	gpuType                        string
	billing                        schemas.Float
}

func allocationIn(e *schemas.Event) allocation {
	return allocation{e.AllocCPUs, e.AllocGPUs, e.AllocNodes, e.AllocMemoryBytes, e.GPUType, e.Billing}
}

func allocationOf(a *schemas.Attempt) allocation {
	return allocation{a.AllocCPUs, a.AllocGPUs, a.AllocNodes, a.AllocMemoryBytes, a.GPUType, a.Billing}
}

// update overwrites the values that newer states.
func (a *allocation) update(newer allocation) {
	update(&a.cpus, newer.cpus)
	update(&a.gpus, newer.gpus)
	update(&a.nodes, newer.nodes)
	update(&a.memoryBytes, newer.memoryBytes)
	update(&a.gpuType, newer.gpuType)
	update(&a.billing, newer.billing)
	if newer.gpus == schemas.IntOf(0) {
		a.gpuType = ""
	}
}

// fillAttempt gives the attempt those values that it lacks.
func (a allocation) fillAttempt(attempt *schemas.Attempt) {
	a.update(allocationOf(attempt))
	attempt.AllocCPUs, attempt.AllocGPUs, attempt.AllocNodes = a.cpus, a.gpus, a.nodes
	attempt.AllocMemoryBytes, attempt.GPUType, attempt.Billing = a.memoryBytes, a.gpuType, a.billing
}

func (a allocation) setJob(job *schemas.Job) {
	job.AllocCPUs, job.AllocGPUs, job.AllocNodes = a.cpus, a.gpus, a.nodes
	job.AllocMemoryBytes, job.GPUType, job.Billing = a.memoryBytes, a.gpuType, a.billing
}

// setState puts the job into a state that it entered at the given time.
func setState(job *schemas.Job, state, reason string, at schemas.Time) {
	job.State, job.Reason = state, reason
	job.EndTime, job.ExitCode, job.ExitSignal = schemas.Time{}, schemas.Int{}, schemas.Int{}
	if !isWaiting(state) && !isExecuting(state) {
		job.EndTime = at
	}
}

// exitOf returns the exit status or the signal that e states, never both.
func exitOf(e *schemas.Event) (code, signal schemas.Int) {
	if e.ExitCode.Valid() && (exited(e.State) || e.EventType == schemas.TypeRequeue) {
		return e.ExitCode, schemas.Int{}
	}
	return schemas.Int{}, e.ExitSignal
}

// outcomeOf returns the outcome of an attempt that ended in the given state.
func outcomeOf(state string) string {
	switch {
	case schemas.IsOver(state):
		return state
	case isWaiting(state):
		return schemas.Requeued
	default:
		return ""
	}
}

// labelAttempt copies into an attempt what it shares with its job.
func labelAttempt(attempt *schemas.Attempt, number int, job *schemas.Job) {
	attempt.JobKey, attempt.Scheduler = job.JobKey, job.Scheduler
	attempt.JobID, attempt.JobNumber = job.JobID, job.JobNumber
	attempt.Attempt = schemas.IntOf(int64(number))
	attempt.UserName, attempt.GroupName = job.UserName, job.GroupName
	attempt.Account = cmp.Or(attempt.Account, job.Account)
	attempt.Queue = cmp.Or(attempt.Queue, job.Queue)
	attempt.QOS = cmp.Or(attempt.QOS, job.QOS)
}

// holds adds up the times that a job was held.
type holds struct {
	since   schemas.Time // when the current hold began
	count   int64
	seconds float64
	// unmeasured is set by the release of a hold whose beginning is not on record.
	unmeasured bool
}

func (h *holds) hold(at schemas.Time) {
	h.count++
	fill(&h.since, at)
}

// release ends a hold. Neither scheduler logs the hold of a job that is
// submitted on hold, so a first release with no hold counts from submitted.
func (h *holds) release(at, submitted schemas.Time) {
	if h.count == 0 {
		h.hold(submitted)
		h.unmeasured = !submitted.Valid()
	}
	h.stop(at)
}

func (h *holds) stop(at schemas.Time) {
	h.seconds += span(h.since, at).Value()
	h.since = schemas.Time{}
}

// setJob counts a hold that still lasts up to the job's end or last event.
func (h *holds) setJob(job *schemas.Job) {
	h.stop(cmp.Or(job.EndTime, job.LastEventTime))
	job.HoldCount = job.HoldCount.Max(schemas.IntOf(h.count))
	if !h.unmeasured {
		job.HeldSeconds = schemas.FloatOf(h.seconds)
	}
}
