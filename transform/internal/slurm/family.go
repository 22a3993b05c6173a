package slurm

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// folder folds the groups of one job number: first part 0, with the records of 123 and
// 123_[5-8], and then a group for each task, such as 123_4.
//
// A task takes its submit time and kill requests from part 0, so that is held in memory.
// It is folded last, since only the tasks may show that 123 is an array and no job.
type folder struct {
	regrouper

	number int64
	// heldEvents and heldLabels are part 0, until readHeld sorts it into jobs.
	heldEvents []*schemas.Event
	heldLabels []uint64
	heldIsRead bool
	// candidates is the jobs whose raw number is the family's, earliest first.
	candidates []rawJob
	// deferred is the other jobs that are folded with them.
	deferred []rawJob
	// heldParts is the parts, sorted, of the ids in part 0.
	heldParts []uint32

	labelled []labelledEvent
	split    [][]*schemas.Event
	tasks    []rawJob
	job      jobFolder
}

type labelledEvent struct {
	label label
	event *schemas.Event
}

// AddGroup holds part 0, and folds the tasks or components of any other.
func (f *folder) AddGroup(g fold.Group, events []*schemas.Event, labels []uint64, out *fold.Output) {
	f.number = g.Number
	if g.Part == 0 {
		f.heldEvents, f.heldLabels = append(f.heldEvents[:0], events...), append(f.heldLabels[:0], labels...)
		return
	}
	f.readHeld()
	// Part 0 may hold a task with this id too: the one that kept the array's number. Jobs
	// with one id may have one key, so they must be folded together, and these wait for that one.
	_, mustWait := slices.BinarySearch(f.heldParts, g.Part)
	if mustWait {
		events = cloneEvents(events)
	}
	var unlabelled []*schemas.Event
	f.tasks, unlabelled = f.appendLabelled(f.tasks[:0], events, labels)
	f.splitEachID(unlabelled)
	for _, records := range f.split {
		f.tasks = append(f.tasks, newRawJob(0, records))
	}
	if mustWait {
		f.deferred = append(f.deferred, f.tasks...)
		return
	}
	for i := range f.tasks {
		f.follow(&f.tasks[i])
		f.foldRawJob(&f.tasks[i], len(f.tasks) > 1, out)
	}
	out.ForgetKeys()
}

// EndFamily folds part 0 and the jobs that waited for it.
func (f *folder) EndFamily(out *fold.Output) {
	folded := !f.heldIsRead && f.foldIfPlain(out)
	if !folded {
		f.readHeld()
		f.foldHeld(out)
	}
	f.heldEvents = f.heldEvents[:0]
	f.heldLabels = f.heldLabels[:0]
	f.heldIsRead = false
}

// foldIfPlain is the short way that most jobs take. It folds part 0 if that has only plain
// ids and no event was moved there.
func (f *folder) foldIfPlain(out *fold.Output) (folded bool) {
	if slices.ContainsFunc(f.heldLabels, func(l uint64) bool { return l != 0 }) {
		return false
	}
	f.splitEachID(f.heldEvents)
	if slices.ContainsFunc(f.split, func(records []*schemas.Event) bool { return shapeOf(records[0]) != plainID }) {
		return false
	}
	for _, records := range f.split {
		if signs, isJob := f.job.fold(records, nil, out); isJob {
			out.Finish(signs, len(f.split) > 1)
		}
	}
	return true
}

// splitEachID sets f.split to the records of each job, where ids have nothing to
// do with each other.
func (f *folder) splitEachID(events []*schemas.Event) {
	f.split = f.split[:0]
	for ofID := range fold.ByID(events) {
		slices.SortFunc(ofID, compareByEarliestMoment)
		if isOneSubmission(ofID) {
			f.split = append(f.split, ofID)
		} else {
			f.split = splitReuse(f.split, ofID)
		}
	}
}

