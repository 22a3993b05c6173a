package transform

import (
	"slices"

	"github.com/joblake/joblake/schemas"
)

// replay follows one job through its event log.
type replay struct {
	out *output
	job *schemas.Job

	previousCode string
	lastEvent    schemas.Time
	stateSince   schemas.Time
	over         bool
	ran          bool // something shows a run, even if no 001 does

	// Of the latest attempt:
	open           bool
	suspendedSince schemas.Time
	sentOutput     bool
	nodes          []*schemas.Event // 014s, which may come before their 001

	holds           holds
	heldForMemory   bool
	given           allocation
	totalCPUSeconds schemas.Float
}

func (r *replay) run(log []*schemas.Event, out *output) {
	*r = replay{out: out, job: &out.Job, nodes: r.nodes[:0]}
	for len(log) > 0 {
		var second []*schemas.Event
		second, log = cutRun(log, sameSecond)
		r.orderSecond(second)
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
		r.holds.setJob(r.job)
	}
}

func (r *replay) apply(e *schemas.Event) {
	switch e.EventCode {
	case codeSubmit:
		describe(r.job, e)
		fill(&r.job.SubmitTime, e.EventTime)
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
		describe(r.job, e)
	default:
		fill(&r.job.DAGNode, e.DAGNode)
	}
}

// enter changes the state of a job that is not over.
func (r *replay) enter(state string, e *schemas.Event) {
	if !r.over {
		setState(r.job, state, e.Reason, e.EventTime)
		r.stateSince = e.EventTime
	}
}

// openAttempt starts an attempt. One that is still open has lost contact.
func (r *replay) openAttempt(e *schemas.Event) {
	if r.open {
		// Nodes that started long after that attempt belong to this one.
		start, own := r.out.lastAttempt().StartTime, 0
		for own < len(r.nodes) && !laterBy(r.nodes[own].EventTime, start, sameEndSeconds) {
			own++
		}
		r.placeOnNodes(own)
		r.endAttempt(e.EventTime, schemas.LostContact)
	}
	r.creditOutput()
	attempt := r.out.addAttempt(e.EventTime)
	attempt.Outcome, attempt.SuspendedSeconds = schemas.Running, zeroSeconds
	placeOnHost(attempt, e)
	describe(r.job, e)
	r.holds.stop(e.EventTime)
	r.open, r.over = true, false
	r.enter(schemas.Running, e)
}

func placeOnHost(attempt *schemas.Attempt, e *schemas.Event) {
	allocationIn(e).fillAttempt(attempt)
	if e.Host != "" && attempt.Hosts == nil {
		attempt.Hosts = []string{e.Host}
		fill(&attempt.AllocNodes, schemas.IntOf(1))
	}
}

// placeOnNodes gives a parallel attempt the hosts and the summed allocation of
// the first count nodes.
func (r *replay) placeOnNodes(count int) {
	if count == 0 {
		return
	}
	attempt := r.out.lastAttempt()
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
	update(&attempt.AllocCPUs, cpus)
	update(&attempt.AllocGPUs, gpus)
	update(&attempt.AllocMemoryBytes, memoryBytes)
	r.nodes = slices.Delete(r.nodes, 0, count)
}

func (r *replay) noteProgress(e *schemas.Event) {
	r.ran = true
	r.job.PeakMemoryBytes = r.job.PeakMemoryBytes.Max(e.MemoryBytes)
	if r.job.State == "" {
		r.enter(schemas.Running, e)
	}
	if r.open {
		attempt := r.out.lastAttempt()
		attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(e.MemoryBytes)
		attempt.CPUSeconds = attempt.CPUSeconds.Max(e.CPUSeconds)
		noteCheckpoint(attempt, e)
	}
}

// noteCheckpoint lets no later "not checkpointed" undo a checkpoint.
func noteCheckpoint(attempt *schemas.Attempt, e *schemas.Event) {
	if !attempt.Checkpointed.Value() {
		update(&attempt.Checkpointed, e.Checkpointed)
	}
}

