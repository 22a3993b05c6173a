package slurm

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// regrouper brings the records of each job together in two rounds. Say that sacct calls a
// task 123_4 and gives its raw number 130, and the completion log says only 130. Round 0
// moves both to the number 130. Round 1 sees that they are one job, and moves them to 123_4.
type regrouper struct {
	order  []int // indexes of the group's events
	sorted []*schemas.Event
	split  [][]*schemas.Event
	jobs   []rawJob
	namer  jobFolder
	moves  []fold.Move
}

// Regroup says where each event of a group goes next.
func (r *regrouper) Regroup(round int, g fold.Group, events []*schemas.Event, moves []fold.Move) []fold.Move {
	r.moves, r.order = moves, r.order[:0]
	for i := range events {
		r.order = append(r.order, i)
	}
	switch {
	case round == 0:
		r.moveToRawNumbers(g, events)
	case slices.ContainsFunc(events, func(e *schemas.Event) bool { return e.JobNumber.Value() != g.Number }):
		r.moveToJobIDs(g.Number, events)
	default:
		r.move(r.order, g, 0)
	}
	return r.moves
}

func (r *regrouper) move(indexes []int, to fold.Group, l label) {
	for _, index := range indexes {
		r.moves = append(r.moves, fold.Move{Index: index, To: to, Label: uint64(l)})
	}
}

// sort fills r.sorted, and puts r.order into the same order.
func (r *regrouper) sort(events []*schemas.Event, compare func(a, b *schemas.Event) int) {
	slices.SortFunc(r.order, func(a, b int) int { return compare(events[a], events[b]) })
	r.sorted = r.sorted[:0]
	for _, index := range r.order {
		r.sorted = append(r.sorted, events[index])
	}
}

// moveToRawNumbers moves each event to its raw number. The events of an id that
// never gives one stay where they are.
func (r *regrouper) moveToRawNumbers(g fold.Group, events []*schemas.Event) {
	differs := func(e *schemas.Event) bool { return e.RawJobNumber != events[0].RawJobNumber }
	if len(events) > 0 && !slices.ContainsFunc(events, differs) {
		r.move(r.order, rawGroup(events[0], g), 0)
		return
	}
	r.sort(events, func(a, b *schemas.Event) int { return cmp.Or(fold.CompareIDs(a, b), compareEvents(a, b)) })
	for rest, order := r.sorted, r.order; len(rest) > 0; {
		var ofID []*schemas.Event
		ofID, rest = fold.CutSeries(rest, fold.SameID)
		r.moveToNearestRawNumber(g, ofID, order)
		order = order[len(ofID):]
	}
}

// moveToNearestRawNumber takes the events of one id in order of time. An event
// that gives no raw number takes that of the nearest in time that does.
func (r *regrouper) moveToNearestRawNumber(g fold.Group, events []*schemas.Event, indexes []int) {
	nearest, next := events[0], 0
	for i, e := range events {
		for next < len(events) && (next < i || !events[next].RawJobNumber.Valid()) {
			next++
		}
		if next < len(events) && (!nearest.RawJobNumber.Valid() || next == i ||
			events[next].EventTime.Unix()-e.EventTime.Unix() < e.EventTime.Unix()-nearest.EventTime.Unix()) {
			nearest = events[next]
		}
		r.move(indexes[i:i+1], rawGroup(nearest, g), 0)
	}
}

// rawGroup returns the group of e's raw number, or own if it gives none.
func rawGroup(e *schemas.Event, own fold.Group) fold.Group {
	if !e.RawJobNumber.Valid() {
		return own
	}
	return fold.Group{Number: e.RawJobNumber.Value()}
}

// moveToJobIDs splits the events of one raw number into jobs, and moves each job
// to where it is folded. If tasks may follow one of the jobs, it also leaves
// under the raw number what findLeader needs to know of each.
func (r *regrouper) moveToJobIDs(rawNumber int64, events []*schemas.Event) {
	r.sort(events, compareByEarliestMoment)
	r.split, r.jobs = splitReuse(r.split[:0], r.sorted), r.jobs[:0]
	anyMayLead := false
	for place, records := range r.split {
		r.jobs = append(r.jobs, newRawJob(newLabel(rawNumber, place), records))
		anyMayLead = anyMayLead || r.jobs[place].mayLead()
	}
	own, order := fold.Group{Number: rawNumber}, r.order
	for i := range r.jobs {
		job := &r.jobs[i]
		indexes := order[:len(job.events)]
		order = order[len(indexes):]
		stays := r.moveJob(job, indexes, own)
		switch {
		case stays:
		case job.mayLead():
			r.move(indexes, own, job.label.as(leadsOnly))
		case anyMayLead:
			r.move(indexes[:1], own, job.label.as(placeholder))
		}
	}
}

// moveJob moves a job to where it is folded, and reports whether that includes own.
func (r *regrouper) moveJob(job *rawJob, indexes []int, own fold.Group) (stays bool) {
	if job.showsArray {
		// Its range and its task may get ids of different numbers. Each number
		// gets all records, and keeps the jobs that are its own.
		numbers := jobNumbers(job.events)
		for _, number := range numbers {
			r.move(indexes, fold.Group{Number: number}, job.label)
		}
		return slices.Contains(numbers, own.Number)
	}
	// Jobs with one id must meet in one group, or their keys could collide.
	id := r.namingRecord(job)
	to := fold.Group{Number: id.JobNumber.Value()}
	if !job.mayLead() {
		to.Part = partOf(id.JobID)
	}
	r.move(indexes, to, job.label)
	return to == own
}

func jobNumbers(events []*schemas.Event) (numbers []int64) {
	for _, e := range events {
		numbers = append(numbers, e.JobNumber.Value())
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// namingRecord returns a record with the id that a job that is no array will
// get. It sorts the records into phases only if they leave a choice.
func (r *regrouper) namingRecord(job *rawJob) *schemas.Event {
	likely := job.events[0]
	fold.Update(&likely, job.named)
	competes := func(e *schemas.Event) bool { return e.JobID != likely.JobID && (job.named == nil || namesTask(e)) }
	if !slices.ContainsFunc(job.events, competes) {
		return likely
	}
	r.namer.arrange(job.events)
	return r.namer.namingRecord()
}
