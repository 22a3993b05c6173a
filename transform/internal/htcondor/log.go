package htcondor

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// replay follows one job through its event log.
type replay struct {
	out *fold.Output
	job *schemas.Job

	previousCode string
	lastEvent    schemas.Time
	stateSince   schemas.Time
	over         bool
	ran          bool // something shows that the job ran, even if no 001 does

	// Of the latest attempt:
	open           bool
	suspendedSince schemas.Time
	sentOutput     bool
	nodes          []*schemas.Event // 014s, which may come before their 001

	holds           fold.Holds
	heldForMemory   bool
	given           fold.Allocation
	totalCPUSeconds schemas.Float
}

func (r *replay) applyAll(log []*schemas.Event, out *fold.Output) {
	*r = replay{out: out, job: &out.Job, nodes: r.nodes[:0]}
	for len(log) > 0 {
		var second []*schemas.Event
		second, log = fold.CutSeries(log, sameSecond)
		if len(second) > 1 {
			r.orderSecond(second)
		}
		for _, e := range second {
			r.apply(e)
			r.previousCode, r.lastEvent = e.EventCode, e.EventTime
		}
	}
}

// finish counts what still lasts up to the job's last event.
func (r *replay) finish() {
	if r.open {
		r.resume(r.job.LastEventTime)
		r.placeOnNodes(len(r.nodes))
	}
	r.creditOutput()
	if r.lastEvent.Valid() {
		r.holds.SetJob(r.job)
	}
}

func (r *replay) apply(e *schemas.Event) {
	switch e.EventCode {
	case codeSubmit:
		fold.Describe(r.job, e)
		fold.Fill(&r.job.SubmitTime, e.EventTime)
		r.enter(schemas.Pending, e)
	case codeExecute:
		r.openAttempt(e)
	case codeImageSize, codeCheckpointed:
		r.noteProgress(e)
	case codeTransfer:
		r.sentOutput = r.sentOutput || r.open && e.EventSubtype == schemas.SubtypeOutputFinished
	case codeNodeExecute:
		r.ran, r.nodes = true, append(r.nodes, e)
	case codeSuspended, codeUnsuspended:
		r.suspendOrResume(e)
	case codeReleased:
		r.release(e)
	case codeEvicted, codeTerminated, codeShadowException, codeAborted, codeHeld, codeReconnectFailed:
		r.closeAttempt(e)
		r.leaveMachine(e)
	case codeJobAdInfo:
		fold.Describe(r.job, e)
	default:
		fold.Fill(&r.job.DAGNode, e.DAGNode)
	}
}

// enter changes the state of a job that is not over.
func (r *replay) enter(state string, e *schemas.Event) {
	if !r.over {
		fold.SetState(r.job, state, e.Reason, e.EventTime)
		r.stateSince = e.EventTime
	}
}

// openAttempt starts an attempt. One that is still open has lost contact.
func (r *replay) openAttempt(e *schemas.Event) {
	if r.open {
		// Nodes that started long after that attempt belong to this one.
		start, own := r.out.LastAttempt().StartTime, 0
		for own < len(r.nodes) && !fold.LaterBy(r.nodes[own].EventTime, start, sameEndSeconds) {
			own++
		}
		r.placeOnNodes(own)
		r.endAttempt(e.EventTime, schemas.LostContact)
	}
	r.creditOutput()
	attempt := r.out.AddAttempt(e.EventTime)
	attempt.Outcome, attempt.SuspendedSeconds = schemas.Running, fold.ZeroSeconds
	placeOnHost(attempt, e)
	fold.Describe(r.job, e)
	r.holds.Stop(e.EventTime)
	r.open, r.over = true, false
	r.enter(schemas.Running, e)
}

func placeOnHost(attempt *schemas.Attempt, e *schemas.Event) {
	fold.AllocationIn(e).FillAttempt(attempt)
	if e.Host != "" && attempt.Hosts == nil {
		attempt.Hosts = []string{e.Host}
		fold.Fill(&attempt.AllocNodes, schemas.IntOf(1))
	}
}

// placeOnNodes gives a parallel attempt the hosts and the summed allocation of
// the first count nodes.
func (r *replay) placeOnNodes(count int) {
	if count == 0 {
		return
	}
	attempt := r.out.LastAttempt()
	var hosts []string
	var cpus, gpus, memoryBytes schemas.Int
	for _, node := range r.nodes[:count] {
		if node.Host != "" {
			hosts = append(hosts, node.Host)
		}
		cpus, gpus, memoryBytes = cpus.Add(node.AllocCPUs), gpus.Add(node.AllocGPUs), memoryBytes.Add(node.AllocMemoryBytes)
	}
	if hosts != nil {
		slices.Sort(hosts)
		attempt.Hosts = slices.Compact(hosts)
		attempt.AllocNodes = schemas.IntOf(int64(len(attempt.Hosts)))
	}
	fold.Update(&attempt.AllocCPUs, cpus)
	fold.Update(&attempt.AllocGPUs, gpus)
	fold.Update(&attempt.AllocMemoryBytes, memoryBytes)
	r.nodes = slices.Delete(r.nodes, 0, count)
}

func (r *replay) noteProgress(e *schemas.Event) {
	r.ran = true
	r.job.PeakMemoryBytes = r.job.PeakMemoryBytes.Max(e.MemoryBytes)
	if r.job.State == "" {
		r.enter(schemas.Running, e)
	}
	if r.open {
		attempt := r.out.LastAttempt()
		attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(e.MemoryBytes)
		attempt.CPUSeconds = attempt.CPUSeconds.Max(e.CPUSeconds)
		noteCheckpoint(attempt, e)
	}
}