func (r *replay) suspendOrResume(e *schemas.Event) {
	r.ran = true
	state := schemas.Running
	if e.EventCode == codeUnsuspended {
		r.resume(e.EventTime)
	} else if state = schemas.Suspended; r.open {
		fill(&r.suspendedSince, e.EventTime)
	}
	if r.open || len(r.out.Attempts) == 0 {
		r.enter(state, e)
	}
}

func (r *replay) resume(at schemas.Time) {
	if r.suspendedSince.Valid() {
		attempt := r.out.lastAttempt()
		attempt.SuspendedSeconds = attempt.SuspendedSeconds.Add(span(r.suspendedSince, at))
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
	r.holds.release(e.EventTime, submitted)
	if !r.open {
		r.enter(schemas.Pending, e)
	}
}

// closeAttempt ends the open attempt at its first closer. Closers that follow
// shortly add detail to the same end.
func (r *replay) closeAttempt(e *schemas.Event) {
	attempt := r.out.lastAttempt()
	switch {
	case r.open:
		r.placeOnNodes(len(r.nodes))
		r.endAttempt(e.EventTime, closerOutcome(e))
		attempt.ExitCode, attempt.ExitSignal = exitOf(e)
		attempt.CPUSeconds = attempt.CPUSeconds.Max(e.CPUSeconds)
	case attempt == nil || laterBy(e.EventTime, attempt.EndTime, sameEndSeconds):
		r.nodes = r.nodes[:0]
		return
	case e.EventCode == codeHeld || e.EventCode == codeAborted:
		nameOutcome(attempt, e)
	}
	fill(&attempt.CPUSeconds, e.CPUSeconds)
	fill(&attempt.Reason, e.Reason)
	allocationIn(e).fillAttempt(attempt)
	noteCheckpoint(attempt, e)
	// The table's memory is the peak of all attempts so far.
	if len(r.out.Attempts) == 1 {
		attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(e.MemoryBytes)
	}
}

// creditOutput counts output that an evicted attempt sent as a checkpoint. It
// waits until no hold or removal can name another outcome.
func (r *replay) creditOutput() {
	if r.sentOutput && r.out.lastAttempt().Outcome == schemas.Evicted {
		r.out.lastAttempt().Checkpointed = schemas.BoolOf(true)
	}
	r.sentOutput = false
}

func (r *replay) endAttempt(at schemas.Time, outcome string) {
	r.resume(at)
	attempt := r.out.lastAttempt()
	attempt.EndTime, attempt.Outcome = at, outcome
	r.open = false
}

func closerOutcome(e *schemas.Event) string {
	switch e.EventCode {
	case codeTerminated:
		return outcomeOf(e.State)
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
		update(&attempt.Reason, e.Reason)
	}
}

// leaveMachine applies a closer to the job, whether or not it closed an attempt.
func (r *replay) leaveMachine(e *schemas.Event) {
	job := r.job
	describe(job, e)
	r.given.update(allocationIn(e))
	r.totalCPUSeconds = r.totalCPUSeconds.Max(e.TotalCPUSeconds)
	job.PeakMemoryBytes = job.PeakMemoryBytes.Max(e.MemoryBytes)
	retried := e.EventType == schemas.TypeRequeue
	r.ran = r.ran || retried || e.CPUSeconds.Value() > 0 || e.EventCode == codeTerminated
	if r.over = r.over && !retried; r.over {
		return
	}
	switch {
	case e.EventCode == codeTerminated || e.EventCode == codeAborted:
		r.enter(e.State, e)
		job.ExitCode, job.ExitSignal = exitOf(e)
		r.holds.stop(e.EventTime)
		r.over = true
	case e.EventCode == codeHeld:
		r.enter(schemas.Held, e)
		r.holds.hold(e.EventTime)
		job.HoldCode = e.HoldCode
		r.heldForMemory = r.heldForMemory || e.HoldCode.Value() == memoryHoldCode
	case job.State != schemas.Held:
		r.enter(schemas.Pending, e)
	}
}
