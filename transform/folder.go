package transform

import (
	"fmt"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
	"github.com/joblake/joblake/transform/internal/zones"
)

// FoldVersion goes up whenever the same events would fold into other rows.
const FoldVersion = 3

// RegroupRounds is how many rounds of [Folder.Regroup] linked numbers go through.
const RegroupRounds = 2

// Result is one job with its attempts and warnings.
type Result = fold.Result

// Folder folds merged events into jobs, one [Group] at a time, so that memory stays bounded:
//
//  1. Group the events by [GroupOf], in any order within a group.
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
//
// A Folder reads only the fields of an event before Attrs. It reuses its memory
// from call to call, so each goroutine needs its own.
type Folder struct {
	// Cluster is the name that each job_key starts with.
	Cluster string

	folders [len(schedulers)]fold.Folder
	current fold.Folder // of the family that has not ended
	out     fold.Output
	moves   []fold.Move
	zones   zones.Screen
	err     error
}

// Regroup calls move at least once for each event of a group, also for one that
// stays. An event may be moved to several groups, but never twice to one, and
// only to linked numbers. Rounds count from 0. Regroup does not reorder or keep
// the events.
func (f *Folder) Regroup(round int, g Group, events []*schemas.Event, move func(index int, to Group, label uint64)) {
	regrouper, regroups := f.folderOf(g).(fold.Regrouper)
	if !regroups {
		for i := range events {
			move(i, g, 0)
		}
		return
	}
	events = f.settleInOrder(g, events)
	f.moves = regrouper.Regroup(round, fold.Group{Number: g.Number, Part: g.Part}, events, f.moves[:0])
	for _, m := range f.moves {
		move(m.Index, Group{g.Scheduler, m.To.Number, m.To.Part}, m.Label)
	}
}

// AddGroup takes all events of a group, and emits the jobs that they decide. A
// Result is valid only during the call of emit.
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

// EndFamily emits the jobs that had to wait for the family's last group.
func (f *Folder) EndFamily(emit func(*Result)) {
	if f.current == nil {
		return
	}
	f.current.EndFamily(f.outputTo(emit))
	f.current = nil
	f.out.ForgetKeys()
}

// Counted returns one event for each stored one that is part of the job which is being
// emitted. Each has the identity of that one, and so the event_time at which it is stored,
// even if the fold has moved it to another hour, zone or year.
func (f *Folder) Counted() []*schemas.Event { return f.out.Counted }

// Err returns an error if a group was left out because its scheduler is unknown.
func (f *Folder) Err() error { return f.err }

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
	f.out.Cluster, f.out.Emit = f.Cluster, emit
	return &f.out
}
