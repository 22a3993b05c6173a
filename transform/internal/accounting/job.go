package accounting

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Job folds one job after another. Between [Job.Read] and [Job.Finish], a scheduler
// may amend the job and its attempts by rules of its own.
type Job struct {
	*fold.Output
	// If these differ, the id was used for several jobs.
	eventsOfID, eventsOfJob int

	// runs is in the order of their starts.
	runs []run
	// startless is the last record that ends a run, or the job, and names no start.
	startless *schemas.Event
	// mayHaveRun says that the job may have runs besides those in runs.
	mayHaveRun bool
	// untimedUntil is the last record that proves a run which is not in runs, and has no run time.
	untimedUntil schemas.Time

	// logged is reused for each id that has reports.
	logged logged
	// repeats has, for a record of the log, the reports that tell of the same.
	repeats map[*schemas.Event][]*schemas.Event
	// carried has the attempts whose CPU time a later one states.
	carried []int
	// HasSeveralPeaks says that parts of the job ran side by side, and each states only its own memory.
	HasSeveralPeaks bool
}

// run is the records that open and close one attempt. Either may be nil.
type run struct {
	start          schemas.Time
	opener, closer *schemas.Event
}

// NeverRan reports whether e is the record of a job that ended, or was turned away, before it started.
func NeverRan(e *schemas.Event) bool {
	return !e.StartTime.Valid() && e.ElapsedSeconds == fold.ZeroSeconds && !e.CPUSeconds.Valid()
}

// Read begins a job with these events, which are in order, and sets its attempts and its state.
func (j *Job) Read(events []*schemas.Event) *schemas.Job {
	first := events[0]
	job := j.Begin(first.Scheduler)
	job.JobID, job.JobNumber = first.JobID, first.JobNumber
	job.ParentJobID, job.TaskID = splitID(first.JobID)
	j.Count(events)
	j.eventsOfJob = len(events)
	j.runs = j.runs[:0]
	j.startless = nil
	j.untimedUntil = schemas.Time{}
	j.carried = nil
	j.HasSeveralPeaks = false
	j.mayHaveRun = first.EventType != schemas.TypeSubmit && !NeverRan(first)
	for _, e := range events {
		j.describe(e)
		switch e.EventType {
		case schemas.TypeSubmit:
			fold.Fill(&job.State, schemas.Pending)
		case schemas.TypeStart:
			j.open(e)
		case schemas.TypeRequeue, schemas.TypeEnd, schemas.TypeAccounting:
			j.close(e)
		case schemas.TypeCheckpoint:
			j.mayHaveRun = true
			if e.State == schemas.Pending {
				j.close(e)
			}
		case schemas.TypeSuspend, schemas.TypeResume:
			j.mayHaveRun = true
		}
	}
	for i := range j.runs {
		j.addAttempt(&j.runs[i], i == len(j.runs)-1)
	}
	j.setState()
	return job
}

func (j *Job) describe(e *schemas.Event) {
	job := &j.Job
	fold.Describe(job, e)
	job.SubmitTime = job.SubmitTime.Min(e.SubmitTime)
	fold.Fill(&job.EligibleTime, e.EligibleTime)
	job.RestartCount, job.MaxRSSBytes = job.RestartCount.Max(e.RestartCount), job.MaxRSSBytes.Max(e.MaxRSSBytes)
}

// runAt returns the run with this start, which it adds if there is none.
func (j *Job) runAt(start schemas.Time) *run {
	at, found := slices.BinarySearchFunc(j.runs, start, func(r run, t schemas.Time) int { return r.start.Compare(t) })
	if !found {
		j.runs = slices.Insert(j.runs, at, run{start: start})
	}
	return &j.runs[at]
}

// openRun returns the last run if nothing has closed it, or else nil.
func (j *Job) openRun() *run {
	if n := len(j.runs); n > 0 && j.runs[n-1].closer == nil {
		return &j.runs[n-1]
	}
	return nil
}

func (j *Job) open(e *schemas.Event) {
	if e.StartTime.Valid() {
		j.runAt(e.StartTime).opener = e
	} else {
		j.Job.State, j.mayHaveRun = schemas.Running, true
	}
}

