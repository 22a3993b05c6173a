package slurm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// makeAttempt makes the attempt of a phase. requeuedAt is the first sign, in later
// phases, that the job was requeued. It returns the record or line that says
// how the attempt ended, if there is one.
func makeAttempt(p *phase, lines *lineSummary, requeuedAt schemas.Time, out *fold.Output) *schemas.Event {
	attempt := out.AddAttempt(startOf(p, lines))
	describeAttempt(attempt, p, lines, out)
	cause := endAttempt(attempt, p, lines, requeuedAt)
	if cause != nil {
		attempt.Reason = cause.Reason
		attempt.ExitCode, attempt.ExitSignal = exitOfAttempt(attempt.Outcome, p, lines)
	}
	until := out.Job.LastEventTime
	if best := p.best(); best != nil && best.EventCode == wordCompleting {
		fold.Update(&until, best.EndTime)
	}
	attempt.SuspendedSeconds = suspension(attempt, p, lines, until)
	fold.Measure(attempt, until)

	used := usageOf(p)
	attempt.CPUSeconds, attempt.PeakMemoryBytes = used.cpuSeconds, used.memoryBytes
	used.addToJob(&out.Job)
	addEarlierParts(attempt, p)
	return cause
}

// startOf prefers the best record's whole second to the controller's fraction.
func startOf(p *phase, lines *lineSummary) schemas.Time {
	start := timeOf(lines.start)
	var firstPart schemas.Time
	for _, r := range p.records {
		fold.Update(&start, r.StartTime)
		if isEarlierPart(r.Event) {
			firstPart = firstPart.Min(r.StartTime)
		}
	}
	return start.Min(firstPart)
}

func describeAttempt(attempt *schemas.Attempt, p *phase, lines *lineSummary, out *fold.Output) {
	var given fold.Allocation
	var nodeList string
	if start := lines.start; start != nil {
		given, nodeList, attempt.Queue = fold.AllocationIn(start), start.Host, start.Queue
	}
	for _, r := range p.records {
		given.Update(fold.AllocationIn(r.Event))
		fold.Update(&nodeList, r.Host)
		fold.Update(&attempt.Account, r.Account)
		fold.Update(&attempt.Queue, r.Queue)
		fold.Update(&attempt.QOS, r.QOS)
		fold.Update(&attempt.Reservation, r.Reservation)
		fold.Update(&attempt.WCKey, r.WCKey)
	}
	hosts, err := expandHosts(nodeList)
	attempt.Hosts = hosts
	if err != nil {
		out.Warnings = append(out.Warnings, fmt.Sprintf("job %s has no hosts, since %v; events.host keeps the list", out.Job.JobID, err))
	} else if attempt.Hosts != nil {
		fold.Fill(&given.Nodes, schemas.IntOf(int64(len(attempt.Hosts))))
	}
	given.FillAttempt(attempt)
}

// endAttempt ends an attempt by its best final record, else by the controller's
// log, else at the first sign of a requeue.
func endAttempt(attempt *schemas.Attempt, p *phase, lines *lineSummary, requeuedAt schemas.Time) (cause *schemas.Event) {
	best := p.best()
	if best != nil && isFinal(best) {
		attempt.Outcome, attempt.EndTime = fold.OutcomeOf(best.State), recordedEnd(p, lines)
		if attempt.Outcome != "" || lines.ending == nil {
			return best
		}
		attempt.Outcome = fold.OutcomeOf(lines.ending.State)
		return lines.ending
	}

	var completing schemas.Time
	if best != nil && best.EventCode == wordCompleting {
		completing = best.EndTime
	}
	cause = lines.ending
	if cause == nil && !requeuedAt.Valid() && cancels(lines.kill, best) {
		cause = lines.kill
	}
	fold.Fill(&cause, lines.done)
	switch {
	case cause != nil && !fold.LaterBy(cause.EventTime, requeuedAt, fold.SameMomentSeconds):
		attempt.Outcome, attempt.EndTime = fold.OutcomeOf(stateAfter(cause)), cmp.Or(completing, cause.EventTime.Min(requeuedAt))
		return cause
	case requeuedAt.Valid():
		attempt.Outcome, attempt.EndTime = schemas.Requeued, cmp.Or(completing, requeuedAt)
	default:
		attempt.Outcome = schemas.Running
	}
	return nil
}

