package transform

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// FoldVersion goes up whenever the same events would fold into other rows.
const FoldVersion = 1

// Result is one job with its attempts.
type Result struct {
	Job      schemas.Job
	Attempts []schemas.Attempt
	// Warnings tell of values that were left out, each naming the job.
	Warnings []string
}

// Folder folds events into jobs. It reuses its memory from call to call, so
// each goroutine needs its own.
type Folder struct {
	// Cluster is the name that each job_key starts with.
	Cluster string

	folders [len(schedulers)]fold.Folder
	current fold.Folder // of the family that has not ended
	out     fold.Output
	moves   []fold.Move
	err     error

	// Only Fold uses these.
	grouped, moved []groupedEvent
	events         []*schemas.Event
	labels         []uint64
}

type groupedEvent struct {
	group Group
	label uint64
	event *schemas.Event
}

// Fold calls emit for each job that the events tell of. The Result is valid
// only during that call.
//
// It needs all merged events of the jobs: those of an HTCondor job id, or the
// Slurm events that job_number and raw_job_number connect. Fold may reorder the
// slice, and reads only the fields before Attrs. It leaves out the events of an
// unknown scheduler, which [Folder.Err] then reports.
func (f *Folder) Fold(events []*schemas.Event, emit func(*Result)) {
	f.err = nil
	linked := f.groupEvents(events)
	for round := 0; linked && round < RegroupRounds; round++ {
		f.regroupAll(round)
	}
	for rest := f.grouped; len(rest) > 0; {
		g := rest[0].group
		rest = f.takeGroup(rest)
		f.AddGroup(g, f.events, f.labels, emit)
		if _, last := g.Family(); len(rest) == 0 || compareGroups(rest[0].group, last) > 0 {
			f.EndFamily(emit)
		}
	}
}

// Err returns an error if events were left out because their scheduler is
// unknown. Each call of [Folder.Fold] begins with none.
func (f *Folder) Err() error { return f.err }

// groupEvents fills f.grouped, and reports whether any event has a [Link].
func (f *Folder) groupEvents(events []*schemas.Event) (linked bool) {
	f.grouped = f.grouped[:0]
	var previous *schemas.Event
	var g Group
	for _, e := range events {
		// Neighbours mostly have the same ids, and so the same group and link.
		if previous == nil || e.RawJobNumber != previous.RawJobNumber || fold.CompareIDs(e, previous) != 0 {
			next, err := GroupOf(e.Scheduler, e.JobID, e.JobNumber)
			if err != nil {
				f.err = cmp.Or(f.err, err)
				continue
			}
			_, hasLink := Link(e)
			previous, g, linked = e, next, linked || hasLink
		}
		f.grouped = append(f.grouped, groupedEvent{group: g, event: e})
	}
	sortByGroup(f.grouped)
	return linked
}

// regroupAll treats every number as linked, which saves a search for those that are.
func (f *Folder) regroupAll(round int) {
	f.moved = f.moved[:0]
	for rest := f.grouped; len(rest) > 0; {
		g := rest[0].group
		rest = f.takeGroup(rest)
		f.Regroup(round, g, f.events, func(index int, to Group, label uint64) {
			f.moved = append(f.moved, groupedEvent{to, label, f.events[index]})
		})
	}
	f.grouped, f.moved = f.moved, f.grouped
	sortByGroup(f.grouped)
}

// takeGroup puts the first group into f.events and f.labels.
func (f *Folder) takeGroup(grouped []groupedEvent) (rest []groupedEvent) {
	events, labels := f.events[:0], f.labels[:0]
	for i := 0; i < len(grouped) && grouped[i].group == grouped[0].group; i++ {
		events, labels = append(events, grouped[i].event), append(labels, grouped[i].label)
	}
	f.events, f.labels = events, labels
	return grouped[len(events):]
}

func sortByGroup(grouped []groupedEvent) {
	for i := 1; i < len(grouped); i++ {
		if a, b := &grouped[i-1].group, &grouped[i].group; *a != *b && compareGroups(*a, *b) > 0 {
			slices.SortFunc(grouped, func(a, b groupedEvent) int { return compareGroups(a.group, b.group) })
			return
		}
	}
}

func compareGroups(a, b Group) int {
	switch {
	case a.Scheduler != b.Scheduler:
		return cmp.Compare(a.Scheduler, b.Scheduler)
	case a.Number != b.Number:
		return cmp.Compare(a.Number, b.Number)
	default:
		return cmp.Compare(a.Part, b.Part)
	}
}
