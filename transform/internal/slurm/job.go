package slurm

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// jobFolder folds the records of one job.
type jobFolder struct {
	attempts []attemptOutline
	records  []phasedRecord
	resizes  []resize
	resized  []resizedAttempt
	// hasGPUs says that some record names GPUs.
	hasGPUs bool
	// firstPartUntil is set if an attempt is known only from a resize on, and is that resize.
	firstPartUntil schemas.Time
	// lacksCPUTime says that some step's CPU time is not on record, so no efficiency can be told.
	lacksCPUTime bool
}

// fold fills out from the records of one job, and from what its array or
// leader shares with it. Steps alone are no job.
func (j *jobFolder) fold(events []*schemas.Event, fromLeader *leaderFacts, out *fold.Output) (_ fold.Signs, isJob bool) {
	if !slices.ContainsFunc(events, func(e *schemas.Event) bool { return !isStep(e) }) {
		return fold.Signs{}, false
	}
	job := out.Begin(schemas.Slurm)
	out.Count(j.arrange(events))
	j.resized, j.firstPartUntil = j.resized[:0], schemas.Time{}
	j.lacksCPUTime = false
	j.hasGPUs = j.hasGPUs || fromLeader != nil && fromLeader.hasGPUs
	facts := j.readFacts(job, fromLeader)
	sharedKill := fromLeader.lastKill(job.TaskID)
	j.foldPhases(sharedKill, out)
	if job.State == schemas.Cancelled {
		job.CancelledBy = j.canceller(job.EndTime, sharedKill)
	}
	fold.AddUp(&out.Result, facts.given)
	j.billResized(&out.Result)
	signs := j.findMissing(j.addStartless(out), job.RestartCount.Value() > 0)
	signs.MissedDeadline = job.NativeState == wordDeadline
	if j.lacksCPUTime {
		job.CPUEfficiency = schemas.Float{}
	}
	if j.endsDisagree() {
		out.Doubt(schemas.DoubtSourcesDisagree)
	}
	if j.firstPartUntil.Valid() && len(out.Attempts) == 1 {
		job.StartTime = schemas.Time{}
	}
	job.InSacct = schemas.BoolOf(facts.inSacct || fromLeader.sacctHasWaiting(job.TaskID))
	if facts.waited && !facts.ran {
		fold.NeverRan(job)
	}
	if facts.holds.Count > 0 {
		facts.holds.SetJob(job)
	}
	return signs, true
}

// submission finds a job's first submit time.
type submission struct {
	recorded, logged schemas.Time
}

func (s *submission) add(e *schemas.Event) {
	if isLine(e) {
		s.logged = s.logged.Min(e.SubmitTime)
	} else {
		s.recorded = s.recorded.Min(e.SubmitTime)
	}
}

// first prefers a record's whole second to the controller's fraction.
func (s *submission) first() schemas.Time {
	if fold.Within(s.recorded, s.logged, fold.SameMomentSeconds) {
		return s.recorded
	}
	return s.recorded.Min(s.logged)
}

// jobFacts is what a job's records say of the job as a whole.
type jobFacts struct {
	given       fold.Allocation
	holds       fold.Holds
	inSacct     bool
	waited, ran bool
}

// readFacts takes each value from the best record of the latest phase that states it.
func (j *jobFolder) readFacts(job *schemas.Job, fromLeader *leaderFacts) (facts jobFacts) {
	var submitted submission
	var requestGPUs schemas.Int
	var waited waitReason
	var stderr errorFile
	if fromLeader != nil {
		submitted = fromLeader.submitted
	}
	for _, r := range j.records {
		e := r.Event
		fold.Update(&job.RawJobID, e.RawJobID)
		facts.ran = facts.ran || provesStart(e)
		facts.inSacct = facts.inSacct || e.RecordKind == schemas.KindSacct
		if isStep(e) {
			continue
		}
		// A later phase's times are those of a requeue.
		if r.phase <= attemptPhase(0) {
			submitted.add(e)
			fold.Update(&job.EligibleTime, e.EligibleTime)
		}
		fold.Describe(job, e)
		waited.add(r)
		stderr.add(e)
		fold.Update(&requestGPUs, j.gpusStated(e.RequestGPUs))
		if r.isOfWait() {
			facts.given.Update(j.allocationIn(e))
		}
		job.RestartCount = job.RestartCount.Max(e.RestartCount)
		facts.add(e, submitted.logged, r.phase)
	}
	job.SubmitTime, job.RequestGPUs = submitted.first(), requestGPUs
	named := j.namingRecord()
	job.JobID, job.JobNumber = named.JobID, named.JobNumber
	_, job.ParentJobID, job.TaskID = parseID(named.JobID)
	job.WaitReason, job.StderrPath = waited.reason, stderr.pathFor(job)
	return facts
}

