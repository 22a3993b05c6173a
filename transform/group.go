package transform

import (
	"fmt"
	"math"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Group names events that are held in memory together, as a rule those of one
// job id. It is for package pipeline, not for users, who call [Folder.Fold].
//
// Events are folded in bounded memory in these steps:
//
//  1. Group them by [GroupOf], in any order within a group.
//  2. Call both numbers of every [Link] linked. Calling more numbers linked
//     changes no row.
//  3. Pass all groups of linked numbers through each round of [Folder.Regroup],
//     and after each round group the events by where they were moved. Keep the
//     labels of the last round. Events of other numbers have the label 0.
//  4. Call [Folder.AddGroup] in order of scheduler, number and part, and
//     [Folder.EndFamily] after the last group of each [Group.Family].
//
// Every job comes out of the family of its job_number, so jobs with one id meet
// and get different keys. With only some of the events, the steps give wrong jobs
// for the numbers that lack any, but never panic.
type Group struct {
	Scheduler uint8 // its place in the registry, below 128
	Number    int64 // job_number
	Part      uint32
}

// GroupOf returns the group of an event, a job or an attempt. Different ids may
// share a group. It fails for an unknown scheduler, and otherwise does not
// allocate. It is for package pipeline, not for users.
func GroupOf(scheduler, jobID string, number schemas.Int) (Group, error) {
	index, known := findScheduler(scheduler)
	if !known {
		return Group{}, unknownScheduler(scheduler, jobID)
	}
	return Group{index, number.Value(), schedulers[index].Part(jobID)}, nil
}

// Family returns the range of groups that one [Folder] must see in order, and
// that are folded again together when one of them changes.
func (g Group) Family() (first, last Group) {
	first, last = g, g
	if int(g.Scheduler) < len(schedulers) && schedulers[g.Scheduler].PartsAreOneFamily {
		first.Part, last.Part = 0, math.MaxUint32
	}
	return first, last
}

// Link returns the raw number of an event that may belong with events of
// another group. It is for package pipeline, not for users.
//
// That is so if raw_job_number differs from job_number, and also for the task
// that keeps its array's number: 123_4 with the raw number 123 belongs with the
// records that say only 123. So Link reads four columns: scheduler, job_id,
// job_number and raw_job_number.
func Link(e *schemas.Event) (rawNumber int64, ok bool) {
	if !e.RawJobNumber.Valid() {
		return 0, false
	}
	if e.RawJobNumber != e.JobNumber {
		return e.RawJobNumber.Value(), true
	}
	index, known := findScheduler(e.Scheduler)
	if known && schedulers[index].Part(e.JobID) != 0 {
		return e.RawJobNumber.Value(), true
	}
	return 0, false
}

// RegroupRounds is how many rounds of [Folder.Regroup] linked numbers go
// through. It is for package pipeline, not for users.
const RegroupRounds = 2

// Regroup calls move at least once for each event of a group, also for one that
// stays. An event may be moved to several groups, but never twice to one, and
// only to linked numbers. Rounds count from 0. Regroup does not reorder or keep
// the events. It is for package pipeline, not for users.
func (f *Folder) Regroup(round int, g Group, events []*schemas.Event, move func(index int, to Group, label uint64)) {
	regrouper, regroups := f.folderOf(g).(fold.Regrouper)
	if !regroups {
		for i := range events {
			move(i, g, 0)
		}
		return
	}
	f.moves = regrouper.Regroup(round, fold.Group{Number: g.Number, Part: g.Part}, f.settleInOrder(g, events), f.moves[:0])
	for _, m := range f.moves {
		move(m.Index, Group{g.Scheduler, m.To.Number, m.To.Part}, m.Label)
	}
}

// AddGroup takes all events of a group, and emits the jobs that they decide. It
// is for package pipeline, not for users.
//
// labels has one label for each event, or is empty if all are 0. AddGroup may
// reorder both slices, and keeps neither. The events of a family's first group
// must stay valid until [Folder.EndFamily], and others only during the call.
func (f *Folder) AddGroup(g Group, events []*schemas.Event, labels []uint64, emit func(*Result)) {
	folder := f.folderOf(g)
	if folder == nil || len(events) == 0 {
		return
	}
	f.current = folder
	events, labels = f.settleAndMerge(g, events, labels)
	folder.AddGroup(fold.Group{Number: g.Number, Part: g.Part}, events, labels, f.outputTo(emit))
}

// EndFamily emits the jobs that had to wait for the family's last group. It is
// for package pipeline, not for users.
func (f *Folder) EndFamily(emit func(*Result)) {
	if f.current == nil {
		return
	}
	f.current.EndFamily(f.outputTo(emit))
	f.current, f.hasNotes = nil, false
	f.out.ForgetKeys()
}

// folderOf returns the folder of the group's scheduler. If there is no such
// scheduler, it notes the error and returns nil.
func (f *Folder) folderOf(g Group) fold.Folder {
	if int(g.Scheduler) >= len(schedulers) {
		f.err = fmt.Errorf("job number %d has scheduler %d, which is not in the registry", g.Number, g.Scheduler)
		return nil
	}
	if f.folders[g.Scheduler] == nil {
		f.folders[g.Scheduler] = schedulers[g.Scheduler].NewFolder()
	}
	return f.folders[g.Scheduler]
}

func (f *Folder) outputTo(emit func(*Result)) *fold.Output {
	f.out.Cluster, f.out.Receiver = f.Cluster, (*receiver)(f)
	f.emit = emit
	return &f.out
}