// close ends the run that e names, else the one that is open.
func (j *Job) close(e *schemas.Event) {
	closed := j.openRun()
	if e.StartTime.Valid() {
		closed = j.runAt(e.StartTime)
	}
	if closed == nil {
		j.startless, j.mayHaveRun = e, j.mayHaveRun || !NeverRan(e)
		if e.State == schemas.Pending && !NeverRan(e) && !e.ElapsedSeconds.Valid() && len(j.runs) == 0 {
			j.AddUntimedRun(e.EventTime)
		}
		return
	}
	if closed.closer != nil && endsAgain(closed.closer, e) {
		j.Doubt(schemas.DoubtSourcesDisagree)
	}
	closed.closer = e
}

// endsAgain reports whether e gives a run a later end than an earlier record did.
func endsAgain(earlier, e *schemas.Event) bool {
	// A job that is requeued at once may start again within the second, so two runs may have one start.
	mayBeOtherRun := earlier.State != schemas.Completed &&
		!fold.LaterBy(earlier.EndTime, earlier.StartTime, fold.SameMomentSeconds)
	return !mayBeOtherRun && fold.LaterBy(e.EndTime, earlier.EndTime, fold.SameMomentSeconds)
}

// AddUntimedRun notes a record, written at the given time, of a run whose start or end the log may lack.
func (j *Job) AddUntimedRun(at schemas.Time) { j.untimedUntil = j.untimedUntil.Max(at) }

// ClosingRecord returns the record that ends an attempt, or nil.
func (j *Job) ClosingRecord(index int) *schemas.Event { return j.runs[index].closer }

func (j *Job) addAttempt(r *run, isLast bool) {
	attempt := j.AddAttempt(r.start)
	var given fold.Allocation
	var hosts string
	for _, e := range [...]*schemas.Event{r.opener, r.closer} {
		if e != nil {
			given.Update(fold.AllocationIn(e))
			fold.Update(&hosts, e.Host)
			fold.Update(&attempt.Account, e.Account)
			fold.Update(&attempt.Queue, e.Queue)
			fold.Update(&attempt.Reservation, e.Reservation)
		}
	}
	if r.opener != nil {
		// Only a start says what the run was given. Its end repeats what it asked for.
		given.Update(fold.AllocationIn(r.opener))
	}
	given.FillAttempt(attempt)
	if hosts != "" {
		attempt.Hosts = strings.Split(hosts, ",")
	}
	switch end := r.closer; {
	case end != nil:
		attempt.EndTime = endOf(end)
		attempt.Outcome = fold.OutcomeOf(end.State)
		attempt.Reason = end.Reason
		attempt.ExitCode, attempt.ExitSignal = fold.ExitOf(end)
		attempt.CPUSeconds, attempt.PeakMemoryBytes = end.CPUSeconds, end.MemoryBytes
		attempt.EnergyJoules, attempt.Checkpointed = end.EnergyJoules, end.Checkpointed
		attempt.SuspendedSeconds = end.SuspendedSeconds
	case isLast:
		attempt.Outcome = schemas.Running
	}
}

// endOf returns when a run ended. A record that was written just then need not state it.
func endOf(e *schemas.Event) schemas.Time {
	if e.EventType == schemas.TypeAccounting {
		return e.EndTime
	}
	return cmp.Or(e.EndTime, e.EventTime)
}

// setState follows the job's last record.
func (j *Job) setState() {
	job, last := &j.Job, j.startless
	if n := len(j.runs); n > 0 {
		closer := j.runs[n-1].closer
		if closer == nil {
			job.State = schemas.Running
			return
		}
		// Within one second a failed start may follow a run, but not one that completed.
		if last == nil || last.EventTime.Before(closer.EventTime) ||
			last.EventTime == closer.EventTime && closer.State == schemas.Completed {
			last = closer
		}
	}
	switch {
	case last == nil:
	case last.EventType == schemas.TypeRequeue || last.State == schemas.Pending:
		fold.SetState(job, schemas.Pending, last.Reason, schemas.Time{})
	default:
		fold.SetState(job, last.State, last.Reason, endOf(last))
		job.ExitCode, job.ExitSignal = fold.ExitOf(last)
		job.CancelledBy = last.CancelledBy
	}
}
