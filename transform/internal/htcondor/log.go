package htcondor

import (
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
	over         bool // a 005 or 009 has ended the job
	ran          bool // something shows that the job ran, even if no 001 does
	// missingUntil is the last end of an attempt whose 001 the log lacks.
	missingUntil schemas.Time

	// Of the latest attempt:
	open           bool
	suspendedSince schemas.Time
	output         sentOutput // its last output transfer
	outputs        outputTransfers
	ranOnAfter     sentOutput       // the last output transfer after which it kept running
	nodes          []*schemas.Event // 014s, which may come before their 001

	notes []attemptNotes // for each logged attempt

	match          match
	input          inputTransfer
	lastCloser     schemas.Time
	lastCloserCode string
	failedStarts   int64

	holds            fold.Holds
	passed           [timeLimit + 1]bool // by limit
	memoryLimitBytes schemas.Int         // as a reason last stated it
	given            fold.Allocation
	totalCPUSeconds  schemas.Float
	used             wholeUsage
}

// attemptNotes is what the log says of an attempt beyond its columns.
type attemptNotes struct {
	savedSeconds     schemas.Float // run time up to its last checkpoint
	memoryLimitBytes schemas.Int   // as the reason for its end states it
	holdCode         schemas.Int
}

func (r *replay) lastNotes() *attemptNotes { return &r.notes[len(r.notes)-1] }

func (r *replay) applyAll(log []*schemas.Event, out *fold.Output) {
	*r = replay{out: out, job: &out.Job, nodes: r.nodes[:0], notes: r.notes[:0]}
	for len(log) > 0 {
		var second []*schemas.Event
		second, log = fold.CutSeries(log, sameSecond)
		if len(second) > 1 {
			r.orderSecond(second)
		}
		for _, e := range second {
			r.apply(e)
			r.lastEvent = e.EventTime
			if e.EventCode != codeJobAdInfo {
				r.previousCode = e.EventCode
			}
		}
	}
}

// finish counts what still lasts up to the job's last event.
func (r *replay) finish() {
	if r.open {
		r.resume(r.job.LastEventTime)
		r.placeOnNodes(len(r.nodes))
	}
	if r.output.finished.Valid() {
		r.creditOutput()
	}
	for i, notes := range r.notes {
		fold.Fill(&r.out.Attempts[i].AllocMemoryBytes, notes.memoryLimitBytes)
	}
	if !r.lastEvent.Valid() {
		return
	}
	r.holds.SetJob(r.job)
	r.job.FailedStartCount = schemas.IntOf(r.failedStarts)
	if r.job.FailedStartHosts == nil {
		r.job.FailedStartHosts = []string{}
	}
}

func (r *replay) apply(e *schemas.Event) {
	if r.output.finished.Valid() {
		r.noteRunningOn(e)
	}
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
		r.noteOutput(e)
		r.noteMatch(e)
		r.timeTransfer(e)
	case codeRemoteError:
		if r.open {
			r.noteLimit(schemas.Int{}, e.Reason, true)
		}
		r.noteMatch(e)
	case codeDisconnected, codeReconnected:
		r.noteMatch(e)
	case codeNodeExecute:
		r.ran, r.nodes = true, append(r.nodes, e)
	case codeSuspended, codeUnsuspended:
		r.suspendOrResume(e)
	case codeReleased:
		r.release(e)
	case codeEvicted, codeTerminated, codeShadowException, codeAborted, codeHeld, codeReconnectFailed:
		r.applyCloser(e)
	case codeJobAdInfo:
		fold.Describe(r.job, e)
		r.noteSite(e)
	case codePostScript:
		fold.Fill(&r.job.DAGNode, e.DAGNode)
		r.job.PostExitCode = scriptExit(e)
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
	if r.output.finished.Valid() {
		r.creditOutput()
	}
	r.notes, r.match = append(r.notes, attemptNotes{}), match{}
	attempt := r.out.AddAttempt(e.EventTime)
	attempt.Outcome, attempt.SuspendedSeconds = schemas.Running, fold.ZeroSeconds
	placeOnHost(attempt, e)
	r.beginTransfers(attempt)
	fold.Describe(r.job, e)
	r.holds.Stop(e.EventTime)
	r.open, r.over = true, false
	r.enter(schemas.Running, e)
}

func (r *replay) noteProgress(e *schemas.Event) {
	r.ran = true
	r.job.PeakMemoryBytes = r.job.PeakMemoryBytes.Max(knownBytes(e.MemoryBytes))
	if r.job.State == "" {
		r.enter(schemas.Running, e)
	}
	if r.open {
		attempt := r.out.LastAttempt()
		attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(knownBytes(e.MemoryBytes))
		attempt.CPUSeconds = attempt.CPUSeconds.Max(e.CPUSeconds)
		r.noteCheckpoint(e)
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
