// Package accounting holds the rules that PBS, LSF and Grid Engine have in common.
// Each has one log, in which one record sums up each run of a job.
package accounting

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// NewFolder returns a scheduler's [fold.Scheduler.NewFolder]. foldID is given the events of
// each id in the order of rank. It may reorder them, and folds each of their jobs with job.
func NewFolder(rank func(*schemas.Event) int, foldID func(events []*schemas.Event, job *Job)) func() fold.Folder {
	return func() fold.Folder { return &folder{rank: rank, foldID: foldID} }
}

// IsResize reports whether e changes the size of a running job. That can happen twice in a second.
func IsResize(e *schemas.Event) bool { return e.EventSubtype == schemas.SubtypeResize }

// RankByStart is the rank for a log of ended runs. A record with a subtype, other than a
// resize, is of a job that did not start. It comes after a run that ends in the same second.
func RankByStart(e *schemas.Event) int {
	if IsResize(e) {
		return 0
	}
	return min(len(e.EventSubtype), 1)
}

type folder struct {
	rank   func(*schemas.Event) int
	foldID func([]*schemas.Event, *Job)
	job    Job
}

func (f *folder) AddGroup(_ fold.Group, events []*schemas.Event, _ []uint64, out *fold.Output) {
	f.job.Output = out
	for ofID := range fold.ByID(events) {
		slices.SortFunc(ofID, func(a, b *schemas.Event) int { return fold.CompareEvents(a, b, f.rank) })
		f.job.eventsOfID = len(ofID)
		f.foldID(f.job.setAsideRepeats(ofID), &f.job)
	}
}

func (*folder) EndFamily(*fold.Output) {}

// splitID returns the array and the task of 18[3], 18[] or 7120.3, and nothing for a plain id.
func splitID(jobID string) (parent, task string) {
	for i := range len(jobID) {
		if jobID[i] == '[' || jobID[i] == '.' {
			return jobID[:i], strings.TrimSuffix(jobID[i+1:], "]")
		}
	}
	return "", ""
}

// PartOf gives each task of an array its own group, since none depends on another.
func PartOf(jobID string) uint32 {
	_, task := splitID(jobID)
	return uint32(schemas.LeadingNumber(task).Value())
}

// BySubmission calls each with the events of each job of one id. The job of an event is
// known by its submit time: the one in implied, which may be nil, else its own. It may
// reorder the events.
func BySubmission(events []*schemas.Event, implied map[*schemas.Event]schemas.Time, each func([]*schemas.Event)) {
	compare := func(a, b *schemas.Event) int {
		return cmp.Or(implied[a], a.SubmitTime).Compare(cmp.Or(implied[b], b.SubmitTime))
	}
	slices.SortStableFunc(events, compare)
	for len(events) > 0 {
		var ofJob []*schemas.Event
		ofJob, events = fold.CutSeries(events, func(a, b *schemas.Event) bool { return compare(a, b) == 0 })
		each(ofJob)
	}
}
