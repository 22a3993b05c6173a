// Package lsf folds the records of lsb.acct, and the reports in jobs' output, into jobs.
package lsf

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/accounting"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Scheduler is LSF's entry in the registry.
var Scheduler = fold.Scheduler{
	Name:            schemas.LSF,
	Rank:            accounting.RankByStart,
	HasPlace:        accounting.IsResize,
	Part:            accounting.PartOf,
	ConstraintAttrs: []string{"resReq"},
	NewFolder:       accounting.NewFolder(accounting.RankByStart, foldID),
}

// foldID tells jobs apart by their submit time, which a requeue keeps.
func foldID(events []*schemas.Event, job *accounting.Job) {
	accounting.BySubmission(events, impliedSubmissions(events), func(ofJob []*schemas.Event) {
		if slices.ContainsFunc(ofJob, isFinish) {
			foldJob(ofJob, job)
		}
	})
}

// impliedSubmissions finds the job of each resize, and of each report of an old release,
// which state no submit time. That is the job whose record comes next, if it had been submitted.
func impliedSubmissions(events []*schemas.Event) map[*schemas.Event]schemas.Time {
	if !slices.ContainsFunc(events, func(e *schemas.Event) bool { return !e.SubmitTime.Valid() }) {
		return nil
	}
	implied := map[*schemas.Event]schemas.Time{}
	var next *schemas.Event
	for _, e := range slices.Backward(events) {
		switch {
		case e.SubmitTime.Valid():
			implied[e] = e.SubmitTime
		case next != nil && continues(next, e):
			implied[e] = implied[next]
		default:
			implied[e] = e.EventTime
		}
		if isFinish(e) {
			next = e
		}
	}
	return implied
}

// continues reports whether next is a later record of the job of e, which has no submit time.
func continues(next, e *schemas.Event) bool {
	if next.SubmitTime.Valid() {
		return !e.EventTime.Before(next.SubmitTime)
	}
	return !fold.OwnersDiffer(e.UserName, next.UserName) &&
		(e.State == schemas.Pending || !fold.LaterBy(next.StartTime, e.EventTime, fold.SilenceSeconds))
}

func isResize(e *schemas.Event) bool { return e.EventType == schemas.TypeOther }

func isFinish(e *schemas.Event) bool { return e.EventType == schemas.TypeAccounting }

func foldJob(events []*schemas.Event, job *accounting.Job) {
	row := job.Read(events)
	markRequeues(job.Attempts, events)
	if slices.ContainsFunc(events, isResize) {
		addParts(job, events)
	}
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
			attempt.Outcome = schemas.Requeued
			attempt.ExitCode = schemas.Int{}
			attempt.ExitSignal = schemas.Int{}
		}
	}
}

// addParts bills each resize's allocation up to that resize. The record that ends the run has the last.
func addParts(job *accounting.Job, events []*schemas.Event) {
	resizes := slices.DeleteFunc(slices.Clone(events), func(e *schemas.Event) bool { return !accounting.IsResize(e) })
	for i := range job.Attempts {
		attempt := &job.Attempts[i]
		var parts []accounting.Part
		for ; len(resizes) > 0 && !attempt.EndTime.Before(resizes[0].EventTime); resizes = resizes[1:] {
			e := resizes[0]
			if e.EventTime.Before(attempt.StartTime) {
				job.AddUntimedRun(e.EventTime)
				continue
			}
			size := fold.AllocationIn(e)
			// A resize does not count GPUs, so they are taken to go with the hosts.
			if gpus, nodes := attempt.AllocGPUs, attempt.AllocNodes.Value(); gpus.Valid() && nodes > 0 {
				size.GPUs = schemas.IntOf(gpus.Value() * size.Nodes.Value() / nodes)
			}
			parts = append(parts, accounting.Part{Until: e.EventTime, Size: size})
			attempt.Hosts = accounting.AddHosts(attempt.Hosts, strings.Split(e.Host, ","))
		}
		job.Resize(i, parts)
	}
}
