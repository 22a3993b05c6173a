// Package lsf folds the records of lsb.acct into jobs.
package lsf

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/accounting"
)

// Scheduler is LSF's entry in the registry.
var Scheduler = accounting.NewScheduler(schemas.LSF, accounting.RankByStart, foldID)

// foldID tells jobs apart by their submit time, which a requeue keeps.
func foldID(events []*schemas.Event, job *accounting.Job) {
	// A resize has no submit time. It belongs to the job whose record comes next.
	var submitted map[*schemas.Event]schemas.Time
	if slices.ContainsFunc(events, isResize) {
		submitted = map[*schemas.Event]schemas.Time{}
		var next schemas.Time
		for _, e := range slices.Backward(events) {
			if !isResize(e) {
				next = e.SubmitTime
			}
			submitted[e] = next
		}
	}
	accounting.BySubmission(events, submitted, func(ofJob []*schemas.Event) {
		if slices.ContainsFunc(ofJob, isFinish) {
			foldJob(ofJob, job)
		}
	})
}

func isResize(e *schemas.Event) bool { return e.EventType == schemas.TypeOther }

func isFinish(e *schemas.Event) bool { return e.EventType == schemas.TypeAccounting }

func foldJob(events []*schemas.Event, job *accounting.Job) {
	row := job.Read(events)
	markRequeues(job.Attempts, events)
	switch {
	case row.State == schemas.Completed:
		row.NativeState = "DONE"
	case schemas.IsOver(row.State):
		row.NativeState = "EXIT"
	}
	job.Finish()
}

// markRequeues finds the runs that were killed to be requeued. Without exitInfo,
// only a later record of the job tells them from failures.
func markRequeues(attempts []schemas.Attempt, events []*schemas.Event) {
	last := events[len(events)-1]
	for i := range attempts {
		attempt := &attempts[i]
		hasLaterRecord := i < len(attempts)-1 || accounting.NeverRan(last) && !last.EventTime.Before(attempt.EndTime)
		if attempt.Outcome == schemas.Failed && hasLaterRecord {
			attempt.Outcome, attempt.ExitCode, attempt.ExitSignal = schemas.Requeued, schemas.Int{}, schemas.Int{}
		}
	}
}
