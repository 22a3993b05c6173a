// Package gridengine folds the records of Grid Engine's accounting file into jobs.
package gridengine

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/accounting"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Scheduler is Grid Engine's entry in the registry.
var Scheduler = accounting.NewScheduler(schemas.GridEngine, accounting.RankByStart, foldID)

// isStep is true for the record of one task of a parallel job.
func isStep(e *schemas.Event) bool { return e.StepID != "" }

func foldID(events []*schemas.Event, job *accounting.Job) {
	var steps []*schemas.Event
	if slices.ContainsFunc(events, isStep) {
		steps = slices.DeleteFunc(slices.Clone(events), func(e *schemas.Event) bool { return !isStep(e) })
		slices.SortStableFunc(steps, func(a, b *schemas.Event) int { return a.StartTime.Compare(b.StartTime) })
		events = slices.DeleteFunc(slices.Clone(events), isStep)
	}
	for len(events) > 0 {
		count := 1
		for count < len(events) && !startsNewJob(events[count], events[count-1]) {
			count++
		}
		row := job.Read(events[:count])
		addFailedStarts(row, events[:count])
		for i := range job.Attempts {
			steps = addSteps(job, i, steps)
		}
		job.Finish()
		events = events[count:]
	}
}

// startsNewJob tells an id that is used again from a requeue, which also resets the submit time.
func startsNewJob(e, previous *schemas.Event) bool {
	if e.SubmitTime == previous.SubmitTime {
		return false
	}
	return fold.OwnersDiffer(e.UserName, previous.UserName) ||
		previous.State != schemas.Pending && fold.LaterBy(e.SubmitTime, previous.EventTime, fold.SilenceSeconds)
}

func addFailedStarts(job *schemas.Job, events []*schemas.Event) {
	for _, e := range events {
		if !accounting.NeverRan(e) || e.State != schemas.Failed {
			continue
		}
		job.FailedStartCount = job.FailedStartCount.Add(schemas.IntOf(1))
		if e.Host != "" {
			job.FailedStartHosts = append(job.FailedStartHosts, e.Host)
		}
	}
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
	for len(steps) > 0 && (!steps[0].StartTime.Valid() || fold.LaterBy(attempt.StartTime, steps[0].StartTime, skewSeconds)) {
		steps = steps[1:] // The log lacks their run.
	}
	for _, step := range steps {
		isPast := attempt.EndTime.Before(step.StartTime)
		if fold.LaterBy(step.StartTime, attempt.EndTime, skewSeconds) || nextStart.Valid() &&
			(!step.StartTime.Before(nextStart) || isPast && fold.Within(step.StartTime, nextStart, skewSeconds)) {
			break
		}
		attempt.CPUSeconds, attempt.PeakMemoryBytes = attempt.CPUSeconds.Add(step.CPUSeconds), attempt.PeakMemoryBytes.Max(step.MemoryBytes)
		job.Job.MaxRSSBytes = job.Job.MaxRSSBytes.Max(step.MaxRSSBytes)
		count++
	}
	if count > 0 {
		job.Count(steps[:count])
		attempt.Hosts = withHostsOf(steps[:count], attempt.Hosts)
	}
	return steps[count:]
}

// withHostsOf lists the other hosts by name, after the one that ran the job's script.
func withHostsOf(steps []*schemas.Event, first []string) []string {
	var others []string
	for _, step := range steps {
		if step.Host != "" && !slices.Contains(first, step.Host) {
			others = append(others, step.Host)
		}
	}
	slices.Sort(others)
	return append(first, slices.Compact(others)...)
}
