package pbs

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/accounting"
	"github.com/joblake/joblake/transform/internal/fold"
)

func isRestart(e *schemas.Event) bool {
	return e.EventCode == letterRestart && e.EventType == schemas.TypeStart
}

func isCheckpoint(e *schemas.Event) bool { return e.EventType == schemas.TypeCheckpoint }

// withExactRestarts makes each T and the later records of its run name one start. A T has
// only the time at which it was written. It changes none of the events, which are in order.
func withExactRestarts(events []*schemas.Event) []*schemas.Event {
	if !slices.ContainsFunc(events, isRestart) {
		return events
	}
	events = slices.Clone(events)
	var start, restart *schemas.Event
	for i, e := range events {
		switch {
		case isRestart(e):
			restart = new(*e)
			events[i] = restart
		case e.EventType == schemas.TypeStart:
			start, restart = e, nil
		case restart == nil || !e.StartTime.Valid():
		case start != nil && e.StartTime == start.StartTime,
			fold.LaterBy(restart.EventTime, e.StartTime, dispatchSeconds):
			// The record still names the job's first start.
			events[i] = new(*e)
			events[i].StartTime = restart.StartTime
		case fold.Within(e.StartTime, restart.EventTime, dispatchSeconds):
			restart.StartTime = e.StartTime
		}
		if restart != nil && start != nil && e.Host != "" && e.Host == start.Host {
			// No record says what a restart is given, but on the same hosts it is the same.
			restart.AllocCPUs = start.AllocCPUs
			restart.AllocGPUs = start.AllocGPUs
			restart.AllocMemoryBytes = start.AllocMemoryBytes
		}
	}
	return events
}

// followCheckpoints marks the attempts that a later one goes on from. PBS then keeps
// counting, so the usage in each record includes that of the runs before it.
func followCheckpoints(job *accounting.Job, events []*schemas.Event) {
	if !slices.ContainsFunc(events, func(e *schemas.Event) bool { return isRestart(e) || isCheckpoint(e) }) {
		return
	}
	var stated schemas.Attempt // the usage in the last record that has any
	var unstated []int
	for i := range job.Attempts {
		attempt := &job.Attempts[i]
		for len(events) > 0 && fold.LaterBy(attempt.StartTime, events[0].EventTime, dispatchSeconds) {
			events = events[1:]
		}
		count := 0
		lastMoment := cmp.Or(attempt.EndTime, attempt.StartTime)
		for count < len(events) && !fold.LaterBy(events[count].EventTime, lastMoment, dispatchSeconds) {
			count++
		}
		ofRun := events[:count]
		restarts := slices.ContainsFunc(ofRun, func(e *schemas.Event) bool {
			return isRestart(e) && e.StartTime == attempt.StartTime
		})
		switch {
		case i == 0 && restarts:
			job.AddUntimedRun(attempt.StartTime)
		case restarts || i > 0 && job.Attempts[i-1].Checkpointed.Value() && countsEarlierRuns(job.ClosingRecord(i)):
			job.Attempts[i-1].Checkpointed = schemas.BoolOf(true)
		default:
			stated, unstated = schemas.Attempt{}, nil
		}
		if slices.ContainsFunc(ofRun, func(e *schemas.Event) bool { return stopsAtCheckpoint(e, attempt) }) {
			attempt.Checkpointed = schemas.BoolOf(true)
		}
		if !attempt.CPUSeconds.Valid() {
			unstated = append(unstated, i)
			continue
		}
		for _, index := range unstated {
			job.CarryCPUTime(index)
		}
		total := *attempt
		attempt.CPUSeconds = sinceEarlier(total.CPUSeconds, stated.CPUSeconds)
		attempt.EnergyJoules = sinceEarlier(total.EnergyJoules, stated.EnergyJoules)
		stated, unstated = total, nil
	}
}

func stopsAtCheckpoint(e *schemas.Event, attempt *schemas.Attempt) bool {
	return isCheckpoint(e) && e.State == schemas.Pending && attempt.Outcome == schemas.Requeued &&
		attempt.StartTime.Before(e.EventTime) && !fold.LaterBy(e.EventTime, attempt.EndTime, fold.SameMomentSeconds)
}

// countsEarlierRuns reports whether the record that ends a run states more run time than that run had.
// A checkpoint that can move to another host is restarted with an S, as if the job began anew.
func countsEarlierRuns(end *schemas.Event) bool {
	return end != nil && end.ElapsedSeconds.Value() > end.EndTime.SecondsSince(end.StartTime).Value()
}

// sinceEarlier returns how much a running total has grown. One that has fallen began anew, and counts whole.
func sinceEarlier(total, earlier schemas.Float) schemas.Float {
	if total.Value() < earlier.Value() {
		return total
	}
	return fold.Less(total, earlier)
}
