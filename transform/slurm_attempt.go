package transform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// addRun makes the attempt of a run. requeuedAt is the first sign, in later
// phases, that the job was requeued. It returns the record or line that says
// how the attempt ended, if there is one.
func addRun(p *phase, lines *story, requeuedAt schemas.Time, out *output) *schemas.Event {
	attempt := out.addAttempt(startOf(p, lines))
	describeRun(attempt, p, lines, out)
	cause := endRun(attempt, p, lines, requeuedAt)
	if cause != nil {
		attempt.Reason = cause.Reason
		attempt.ExitCode, attempt.ExitSignal = exitOfRun(attempt.Outcome, p, lines)
	}
	until := out.Job.LastEventTime
	if best := p.best(); best != nil && best.EventCode == wordCompleting {
		update(&until, best.EndTime)
	}
	attempt.SuspendedSeconds = suspension(attempt, p, lines, until)
	measure(attempt, until)

	used := usageOf(p)
	attempt.CPUSeconds, attempt.PeakMemoryBytes = used.cpuSeconds, used.memoryBytes
	used.addToJob(&out.Job)
	addEarlierParts(attempt, p)
	return cause
}

// startOf prefers the best record's whole second to the controller's fraction.
func startOf(p *phase, lines *story) schemas.Time {
	start := timeOf(lines.start)
	var firstPart schemas.Time
	for _, s := range p.records {
		update(&start, s.StartTime)
		if isEarlierPart(s.Event) {
			firstPart = firstPart.Min(s.StartTime)
		}
	}
	return start.Min(firstPart)
}

func describeRun(attempt *schemas.Attempt, p *phase, lines *story, out *output) {
	var given allocation
	var nodeList string
	if start := lines.start; start != nil {
		given, nodeList, attempt.Queue = allocationIn(start), start.Host, start.Queue
	}
	for _, s := range p.records {
		given.update(allocationIn(s.Event))
		update(&nodeList, s.Host)
		update(&attempt.Account, s.Account)
		update(&attempt.Queue, s.Queue)
		update(&attempt.QOS, s.QOS)
	}
	var err error
	if attempt.Hosts, err = expandHosts(nodeList); err != nil {
		out.Warnings = append(out.Warnings, fmt.Sprintf("job %s has no hosts, since %v; events.host keeps the list", out.Job.JobID, err))
	} else if attempt.Hosts != nil {
		fill(&given.nodes, schemas.IntOf(int64(len(attempt.Hosts))))
	}
	given.fillAttempt(attempt)
}

// endRun ends an attempt by its best final record, else by the controller's
// log, else at the first sign of a requeue.
func endRun(attempt *schemas.Attempt, p *phase, lines *story, requeuedAt schemas.Time) (cause *schemas.Event) {
	best := p.best()
	if best != nil && isFinal(best) {
		attempt.Outcome, attempt.EndTime = outcomeOf(best.State), endOfRun(p, lines)
		if attempt.Outcome != "" || lines.ending == nil {
			return best
		}
		attempt.Outcome = outcomeOf(lines.ending.State)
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
	fill(&cause, lines.done)
	switch {
	case cause != nil && !laterBy(cause.EventTime, requeuedAt, sameMomentSeconds):
		attempt.Outcome, attempt.EndTime = outcomeOf(stateAfter(cause)), cmp.Or(completing, cause.EventTime.Min(requeuedAt))
		return cause
	case requeuedAt.Valid():
		attempt.Outcome, attempt.EndTime = schemas.Requeued, cmp.Or(completing, requeuedAt)
	default:
		attempt.Outcome = schemas.Running
	}
	return nil
}

// endOfRun returns the end of a run that has a final record.
func endOfRun(p *phase, lines *story) schemas.Time {
	end := timeOf(lines.ending)
	for _, s := range p.records {
		if isFinal(s.Event) {
			update(&end, endIn(s.Event))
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
		!inLaterSecond(latest.EventTime, kill.EventTime))
}

// stateAfter returns the state that a line or record leaves a job in.
func stateAfter(e *schemas.Event) string {
	if e.EventType == schemas.TypeCancel {
		return schemas.Cancelled
	}
	return cmp.Or(e.State, schemas.Unknown)
}

// exitOfRun takes the exit from the records that agree on the outcome. sacct's
// status comes last, since some releases drop its top bit.
func exitOfRun(outcome string, p *phase, lines *story) (code, signal schemas.Int) {
	if lines.ending != nil && lines.ending.State == outcome {
		code, signal = exitOf(lines.ending)
	}
	for _, s := range p.records {
		if s.State != outcome {
			continue
		}
		statedCode, statedSignal := exitOf(s.Event)
		update(&signal, statedSignal)
		if !code.Valid() || s.RecordKind != schemas.KindSacct {
			update(&code, statedCode)
		}
	}
	if code.Valid() {
		return code, schemas.Int{}
	}
	return code, signal
}

// suspension is what the best final record states, else the most that live
// records or the controller's log show.
func suspension(attempt *schemas.Attempt, p *phase, lines *story, until schemas.Time) (seconds schemas.Float) {
	for _, s := range slices.Backward(p.records) {
		if isFinal(s.Event) && s.SuspendedSeconds.Valid() {
			return s.SuspendedSeconds
		}
		seconds = seconds.Max(s.SuspendedSeconds)
	}
	if best := p.best(); attempt.Outcome == schemas.Running && later(lines.pause, best) == best &&
		best != nil && best.State == schemas.Suspended {
		seconds = seconds.Max(best.SuspendedSeconds.Add(span(best.EventTime, until)))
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
	for _, s := range p.records {
		if !isEarlierPart(s.Event) || !s.StartTime.Valid() || laterBy(covered, s.StartTime, 0) {
			continue
		}
		seconds := less(span(s.StartTime, s.EndTime), s.SuspendedSeconds)
		coreSeconds = coreSeconds.Add(times(seconds, cmp.Or(s.AllocCPUs, attempt.AllocCPUs)))
		gpuSeconds = gpuSeconds.Add(times(seconds, cmp.Or(s.AllocGPUs, attempt.AllocGPUs)))
		remaining, covered = less(remaining, seconds), s.EndTime
	}
	if covered.Valid() {
		attempt.CoreSeconds = coreSeconds.Add(times(remaining, attempt.AllocCPUs))
		attempt.GPUSeconds = gpuSeconds.Add(times(remaining, attempt.AllocGPUs))
	}
}
