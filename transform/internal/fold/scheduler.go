// Package fold holds what the schedulers' packages have in common: what a
// scheduler must tell package transform, the order of events, and the rules
// that hold for every job.
package fold

import "github.com/joblake/joblake/schemas"

// Scheduler is all that package transform knows of one scheduler.
type Scheduler struct {
	// Name is its value in the scheduler column.
	Name string
	// Rank is the usual order of a job's records within one second. Lakes store
	// it in event_seq. It must follow from the kind of record, code and subtype.
	Rank func(*schemas.Event) int
	// HasPlace reports whether equal events in one file are different events.
	HasPlace func(*schemas.Event) bool
	// Part divides the ids of one job number into groups. A group is held in
	// memory whole, so each task of an array needs its own. It must not allocate.
	Part func(jobID string) uint32
	// PartsAreOneFamily says that the jobs of a number depend on its part 0, as the tasks
	// of a Slurm array do on its submission. Otherwise each group is a family of its own.
	PartsAreOneFamily bool
	// SettlesOwnZones is for a scheduler whose records mix exact and local times, so that
	// package zones must not move them whole.
	SettlesOwnZones bool
	// PriorityAttrs and ConstraintAttrs are the keys under which its records have those
	// values in attrs. Of a record that has several, the first in the list counts.
	PriorityAttrs, ConstraintAttrs []string
	// NewFolder returns a folder for one goroutine.
	NewFolder func() Folder
	// GistOf is needed if the rules read reasons. It returns what is kept of one of e's
	// reasons when its user is forgotten: words that tell nothing of a person, and from
	// which the rules conclude the same, such as "out of memory".
	GistOf func(e *schemas.Event, reason string) string
}

// Group names events of one scheduler that are handed to a [Folder] together.
type Group struct {
	Number int64
	Part   uint32
}

// Folder folds the events of one scheduler into jobs.
type Folder interface {
	// AddGroup takes all events of a group, at least one, in any order, and may
	// reorder them. Groups come in order. The events of a family's first group
	// stay valid until EndFamily, and others only during the call. labels has
	// the label of each event's last [Move], or is empty if none moved.
	AddGroup(g Group, events []*schemas.Event, labels []uint64, out *Output)
	// EndFamily folds what AddGroup held back.
	EndFamily(out *Output)
}

// Regrouper is the [Folder] of a scheduler that gives one job several numbers,
// so that an event's id does not tell which group it must be folded in.
type Regrouper interface {
	// Regroup appends at least one move for each event. It does not reorder them.
	Regroup(round int, g Group, events []*schemas.Event, moves []Move) []Move
}

// Move sends the event with the given index to a group.
type Move struct {
	Index int
	To    Group
	Label uint64
}
