package slurm

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// endAttempt ends an attempt by its best final record, else by the controller's
// log, else at the first sign of a requeue, else by a poll of its cleanup.
func endAttempt(attempt *schemas.Attempt, p *phase, lines *lineSummary, requeuedAt schemas.Time) (cause *schemas.Event) {
	best := p.best()
	if best != nil && isFinal(best) {
		attempt.Outcome, attempt.EndTime = fold.OutcomeOf(best.State), recordedEnd(p, lines)
		if !attempt.EndTime.Valid() && isStartless(best) {
			attempt.EndTime = attempt.StartTime.AddSeconds(best.ElapsedSeconds.Add(best.SuspendedSeconds).Value())
		}
		if attempt.Outcome != "" || lines.ending == nil {
			return best
		}
		attempt.Outcome = fold.OutcomeOf(lines.ending.State)
		return lines.ending
	}

	var completing schemas.Time
	cleanup := p.cleanup()
	if cleanup != nil {
		best, completing = cleanup, cleanup.EndTime
	}
	cause = lines.ending
	if cause == nil && !requeuedAt.Valid() && cancels(lines.kill, best) {
		cause = lines.kill
	}
	fold.Fill(&cause, lines.done)
	switch {
	case cause != nil && !fold.LaterBy(cause.EventTime, requeuedAt, fold.SameMomentSeconds):
		attempt.Outcome = fold.OutcomeOf(stateAfter(cause))
		attempt.EndTime = cmp.Or(completing, cause.EventTime.Min(requeuedAt))
		return cause
	case requeuedAt.Valid():
		attempt.Outcome, attempt.EndTime = schemas.Requeued, cmp.Or(completing, requeuedAt)
	case cleanup != nil:
		attempt.Outcome, attempt.EndTime = fold.OutcomeOf(stateAfter(cleanup)), completing
		return cleanup
	default:
		attempt.Outcome = schemas.Running
	}
	return nil
}

// completedBeforeRequeue reports whether the script of a requeued attempt had ended well by
// itself, as that of a scrontab job does. sacct says REQUEUED of both that and an interruption.
func completedBeforeRequeue(p *phase, lines *lineSummary) bool {
	if lines.ending != nil {
		return lines.ending.State == schemas.Completed
	}
	for _, r := range p.records {
		if isFinal(r.Event) && r.RecordKind != schemas.KindSacct {
			return r.State == schemas.Completed
		}
	}
	// A script that traps the signal of a requeue may exit with 0 too, but only
	// scrontab makes a job eligible on the minute every time.
	const secondsPerMinute = 60
	if best := p.best(); best == nil || best.EligibleTime.Unix()%secondsPerMinute != 0 {
		return false
	}
	return slices.ContainsFunc(p.steps, func(r phasedRecord) bool {
		return r.StepID == batchStep && r.State == schemas.Completed
	})
}

// endsDisagree reports whether one format has two ends for one attempt.
func (j *jobFolder) endsDisagree() bool {
	for i := 1; i < len(j.records); i++ {
		a, b := j.records[i-1], j.records[i]
		if a.authority > liveAuthority && a.authority == b.authority && fold.EndsDisagree(a.Event, b.Event) {
			return true
		}
	}
	return false
}

// isCleanup reports whether e shows a job that has ended and still has its nodes.
func isCleanup(e *schemas.Event) bool {
	return (e.EventCode == wordCompleting || e.EventCode == wordStageOut) && e.EndTime.Valid()
}

// cleanup returns the best record of the cleanup after an attempt, or nil.
func (p *phase) cleanup() *schemas.Event {
	for _, r := range slices.Backward(p.records) {
		if isCleanup(r.Event) {
			return r.Event
		}
	}
	return nil
}

// stateAfterCleanup goes by the reason, since COMPLETING is printed in place of the state.
func stateAfterCleanup(reason string) string {
	switch reason {
	case "TimeLimit":
		return schemas.Timeout
	case "OutOfMemory":
		return schemas.OutOfMemory
	case "NonZeroExitCode":
		return schemas.Failed
	default:
		return schemas.Unknown
	}
}

// failedHost returns the node that is blamed for an attempt's failure.
func failedHost(p *phase) (host string) {
	for _, line := range p.lines {
		// After a resize the job went on without that node.
		if !line.ResizeTime.Valid() {
			fold.Fill(&host, line.FailedHost)
		}
	}
	for _, r := range p.records {
		fold.Update(&host, r.FailedHost)
	}
	return host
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
	return kill != nil && (latest == nil || isCleanup(latest) ||
		!fold.InLaterSecond(latest.EventTime, kill.EventTime))
}

// stateAfter returns the state that a line or record leaves a job in.
func stateAfter(e *schemas.Event) string {
	switch {
	case e.EventType == schemas.TypeCancel:
		return schemas.Cancelled
	case isCleanup(e):
		return stateAfterCleanup(e.Reason)
	default:
		return cmp.Or(e.State, schemas.Unknown)
	}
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
