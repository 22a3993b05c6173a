package zones

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// role is what a time means for its job.
type role int

const (
	submitRole role = iota
	startRole
	endRole
	roles
)

// run is an attempt or a wait, with those of its times that one view has.
type run struct {
	times [roles]schemas.Time
	// record is the latest that sums it up. It is nil in a log of lines or events.
	record              *schemas.Event
	endsJob, isRequeued bool
}

// tellsOfOneMoment reports whether e is a line or event, and not a record that sums up a job.
func tellsOfOneMoment(e *schemas.Event) bool {
	return e.RecordKind == schemas.KindEvent || e.RecordKind == schemas.KindController
}

// timesIn returns the submission, start and end that e shows of its job.
func timesIn(e *schemas.Event) (times [roles]schemas.Time) {
	switch {
	case e.StepID != "":
	case !tellsOfOneMoment(e):
		times = [roles]schemas.Time{e.SubmitTime, e.StartTime, e.EndTime}
	case e.EventType == schemas.TypeSubmit:
		times[submitRole] = e.EventTime
	case e.EventType == schemas.TypeStart:
		times[startRole] = e.EventTime
	case e.EventType == schemas.TypeEnd || e.EventType == schemas.TypeEvict || e.EventType == schemas.TypeRequeue:
		times[endRole] = e.EventTime
	}
	return times
}

// showsResize knows the record of an earlier part by its end, after which the job still runs.
func showsResize(e *schemas.Event) bool {
	return e.ResizeTime.Valid() || e.EndTime.Valid() && e.State == schemas.Running && e.EventType != schemas.TypeSnapshot
}

func (a *view) findRuns() {
	if tellsOfOneMoment(a.events[0]) {
		a.runs = runsInLog(a.events)
	} else {
		a.runs = runsInRecords(a.events)
	}
	a.ended = schemas.Time{}
	if n := len(a.runs); n > 0 && a.runs[n-1].endsJob {
		a.ended = a.runs[n-1].times[endRole]
	}
	if a.splitsRuns {
		a.runs = splitIntoTimes(a.runs)
	}
	for role := range roles {
		a.byRole[role] = nil
		for i := range a.runs {
			if a.runs[i].times[role].Valid() {
				a.byRole[role] = append(a.byRole[role], &a.runs[i])
			}
		}
		slices.SortStableFunc(a.byRole[role], func(x, y *run) int { return x.times[role].Compare(y.times[role]) })
	}
}

// runsInLog makes a run of each submission, and of each start with the end that follows it.
func runsInLog(events []*schemas.Event) (runs []run) {
	for _, e := range events {
		times, last := timesIn(e), new(run)
		if len(runs) > 0 {
			last = &runs[len(runs)-1]
		}
		isOpen := last.times[startRole].Valid() && !last.times[endRole].Valid()
		switch {
		case isOpen && e.EventSubtype == schemas.SubtypePowerUp:
			last.times[startRole] = e.EventTime
		case times[submitRole].Valid() || times[startRole].Valid():
			runs = append(runs, run{times: times})
		case !times[endRole].Valid() && !mayEndRun(e):
		case isOpen:
			last.times[endRole], last.endsJob = e.EventTime, fold.EndsJob(e)
			last.isRequeued = e.EventType == schemas.TypeRequeue
		case fold.Within(e.EventTime, last.times[endRole], loggedLateSeconds):
			// Several lines tell of one end.
			last.isRequeued = last.isRequeued || e.EventType == schemas.TypeRequeue
			last.endsJob = !last.isRequeued && (last.endsJob || fold.EndsJob(e))
		case times[endRole].Valid():
			runs = append(runs, run{times: times, endsJob: fold.EndsJob(e)})
		}
	}
	return runs
}

// mayEndRun reports whether e ends an attempt, and can also befall a job that waits.
func mayEndRun(e *schemas.Event) bool {
	return e.RecordKind == schemas.KindEvent && e.StepID == "" && e.EventType != schemas.TypeRelease &&
		(fold.IsWaiting(e.State) || schemas.IsOver(e.State))
}

// runsInRecords makes one run of all records with one submission and start.
func runsInRecords(events []*schemas.Event) []run {
	var runs []run
	for _, e := range events {
		if times := timesIn(e); times != [roles]schemas.Time{} {
			runs = append(runs, run{times: times, record: e, endsJob: fold.EndsJob(e), isRequeued: fold.IsWaiting(e.State)})
		}
	}
	slices.SortStableFunc(runs, compareRuns)
	kept := runs[:0]
	for i, r := range runs {
		if i+1 == len(runs) || !isEarlierStateOf(&r, &runs[i+1]) {
			kept = append(kept, r)
		}
	}
	return kept
}

func compareRuns(a, b run) int {
	return slices.CompareFunc(a.times[:], b.times[:], schemas.Time.Compare)
}

// isEarlierStateOf reports whether next has all the times of r, as a final record has those of a poll.
func isEarlierStateOf(r, next *run) bool {
	for role, t := range r.times {
		if t.Valid() && t != next.times[role] {
			return false
		}
	}
	return true
}

// splitIntoTimes makes a run of each single time, for a job whose formats do not agree on its runs.
func splitIntoTimes(runs []run) (split []run) {
	for _, whole := range runs {
		for role, t := range whole.times {
			if t.Valid() {
				part := whole
				part.times = [roles]schemas.Time{}
				part.times[role] = t
				split = append(split, part)
			}
		}
	}
	slices.SortStableFunc(split, func(a, b run) int {
		return cmp.Or(compareRuns(a, b), fold.CompareBools(b.endsJob, a.endsJob))
	})
	return slices.CompactFunc(split, func(a, b run) bool { return a.times == b.times })
}
