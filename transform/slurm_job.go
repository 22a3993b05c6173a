package transform

import (
	"slices"

	"github.com/joblake/joblake/schemas"
)

// slurmJob folds the records of one job.
type slurmJob struct {
	runs      []run
	sightings []sighting
}

// fold fills out from the records of one job, and from what its array or
// leader shares with it. Steps alone are no job.
func (j *slurmJob) fold(events []*schemas.Event, fromLeader *shared, out *output) (signs jobSigns, isJob bool) {
	if !slices.ContainsFunc(events, func(e *schemas.Event) bool { return !isStep(e) }) {
		return signs, false
	}
	job := out.begin(schemas.Slurm)
	out.count(events)
	j.findRuns(events)
	j.placeInPhases(events)
	facts := j.readFacts(job, fromLeader)
	j.foldPhases(fromLeader.lastKill(job.TaskID), out)
	addUp(&out.Result, facts.given)
	if facts.waited && !facts.ran {
		neverRan(job)
	}
	if facts.holds.count > 0 {
		facts.holds.setJob(job)
	}
	return jobSigns{countedStarts: facts.countedStarts}, true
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
	if within(s.recorded, s.logged, sameMomentSeconds) {
		return s.recorded
	}
	return s.recorded.Min(s.logged)
}

// slurmFacts is what a job's records say of the job as a whole.
type slurmFacts struct {
	given         allocation
	holds         holds
	countedStarts int64
	waited, ran   bool
}

// readFacts takes each value from the best record of the latest phase that states it.
func (j *slurmJob) readFacts(job *schemas.Job, fromLeader *shared) (facts slurmFacts) {
	var submitted submission
	if fromLeader != nil {
		submitted = fromLeader.submitted
	}
	named := j.sightings[0].Event
	for _, s := range j.sightings {
		e := s.Event
		update(&job.RawJobID, e.RawJobID)
		facts.ran = facts.ran || showsRun(e)
		if shapeOf(e) != plainID {
			named = e
		}
		if isStep(e) {
			continue
		}
		// A later phase's times are those of a requeue.
		if s.phase <= runPhase(0) {
			submitted.add(e)
			update(&job.EligibleTime, e.EligibleTime)
		}
		describe(job, e)
		job.RestartCount = job.RestartCount.Max(e.RestartCount)
		facts.add(e, submitted.logged, s.phase)
	}
	job.SubmitTime = submitted.first()
	job.JobID, job.JobNumber = named.JobID, named.JobNumber
	_, job.ParentJobID, job.TaskID = parseID(named.JobID)
	return facts
}

func (f *slurmFacts) add(e *schemas.Event, submitLine schemas.Time, phase int) {
	f.waited = f.waited || showsWait(e)
	if phase%2 == 0 {
		f.given.update(allocationIn(e))
	}
	if starts := e.RestartCount.Value(); e.RestartCount.Valid() && e.StartTime.Valid() {
		f.countedStarts = max(f.countedStarts, starts+1)
	} else {
		f.countedStarts = max(f.countedStarts, starts)
	}
	switch e.EventType {
	case schemas.TypeHold:
		f.holds.hold(e.EventTime)
	case schemas.TypeRelease:
		if phase > 0 {
			submitLine = schemas.Time{}
		}
		f.holds.release(e.EventTime, submitLine)
	case schemas.TypeStart:
		f.holds.stop(e.EventTime)
	}
}

// foldPhases makes the attempts, and sets the state from the last run and the
// wait after it.
func (j *slurmJob) foldPhases(sharedKill *schemas.Event, out *output) {
	job := &out.Job
	waiting, rest := cutPhase(j.sightings, 0)
	lines := readLines(waiting.lines)
	if len(j.runs) == 0 {
		lines.kill = later(lines.kill, sharedKill)
		stateWithoutRun(job, &waiting, &lines)
		// These records may tell of a run whose start they do not give.
		used := usageOf(&waiting)
		used.addToJob(job)
		job.CPUSeconds = used.cpuSeconds
	}
	for i := range j.runs {
		var running phase
		running, rest = cutPhase(rest, runPhase(i))
		waiting, rest = cutPhase(rest, runPhase(i)+1)
		lines = readLines(running.lines)
		isLast := i == len(j.runs)-1
		if isLast && !timeOf(sharedKill).Before(j.runs[i].lastStart) {
			lines.kill = later(lines.kill, sharedKill)
		}
		cause := addRun(&running, &lines, j.firstSignOfRequeue(i, &waiting, rest), out)
		if isLast {
			stateFromRun(job, out.lastAttempt(), cause, &running, &lines)
			if out.lastAttempt().Outcome == schemas.Running {
				return
			}
		}
	}
	stateFromWait(job, &waiting, &lines)
}

// firstSignOfRequeue returns the earliest of a later submit time, a record of
// the wait after the run, and the next start. It is NULL if there is none.
func (j *slurmJob) firstSignOfRequeue(index int, waiting *phase, rest []sighting) (sign schemas.Time) {
	r := &j.runs[index]
	noteSubmit := func(e *schemas.Event) {
		if !isStep(e) && inLaterSecond(e.SubmitTime, r.lastStart) {
			sign = sign.Min(e.SubmitTime)
		}
	}
	for _, s := range waiting.records {
		noteSubmit(s.Event)
		sign = sign.Min(s.EventTime)
	}
	if index+1 < len(j.runs) {
		sign = sign.Min(j.runs[index+1].firstStart)
	}
	for _, s := range rest {
		if s.phase > runPhase(index+1) {
			break
		}
		noteSubmit(s.Event)
	}
	return sign
}