// appendLabelled appends a job for each label but 0, in order, and returns the
// events that have no label. It reorders events, which the jobs then share.
func (f *folder) appendLabelled(jobs []rawJob, events []*schemas.Event, labels []uint64) ([]rawJob, []*schemas.Event) {
	f.labelled = f.labelled[:0]
	for i, e := range events {
		if i < len(labels) && labels[i] != 0 {
			f.labelled = append(f.labelled, labelledEvent{label(labels[i]), e})
		} else {
			events[i-len(f.labelled)] = e
		}
	}
	slices.SortFunc(f.labelled, func(a, b labelledEvent) int {
		if a.label != b.label {
			return cmp.Compare(a.label, b.label)
		}
		return compareByEarliestMoment(a.event, b.event)
	})
	unlabelled := events[:len(events)-len(f.labelled)]
	records, first := events[len(unlabelled):], 0
	for i, item := range f.labelled {
		records[i] = item.event
		if end := i + 1; end == len(f.labelled) || f.labelled[end].label != item.label {
			jobs, first = append(jobs, newRawJob(item.label, records[first:end:end])), end
		}
	}
	return jobs, unlabelled
}

// readHeld sorts part 0 into jobs, once for each family.
func (f *folder) readHeld() {
	if f.heldIsRead {
		return
	}
	jobs, unlabelled := f.appendLabelled(f.tasks[:0], f.heldEvents, f.heldLabels)
	if len(unlabelled) > 0 {
		slices.SortFunc(unlabelled, compareByEarliestMoment)
		f.split = splitReuse(f.split[:0], unlabelled)
		for place, records := range f.split {
			jobs = append(jobs, newRawJob(newLabel(f.number, place), records))
		}
	}
	f.candidates = f.candidates[:0]
	f.deferred = f.deferred[:0]
	f.heldParts = f.heldParts[:0]
	for _, job := range jobs {
		if job.label.hasRawNumber(f.number) || job.showsArray {
			job.readLeaderFacts()
		}
		if job.label.hasRawNumber(f.number) {
			f.candidates = append(f.candidates, job)
		} else {
			f.deferred = append(f.deferred, job)
		}
		for _, e := range job.events {
			if job.label.role() == foldedHere && namesTask(e) {
				f.heldParts = append(f.heldParts, partOf(e.JobID))
			}
		}
	}
	slices.Sort(f.heldParts)
	f.tasks = jobs
	f.heldParts = slices.Compact(f.heldParts)
	f.heldIsRead = true
}

func (f *folder) foldHeld(out *fold.Output) {
	jobs := make([]*rawJob, 0, len(f.candidates)+len(f.deferred))
	for i := range f.candidates {
		jobs = append(jobs, &f.candidates[i])
	}
	for i := range f.deferred {
		f.follow(&f.deferred[i])
		jobs = append(jobs, &f.deferred[i])
	}
	slices.SortStableFunc(jobs, func(a, b *rawJob) int { return cmp.Compare(a.label, b.label) })
	for _, job := range jobs {
		if job.label.role() == foldedHere {
			f.foldRawJob(job, true, out)
		}
	}
}

// follow finds the leader of a job that is a task or component of this family.
func (f *folder) follow(job *rawJob) {
	if job.named != nil && job.named.JobNumber.Value() == f.number {
		job.follow(f.candidates)
	}
}

// foldRawJob makes one job, or for an array one of its last task and one of
// each range that ended as a whole.
func (f *folder) foldRawJob(job *rawJob, sharesID bool, out *fold.Output) {
	finish := func(signs fold.Signs) {
		// moveJob gave an array's records to each number that its jobs may have.
		if !job.showsArray || out.Job.JobNumber.Value() == f.number {
			out.Finish(signs, sharesID)
		}
	}
	records := job.events
	var fromLeader *leaderFacts
	switch {
	case job.showsArray || job.hasTasks:
		var waiting []*schemas.Event
		records, waiting = separateRange(job.events)
		f.job.foldRange(waiting, len(records) > 0, out, finish)
		fromLeader = &job.facts
	case job.leader != nil:
		fromLeader = &job.leader.facts
	}
	if signs, isJob := f.job.fold(records, fromLeader, out); isJob {
		finish(signs)
	}
}

// cloneEvents is for events that must outlast the call which gave them.
func cloneEvents(events []*schemas.Event) []*schemas.Event {
	clones := make([]*schemas.Event, len(events))
	for i, e := range events {
		clones[i] = fold.Clone(e)
	}
	return clones
}
