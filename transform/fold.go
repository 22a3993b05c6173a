package transform

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
	"github.com/joblake/joblake/transform/internal/zones"
)

// FoldVersion goes up whenever the same events would fold into other rows.
const FoldVersion = 3

// Result is one job with its attempts.
type Result struct {
	Job      schemas.Job
	Attempts []schemas.Attempt
	// Warnings tell of values that were left out, each naming the job, and of records
	// that were read in the wrong zone or year, in words that are the same for many jobs.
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
	emit    func(*Result)
	moves   []fold.Move
	zones   zones.Screen
	// hasNotes says that the times of some events of the family were settled.
	hasNotes bool
	err      error

	// Only Fold uses these.
	segments, moved []segment
	events          []*schemas.Event // of one group
	labels          []uint64
	indexes         []int
}

// segment is neighbours in the slice given to Fold that have one group and label.
type segment struct {
	group    Group
	label    uint64
	from, to int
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
	linked := f.findSegments(events)
	for round := 0; linked && round < RegroupRounds; round++ {
		f.regroupAll(round, events)
	}
	for rest := f.segments; len(rest) > 0; {
		var ofGroup []segment
		ofGroup, rest = fold.CutSeries(rest, sameGroup)
		g := ofGroup[0].group
		f.labels = f.labels[:0]
		for _, s := range ofGroup {
			for i := s.from; linked && i < s.to; i++ {
				f.labels = append(f.labels, s.label)
			}
		}
		f.AddGroup(g, f.collect(ofGroup, events, !linked), f.labels, emit)
		if _, last := g.Family(); len(rest) == 0 || compareGroups(rest[0].group, last) > 0 {
			f.EndFamily(emit)
		}
	}
}

// Err returns an error if events were left out because their scheduler is
// unknown. Each call of [Folder.Fold] begins with none.
func (f *Folder) Err() error { return f.err }

// findSegments fills f.segments, and reports whether any event has a [Link].
func (f *Folder) findSegments(events []*schemas.Event) (linked bool) {
	f.segments = f.segments[:0]
	for from := 0; from < len(events); {
		e, to := events[from], from+1
		for to < len(events) && sameIDs(e, events[to]) {
			to++
		}
		if g, err := GroupOf(e.Scheduler, e.JobID, e.JobNumber); err != nil {
			f.err = cmp.Or(f.err, err)
		} else {
			_, hasLink := Link(e)
			f.segments, linked = append(f.segments, segment{g, 0, from, to}), linked || hasLink
		}
		from = to
	}
	slices.SortFunc(f.segments, compareSegments)
	return linked
}

func sameIDs(a, b *schemas.Event) bool {
	return a.JobNumber == b.JobNumber && a.RawJobNumber == b.RawJobNumber && a.JobID == b.JobID && a.Scheduler == b.Scheduler
}

// regroupAll treats every number as linked, which saves a search for those that are.
func (f *Folder) regroupAll(round int, events []*schemas.Event) {
	f.moved = f.moved[:0]
	for rest := f.segments; len(rest) > 0; {
		var ofGroup []segment
		ofGroup, rest = fold.CutSeries(rest, sameGroup)
		f.indexes = f.indexes[:0]
		for _, s := range ofGroup {
			for i := s.from; i < s.to; i++ {
				f.indexes = append(f.indexes, i)
			}
		}
		f.Regroup(round, ofGroup[0].group, f.collect(ofGroup, events, true), f.noteMove)
	}
	f.segments, f.moved = f.moved, f.segments
	slices.SortFunc(f.segments, compareSegments)
}

func (f *Folder) noteMove(indexInGroup int, to Group, label uint64) {
	index := f.indexes[indexInGroup]
	if n := len(f.moved); n > 0 {
		if last := &f.moved[n-1]; last.to == index && last.group == to && last.label == label {
			last.to++
			return
		}
	}
	f.moved = append(f.moved, segment{to, label, index, index + 1})
}

// collect returns the events of the segments. inPlace allows it to return a part
// of events itself, which is safe unless they are reordered and other segments
// hold them too.
func (f *Folder) collect(segments []segment, events []*schemas.Event, inPlace bool) []*schemas.Event {
	if inPlace && len(segments) == 1 {
		return events[segments[0].from:segments[0].to]
	}
	f.events = f.events[:0]
	for _, s := range segments {
		f.events = append(f.events, events[s.from:s.to]...)
	}
	return f.events
}

func sameGroup(a, b segment) bool { return a.group == b.group }

func compareSegments(a, b segment) int { return compareGroups(a.group, b.group) }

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
