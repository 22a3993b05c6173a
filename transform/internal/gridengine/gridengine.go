// Package gridengine folds the records of Grid Engine's accounting file, and of qacct, into jobs.
package gridengine

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/accounting"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Scheduler is Grid Engine's entry in the registry.
var Scheduler = fold.Scheduler{
	Name: schemas.GridEngine,
	Rank: accounting.RankByStart,
	// All failed starts of a submission have its time, so those on one host are equal lines.
	HasPlace:        accounting.NeverRan,
	Part:            accounting.PartOf,
	PriorityAttrs:   []string{"priority"},
	ConstraintAttrs: []string{"category", "hard_resources"},
	NewFolder:       accounting.NewFolder(accounting.RankByStart, foldID),
}

func foldID(events []*schemas.Event, job *accounting.Job) {
	events, steps := cutSteps(events)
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
