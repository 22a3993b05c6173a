// Package pbs folds the accounting records of OpenPBS, PBS Professional and Torque into jobs.
package pbs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/accounting"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Scheduler is PBS's entry in the registry.
var Scheduler = fold.Scheduler{
	Name:            schemas.PBS,
	Rank:            rank,
	HasPlace:        accounting.IsResize,
	Part:            accounting.PartOf,
	PriorityAttrs:   []string{"Priority"},
	ConstraintAttrs: []string{"Resource_List.select", "Resource_List.nodes"},
	SettlesOwnZones: true,
	NewFolder:       accounting.NewFolder(rank, foldID),
}

const (
	letterRestart   = "T" // in the place of S, from a checkpoint
	letterMoved     = "M" // to another server
	letterLastPhase = "e" // of a run that gave back nodes
)

// rank is the place of a record's letter in this order: queued, others (such as qalter's), requeued,
// started, suspended, resumed, deleted, aborted, ended. R is before S, since a job can start again
// in the second of its requeue.
func rank(e *schemas.Event) int {
	const order = "Q?RSzrDAE"
	if e.EventCode == letterRestart {
		return strings.IndexByte(order, 'S')
	}
	if at := strings.Index(order, e.EventCode); at >= 0 {
		return at
	}
	return strings.IndexByte(order, '?')
}

// compare also knows that of two Q in one second, the one that made the job eligible is the later.
func compare(a, b *schemas.Event) int {
	if a.EventTime == b.EventTime && isQueued(a) && isQueued(b) {
		return cmp.Or(fold.CompareBools(a.EligibleTime.Valid(), b.EligibleTime.Valid()), strings.Compare(a.Queue, b.Queue))
	}
	return fold.CompareEvents(a, b, rank)
}

func isQueued(e *schemas.Event) bool { return e.EventType == schemas.TypeSubmit }

func isCancel(e *schemas.Event) bool { return e.EventType == schemas.TypeCancel }

func foldID(events []*schemas.Event, job *accounting.Job) {
	events = inTrueZone(events)
	slices.SortFunc(events, compare)
	accounting.BySubmission(events, impliedSubmissions(events), func(ofJob []*schemas.Event) {
		if strings.HasSuffix(ofJob[0].JobID, "[]") && !wasDeletedWhole(ofJob) {
			return
		}
		ofJob = withExactRestarts(ofJob)
		row := job.Read(ofJob)
		if at := slices.IndexFunc(ofJob, isQueued); at >= 0 {
			fold.Fill(&row.SubmitTime, ofJob[at].EventTime)
		}
		cancel(&job.Result, ofJob)
		suspend(&job.Result, ofJob)
		followCheckpoints(job, ofJob)
		addPhases(job, ofJob)
		job.Finish()
	})
}

// wasDeletedWhole reports whether an array left the queue before any of its tasks
// started. Any other array is no job, since its tasks are.
func wasDeletedWhole(events []*schemas.Event) bool {
	return slices.ContainsFunc(events, isCancel) && !slices.ContainsFunc(events, func(e *schemas.Event) bool {
		return e.EventType == schemas.TypeStart || e.EventType == schemas.TypeEnd
	})
}

// impliedSubmissions finds the job of each record that states no submit time, such as a D, and
// returns that job's. It is the last job submitted before the record. But a Q that comes
// over a day after that job's end begins a new one.
func impliedSubmissions(events []*schemas.Event) map[*schemas.Event]schemas.Time {
	if !slices.ContainsFunc(events, func(e *schemas.Event) bool { return !e.SubmitTime.Valid() }) {
		return nil
	}
	var stated []schemas.Time
	for _, e := range events {
		if e.SubmitTime.Valid() {
			stated = append(stated, e.SubmitTime)
		}
	}
	slices.SortFunc(stated, schemas.Time.Compare)

	implied := map[*schemas.Event]schemas.Time{}
	var current, ended schemas.Time
	for _, e := range events {
		for len(stated) > 0 && !fold.LaterBy(stated[0], e.EventTime, fold.SameMomentSeconds) {
			if current.Before(stated[0]) {
				current, ended = stated[0], schemas.Time{}
			}
			stated = stated[1:]
		}
		isNew := !current.Valid() || isQueued(e) && fold.LaterBy(e.EventTime, ended, fold.SilenceSeconds)
		switch {
		case e.SubmitTime.Valid():
		case isNew && len(stated) > 0 && fold.Within(stated[0], e.EventTime, fold.SilenceSeconds):
			// The record's local time is too early.
			current, ended = stated[0], schemas.Time{}
		case isNew:
			current, ended = e.EventTime, schemas.Time{}
		}
		if !e.SubmitTime.Valid() {
			implied[e] = current
		}
		if isCancel(e) || e.EventType == schemas.TypeEnd {
			ended = e.EventTime
		}
	}
	return implied
}