// namingRecord returns the record whose id the job gets: the last that names it
// as a task, component or range, else the first.
func (j *jobFolder) namingRecord() *schemas.Event {
	for _, r := range slices.Backward(j.records) {
		if shapeOf(r.Event) != plainID {
			return r.Event
		}
	}
	return j.records[0].Event
}

func (f *jobFacts) add(e *schemas.Event, submitLine schemas.Time, phase int) {
	f.waited = f.waited || showsWait(e)
	switch e.EventType {
	case schemas.TypeHold:
		f.holds.Hold(e.EventTime)
	case schemas.TypeRelease:
		if phase > 0 {
			submitLine = schemas.Time{}
		}
		f.holds.Release(e.EventTime, submitLine)
	case schemas.TypeStart:
		f.holds.Stop(e.EventTime)
	}
}

// foldPhases makes the attempts, and sets the state from the last attempt and the
// wait after it.
func (j *jobFolder) foldPhases(sharedKill *schemas.Event, out *fold.Output) {
	job := &out.Job
	waiting, rest := cutPhase(j.records, 0)
	lines := readLines(waiting.lines)
	if len(j.attempts) == 0 {
		lines.kill = later(lines.kill, sharedKill)
		stateWithoutAttempt(job, &waiting, &lines)
		// These records may tell of an attempt whose start they do not give.
		used := usageOf(&waiting)
		used.addToJob(job)
		job.CPUSeconds, j.lacksCPUTime = used.cpuSeconds, lacksCPUTime(&waiting, schemas.Time{})
	}
	for i := range j.attempts {
		var running phase
		running, rest = cutPhase(rest, attemptPhase(i))
		waiting, rest = cutPhase(rest, attemptPhase(i)+1)
		lines = readLines(running.lines)
		isLast := i == len(j.attempts)-1
		if isLast && !timeOf(sharedKill).Before(j.attempts[i].lastStart) {
			lines.kill = later(lines.kill, sharedKill)
		}
		cause := j.makeAttempt(&running, &lines, j.firstSignOfRequeue(i, &waiting, rest), out)
		if isLast {
			stateFromAttempt(out, cause, &running, &lines)
			if out.LastAttempt().Outcome == schemas.Running {
				return
			}
		}
	}
	stateFromWait(job, &waiting, &lines)
}

// firstSignOfRequeue returns the earliest of a later submit time, a record of
// the wait after the attempt, and the next start. It is NULL if there is none.
func (j *jobFolder) firstSignOfRequeue(index int, waiting *phase, rest []phasedRecord) (sign schemas.Time) {
	a := &j.attempts[index]
	noteSubmit := func(e *schemas.Event) {
		if !isStep(e) && fold.InLaterSecond(e.SubmitTime, a.lastStart) {
			sign = sign.Min(e.SubmitTime)
		}
	}
	for _, r := range waiting.records {
		noteSubmit(r.Event)
		sign = sign.Min(r.EventTime)
	}
	if index+1 < len(j.attempts) {
		sign = sign.Min(j.attempts[index+1].firstStart)
	}
	for _, r := range rest {
		if r.phase > attemptPhase(index+1) {
			break
		}
		noteSubmit(r.Event)
	}
	return sign
}