// recordedEnd returns the end of an attempt that has a final record.
func recordedEnd(p *phase, lines *lineSummary) schemas.Time {
	end := timeOf(lines.ending)
	for _, r := range p.records {
		if isFinal(r.Event) {
			fold.Update(&end, endIn(r.Event))
		}
	}
	return end
}

// endIn returns the end that a final record states, or proves by its run time.
func endIn(e *schemas.Event) schemas.Time {
	if !e.EndTime.Valid() && e.StartTime.Valid() && e.ElapsedSeconds.Valid() {
		return e.StartTime.AddSeconds(e.ElapsedSeconds.Value() + e.SuspendedSeconds.Value())
	}
	return e.EndTime
}

// cancels reports whether there is a kill request that the job is not seen to
// survive. The controller logs a mere signal in the same words.
func cancels(kill, latest *schemas.Event) bool {
	return kill != nil && (latest == nil || latest.EventCode == wordCompleting && latest.EndTime.Valid() ||
		!fold.InLaterSecond(latest.EventTime, kill.EventTime))
}

// stateAfter returns the state that a line or record leaves a job in.
func stateAfter(e *schemas.Event) string {
	if e.EventType == schemas.TypeCancel {
		return schemas.Cancelled
	}
	return cmp.Or(e.State, schemas.Unknown)
}

// exitOfAttempt takes the exit from the records that agree on the outcome. sacct's
// status comes last, since some releases drop its top bit.
func exitOfAttempt(outcome string, p *phase, lines *lineSummary) (code, signal schemas.Int) {
	if lines.ending != nil && lines.ending.State == outcome {
		code, signal = fold.ExitOf(lines.ending)
	}
	for _, r := range p.records {
		if r.State != outcome {
			continue
		}
		statedCode, statedSignal := fold.ExitOf(r.Event)
		fold.Update(&signal, statedSignal)
		if !code.Valid() || r.RecordKind != schemas.KindSacct {
			fold.Update(&code, statedCode)
		}
	}
	if code.Valid() {
		return code, schemas.Int{}
	}
	return code, signal
}

// suspension is what the best final record states, else the most that live
// records or the controller's log show.
func suspension(attempt *schemas.Attempt, p *phase, lines *lineSummary, until schemas.Time) (seconds schemas.Float) {
	for _, r := range slices.Backward(p.records) {
		if isFinal(r.Event) && r.SuspendedSeconds.Valid() {
			return r.SuspendedSeconds
		}
		seconds = seconds.Max(r.SuspendedSeconds)
	}
	if best := p.best(); attempt.Outcome == schemas.Running && later(lines.pause, best) == best &&
		best != nil && best.State == schemas.Suspended {
		seconds = seconds.Max(best.SuspendedSeconds.Add(fold.Span(best.EventTime, until)))
	}
	if lines.pause != nil || lines.start != nil {
		seconds = seconds.Max(schemas.FloatOf(lines.suspendedUntil(cmp.Or(attempt.EndTime, until))))
	}
	return seconds
}

// addEarlierParts bills a resized attempt for each part at that part's size.
func addEarlierParts(attempt *schemas.Attempt, p *phase) {
	var coreSeconds, gpuSeconds schemas.Float
	var covered schemas.Time // formats repeat each part
	remaining := attempt.WallSeconds
	for _, r := range p.records {
		if !isEarlierPart(r.Event) || !r.StartTime.Valid() || fold.LaterBy(covered, r.StartTime, 0) {
			continue
		}
		seconds := fold.Less(fold.Span(r.StartTime, r.EndTime), r.SuspendedSeconds)
		coreSeconds = coreSeconds.Add(fold.Times(seconds, cmp.Or(r.AllocCPUs, attempt.AllocCPUs)))
		gpuSeconds = gpuSeconds.Add(fold.Times(seconds, cmp.Or(r.AllocGPUs, attempt.AllocGPUs)))
		remaining, covered = fold.Less(remaining, seconds), r.EndTime
	}
	if covered.Valid() {
		attempt.CoreSeconds = coreSeconds.Add(fold.Times(remaining, attempt.AllocCPUs))
		attempt.GPUSeconds = gpuSeconds.Add(fold.Times(remaining, attempt.AllocGPUs))
	}
}