// noteCheckpoint lets no later "not checkpointed" undo a checkpoint.
func noteCheckpoint(attempt *schemas.Attempt, e *schemas.Event) {
	if !attempt.Checkpointed.Value() {
		fold.Update(&attempt.Checkpointed, e.Checkpointed)
	}
}

func (r *replay) suspendOrResume(e *schemas.Event) {
	r.ran = true
	state := schemas.Suspended
	if e.EventCode == codeUnsuspended {
		state = schemas.Running
		r.resume(e.EventTime)
	} else if r.open {
		fold.Fill(&r.suspendedSince, e.EventTime)
	}
	if r.open || len(r.out.Attempts) == 0 {
		r.enter(state, e)
	}
}

func (r *replay) resume(at schemas.Time) {
	if r.suspendedSince.Valid() {
		attempt := r.out.LastAttempt()
		attempt.SuspendedSeconds = attempt.SuspendedSeconds.Add(fold.Span(r.suspendedSince, at))
		r.suspendedSince = schemas.Time{}
	}
}

func (r *replay) release(e *schemas.Event) {
	if r.over {
		return
	}
	var submitted schemas.Time
	if len(r.out.Attempts) == 0 {
		submitted = r.job.SubmitTime
	}
	r.holds.Release(e.EventTime, submitted)
	if !r.open {
		r.enter(schemas.Pending, e)
	}
}

// closeAttempt ends the open attempt at its first closer. Closers that follow
// shortly add detail to the same end.
func (r *replay) closeAttempt(e *schemas.Event) {
	attempt := r.out.LastAttempt()
	switch {
	case r.open:
		r.placeOnNodes(len(r.nodes))
		r.endAttempt(e.EventTime, closerOutcome(e))
		attempt.ExitCode, attempt.ExitSignal = fold.ExitOf(e)
		attempt.CPUSeconds = attempt.CPUSeconds.Max(e.CPUSeconds)
	case attempt == nil || fold.LaterBy(e.EventTime, attempt.EndTime, sameEndSeconds):
		r.nodes = r.nodes[:0]
		return
	case e.EventCode == codeHeld || e.EventCode == codeAborted:
		nameOutcome(attempt, e)
	}
	fold.Fill(&attempt.CPUSeconds, e.CPUSeconds)
	fold.Fill(&attempt.Reason, e.Reason)
	fold.AllocationIn(e).FillAttempt(attempt)
	noteCheckpoint(attempt, e)
	// The table's memory is the peak of all attempts so far.
	if len(r.out.Attempts) == 1 {
		attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(e.MemoryBytes)
	}
}

// creditOutput counts output that an evicted attempt sent as a checkpoint. It
// waits until no hold or removal can name another outcome.
func (r *replay) creditOutput() {
	if r.sentOutput && r.out.LastAttempt().Outcome == schemas.Evicted {
		r.out.LastAttempt().Checkpointed = schemas.BoolOf(true)
	}
	r.sentOutput = false
}

func (r *replay) endAttempt(at schemas.Time, outcome string) {
	r.resume(at)
	attempt := r.out.LastAttempt()
	attempt.EndTime, attempt.Outcome = at, outcome
	r.open = false
}

func closerOutcome(e *schemas.Event) string {
	switch e.EventCode {
	case codeTerminated:
		return fold.OutcomeOf(e.State)
	case codeAborted:
		return schemas.Cancelled
	case codeHeld:
		return schemas.Held
	case codeShadowException, codeReconnectFailed:
		return schemas.LostContact
	}
	switch {
	case e.EventType != schemas.TypeRequeue:
		return schemas.Evicted
	case e.ExitCode == schemas.IntOf(0):
		return schemas.Completed
	case e.ExitCode.Valid() || e.ExitSignal.Valid():
		return schemas.Failed
	default:
		return schemas.Requeued
	}
}

// nameOutcome lets a hold or a removal explain the interruption just before it.
func nameOutcome(attempt *schemas.Attempt, e *schemas.Event) {
	if attempt.Outcome == schemas.Evicted || attempt.Outcome == schemas.LostContact {
		attempt.Outcome = closerOutcome(e)
		fold.Update(&attempt.Reason, e.Reason)
	}
}

// leaveMachine applies a closer to the job, whether or not it closed an attempt.
func (r *replay) leaveMachine(e *schemas.Event) {
	job := r.job
	fold.Describe(job, e)
	r.given.Update(fold.AllocationIn(e))
	r.totalCPUSeconds = r.totalCPUSeconds.Max(e.TotalCPUSeconds)
	job.PeakMemoryBytes = job.PeakMemoryBytes.Max(e.MemoryBytes)
	retried := e.EventType == schemas.TypeRequeue
	r.ran = r.ran || retried || e.CPUSeconds.Value() > 0 || e.EventCode == codeTerminated
	r.over = r.over && !retried
	if r.over {
		return
	}
	switch {
	case e.EventCode == codeTerminated || e.EventCode == codeAborted:
		r.enter(e.State, e)
		job.ExitCode, job.ExitSignal = fold.ExitOf(e)
		r.holds.Stop(e.EventTime)
		r.over = true
	case e.EventCode == codeHeld:
		r.enter(schemas.Held, e)
		r.holds.Hold(e.EventTime)
		job.HoldCode = e.HoldCode
		r.heldForMemory = r.heldForMemory || e.HoldCode.Value() == memoryHoldCode
	case job.State != schemas.Held:
		r.enter(schemas.Pending, e)
	}
}
