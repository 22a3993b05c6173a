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
func (j *jobFolder) makeAttempt(p *phase, lines *lineSummary, requeuedAt schemas.Time, out *fold.Output) *schemas.Event {
	start, exact := j.startOf(p, lines)
	if !exact {
		j.firstPartUntil = start
	}
	attempt := out.AddAttempt(start)
	j.describeAttempt(attempt, p, lines, out)
	cause := endAttempt(attempt, p, lines, requeuedAt)
	if cause != nil {
		attempt.Reason = cause.Reason
		attempt.ExitCode, attempt.ExitSignal = exitOfAttempt(attempt.Outcome, p, lines)
	}
	if attempt.Outcome == schemas.Requeued && completedBeforeRequeue(p, lines) {
		attempt.Outcome = schemas.Completed
		attempt.ExitCode = schemas.IntOf(0)
		attempt.ExitSignal = schemas.Int{}
	}
	if attempt.Outcome == schemas.NodeFail {
		attempt.FailedHost = failedHost(p)
	}
	until := out.Job.LastEventTime
	attempt.SuspendedSeconds = suspension(attempt, p, lines, until)
	fold.Measure(attempt, until)
	trustRunTimes(attempt, p, out)
	capRunaway(attempt, p, out)

	used := usageOf(p)
	j.lacksCPUTime = j.lacksCPUTime || lacksCPUTime(p, attempt.StartTime)
	attempt.CPUSeconds, attempt.PeakMemoryBytes = used.cpuSeconds, used.memoryBytes
	attempt.PeakGPUMemoryBytes = used.gpuMemoryBytes
	attempt.PeakGPUUtilization = peakGPUUtilization(used.peakBusyGPUs, attempt, p)
	attempt.EnergyJoules = energyOf(p)
	used.addToJob(&out.Job)
	j.noteResizes(len(out.Attempts)-1, attempt, p, lines)
	return cause
}

// trustRunTimes passes the best final record that states a run time to [fold.TrustRunTime].
// A resized attempt has one for each part.
func trustRunTimes(attempt *schemas.Attempt, p *phase, out *fold.Output) {
	var checkedFrom schemas.Time
	for _, r := range slices.Backward(p.records) {
		statesAll := r.ElapsedSeconds.Valid() && r.StartTime.Valid() && r.EndTime.Valid()
		isUnchecked := !checkedFrom.Valid() || isEarlierPart(r.Event) && !fold.LaterBy(r.EndTime, checkedFrom, 0)
		if statesAll && isUnchecked {
			fold.TrustRunTime(attempt, r.Event, out)
			checkedFrom = r.StartTime
		}
	}
}

// startOf prefers the best record's whole second to the controller's fraction. If
// records give only the starts of later parts, it takes the first, and is not exact.
func (j *jobFolder) startOf(p *phase, lines *lineSummary) (start schemas.Time, exact bool) {
	var firstResize schemas.Time
	if lines.start != nil {
		start = lines.start.StartTime
	}
	for _, r := range p.records {
		switch {
		case j.startsAtResize(r.Event):
			firstResize = firstResize.Min(r.StartTime)
		case r.EventCode == wordConfiguring && lines.start != nil && isPowerUp(lines.start):
		default:
			fold.Update(&start, r.StartTime)
		}
	}
	return cmp.Or(start, firstResize), start.Valid()
}

func (j *jobFolder) describeAttempt(attempt *schemas.Attempt, p *phase, lines *lineSummary, out *fold.Output) {
	var given fold.Allocation
	var nodeList string
	if start := lines.start; start != nil {
		given = j.allocationIn(start)
		nodeList = start.Host
		attempt.Queue = start.Queue
	}
	for _, r := range p.records {
		given.Update(j.allocationIn(r.Event))
		fold.Update(&nodeList, r.Host)
		fold.Update(&attempt.Account, r.Account)
		fold.Update(&attempt.Queue, r.Queue)
		fold.Update(&attempt.QOS, r.QOS)
		fold.Update(&attempt.Reservation, r.Reservation)
		fold.Update(&attempt.WCKey, r.WCKey)
	}
	hosts, err := ExpandHosts(nodeList)
	attempt.Hosts = hosts
	if err != nil {
		omission := fmt.Sprintf("job %s has no hosts, since %v; events.host keeps the list", out.Job.JobID, err)
		out.Omissions = append(out.Omissions, omission)
	} else if attempt.Hosts != nil {
		fold.Fill(&given.Nodes, schemas.IntOf(int64(len(attempt.Hosts))))
	}
	given.FillAttempt(attempt)
}

// suspension is what the best final record states, else the most that live
// records or the controller's log show.
func suspension(attempt *schemas.Attempt, p *phase, lines *lineSummary, until schemas.Time) (seconds schemas.Float) {
	for _, r := range slices.Backward(p.records) {
		if isFinal(r.Event) && r.SuspendedSeconds.Valid() {
			if r.RecordKind == schemas.KindSacct {
				return r.SuspendedSeconds.Add(earlierPartsSuspended(p))
			}
			return r.SuspendedSeconds
		}
		seconds = seconds.Max(r.SuspendedSeconds)
	}
	// A job that was last polled as suspended stays so.
	if best := p.best(); attempt.Outcome == schemas.Running && later(lines.pause, best) == best &&
		best != nil && best.State == schemas.Suspended {
		seconds = seconds.Max(best.SuspendedSeconds.Add(fold.Span(best.EventTime, until)))
	}
	if lines.pause != nil || lines.start != nil {
		seconds = seconds.Max(schemas.FloatOf(lines.suspendedUntil(cmp.Or(attempt.EndTime, until))))
	}
	return seconds
}
