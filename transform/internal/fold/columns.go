package fold

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
)

// Describe overwrites the job's owner, names and requests with those that e states.
func Describe(job *schemas.Job, e *schemas.Event) {
	Update(&job.JobName, e.JobName)
	Update(&job.DAGNode, e.DAGNode)
	Update(&job.DAGID, e.DAGID)
	UpdateOwner(&job.UserName, e.UserName)
	UpdateOwner(&job.GroupName, e.GroupName)
	Update(&job.Account, e.Account)
	Update(&job.Queue, e.Queue)
	Update(&job.QOS, e.QOS)
	Update(&job.Reservation, e.Reservation)
	Update(&job.WCKey, e.WCKey)
	Update(&job.SubmitHost, e.SubmitHost)
	Update(&job.WorkDir, e.WorkDir)
	Update(&job.Command, e.Command)
	Update(&job.StderrPath, e.StderrPath)
	Update(&job.Priority, e.Priority)
	Update(&job.Constraints, e.Constraints)
	Update(&job.RequestCPUs, e.RequestCPUs)
	Update(&job.RequestGPUs, e.RequestGPUs)
	Update(&job.RequestNodes, e.RequestNodes)
	Update(&job.RequestMemoryBytes, e.RequestMemoryBytes)
	Update(&job.RequestDiskBytes, e.RequestDiskBytes)
	Update(&job.TimeLimitSeconds, e.TimeLimitSeconds)
}

// Allocation is what a job or an attempt was given.
type Allocation struct {
	CPUs, GPUs, Nodes, MemoryBytes schemas.Int
	GPUType                        string
	Billing                        schemas.Float
}

// AllocationIn returns the allocation that e states.
func AllocationIn(e *schemas.Event) Allocation {
	return Allocation{e.AllocCPUs, e.AllocGPUs, e.AllocNodes, e.AllocMemoryBytes, e.GPUType, e.Billing}
}

func allocationOf(a *schemas.Attempt) Allocation {
	return Allocation{a.AllocCPUs, a.AllocGPUs, a.AllocNodes, a.AllocMemoryBytes, a.GPUType, a.Billing}
}

// Update overwrites the values that newer states.
func (a *Allocation) Update(newer Allocation) {
	Update(&a.CPUs, newer.CPUs)
	Update(&a.GPUs, newer.GPUs)
	Update(&a.Nodes, newer.Nodes)
	Update(&a.MemoryBytes, newer.MemoryBytes)
	Update(&a.GPUType, newer.GPUType)
	Update(&a.Billing, newer.Billing)
	if newer.GPUs == schemas.IntOf(0) {
		a.GPUType = ""
	}
}

// FillAttempt gives the attempt those values that it lacks.
func (a Allocation) FillAttempt(attempt *schemas.Attempt) {
	a.Update(allocationOf(attempt))
	attempt.AllocCPUs = a.CPUs
	attempt.AllocGPUs = a.GPUs
	attempt.AllocNodes = a.Nodes
	attempt.AllocMemoryBytes = a.MemoryBytes
	attempt.GPUType = a.GPUType
	attempt.Billing = a.Billing
}

func (a Allocation) setJob(job *schemas.Job) {
	job.AllocCPUs = a.CPUs
	job.AllocGPUs = a.GPUs
	job.AllocNodes = a.Nodes
	job.AllocMemoryBytes = a.MemoryBytes
	job.GPUType = a.GPUType
	job.Billing = a.Billing
}

// SetState puts the job into a state that it entered at the given time.
func SetState(job *schemas.Job, state, reason string, at schemas.Time) {
	job.State, job.Reason = state, reason
	job.EndTime = schemas.Time{}
	job.ExitCode = schemas.Int{}
	job.ExitSignal = schemas.Int{}
	if !IsWaiting(state) && !IsExecuting(state) {
		job.EndTime = at
	}
}

// ExitOf returns the exit status or the signal that e states, never both.
func ExitOf(e *schemas.Event) (code, signal schemas.Int) {
	if e.ExitCode.Valid() && (Exited(e.State) || e.EventType == schemas.TypeRequeue) {
		return e.ExitCode, schemas.Int{}
	}
	return schemas.Int{}, e.ExitSignal
}

// OutcomeOf returns the outcome of an attempt that ended in the given state.
func OutcomeOf(state string) string {
	switch {
	case schemas.IsOver(state):
		return state
	case IsWaiting(state):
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
	attempt.WCKey = cmp.Or(attempt.WCKey, job.WCKey)
}

// Holds adds up the times that a job was held.
type Holds struct {
	Since   schemas.Time // when the current hold began
	Count   int64
	seconds float64
	// unmeasured is set by the release of a hold whose beginning is not on record.
	unmeasured bool
}

// Hold begins a hold, unless one lasts.
func (h *Holds) Hold(at schemas.Time) {
	h.Count++
	Fill(&h.Since, at)
}

// Release ends a hold. Schedulers do not log the hold of a job that is
// submitted on hold, so a first release with no hold counts from submitted.
func (h *Holds) Release(at, submitted schemas.Time) {
	if h.Count == 0 {
		h.Hold(submitted)
		h.unmeasured = !submitted.Valid()
	}
	h.Stop(at)
}

// Stop ends the hold that lasts, if there is one.
func (h *Holds) Stop(at schemas.Time) {
	h.seconds += Span(h.Since, at).Value()
	h.Since = schemas.Time{}
}

// SetJob counts a hold that still lasts up to the job's end or last event.
func (h *Holds) SetJob(job *schemas.Job) {
	h.Stop(cmp.Or(job.EndTime, job.LastEventTime))
	job.HoldCount = job.HoldCount.Max(schemas.IntOf(h.Count))
	if !h.unmeasured {
		job.HeldSeconds = schemas.FloatOf(h.seconds)
	}
}
