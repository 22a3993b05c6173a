package gridengine

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/accounting"
	"github.com/joblake/joblake/transform/internal/fold"
)

// isUnlabelled is true for the run of a parallel job as older releases of qacct print
// it, without the pe_taskid that tells the job's own record from those of its tasks.
func isUnlabelled(e *schemas.Event) bool { return e.EventSubtype != "" && e.StartTime.Valid() }

// cutSteps takes out the records of the tasks of a parallel job, in the order of their starts.
func cutSteps(events []*schemas.Event) (own, steps []*schemas.Event) {
	if !slices.ContainsFunc(events, func(e *schemas.Event) bool { return e.StepID != "" || isUnlabelled(e) }) {
		return events, nil
	}
	isTask := findTasks(events)
	for _, e := range events {
		if e.StepID != "" || isTask[e] {
			steps = append(steps, e)
		} else {
			own = append(own, e)
		}
	}
	slices.SortStableFunc(steps, func(a, b *schemas.Event) int { return a.StartTime.Compare(b.StartTime) })
	return own, steps
}

// findTasks tells which unlabelled records are of tasks. The runs of a job never overlap,
// and a run is submitted no later than its tasks, and outlasts them.
func findTasks(events []*schemas.Event) map[*schemas.Event]bool {
	var runs, unlabelled []*schemas.Event
	for _, e := range events {
		if isUnlabelled(e) {
			unlabelled = append(unlabelled, e)
		} else if e.StepID == "" && e.StartTime.Valid() {
			runs = append(runs, e)
		}
	}
	seconds := func(e *schemas.Event) float64 { return e.EndTime.SecondsSince(e.StartTime).Value() }
	slices.SortStableFunc(unlabelled, func(a, b *schemas.Event) int {
		return cmp.Or(a.SubmitTime.Compare(b.SubmitTime), cmp.Compare(seconds(b), seconds(a)))
	})
	isTask := map[*schemas.Event]bool{}
	for _, e := range unlabelled {
		isWithin := func(run *schemas.Event) bool {
			overlaps := e.StartTime.Before(run.EndTime) && !e.EndTime.Before(run.StartTime)
			// This holds whatever the clock of the task's host says.
			wasSubmittedByRun := !e.SubmitTime.Before(run.StartTime) && e.SubmitTime.Before(run.EndTime)
			return overlaps || wasSubmittedByRun || e.StartTime == run.StartTime
		}
		// Grid Engine 6 gives a task no submit time.
		isTask[e] = !e.SubmitTime.Valid() || slices.ContainsFunc(runs, isWithin)
		if !isTask[e] {
			runs = append(runs, e)
		}
	}
	return isTask
}

// addSteps gives an attempt the usage and hosts of the steps that started during it,
// which its own record leaves out. It returns those that started later.
func addSteps(job *accounting.Job, index int, steps []*schemas.Event) (later []*schemas.Event) {
	attempt, count := &job.Attempts[index], 0
	// Each host has its own clock.
	const skewSeconds = 60
	var nextStart schemas.Time
	if index+1 < len(job.Attempts) {
		nextStart = job.Attempts[index+1].StartTime
	}
	for len(steps) > 0 && fold.StartsBefore(steps[0], attempt, skewSeconds) {
		steps = steps[1:] // The log lacks their run.
	}
	for _, step := range steps {
		isAfterEnd := attempt.EndTime.Before(step.StartTime)
		isOfNextRun := nextStart.Valid() && !step.StartTime.Before(nextStart) ||
			isAfterEnd && fold.Within(step.StartTime, nextStart, skewSeconds)
		if isOfNextRun || fold.LaterBy(step.StartTime, attempt.EndTime, skewSeconds) {
			break
		}
		attempt.CPUSeconds = attempt.CPUSeconds.Add(step.CPUSeconds)
		attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(step.MemoryBytes)
		job.Job.MaxRSSBytes = job.Job.MaxRSSBytes.Max(step.MaxRSSBytes)
		count++
	}
	if count > 0 {
		job.Count(steps[:count])
		hosts := make([]string, count)
		for i, step := range steps[:count] {
			hosts[i] = step.Host
		}
		attempt.Hosts, job.HasSeveralPeaks = accounting.AddHosts(attempt.Hosts, hosts), true
	}
	return steps[count:]
}
