package fold

import (
	"slices"
	"strconv"

	"github.com/joblake/joblake/schemas"
)

// Result is one job with its attempts.
type Result struct {
	Job      schemas.Job
	Attempts []schemas.Attempt
	// Warnings tell of records that were read in the wrong zone or year, in words that are the same for many jobs.
	Warnings []string
	// Omissions tell of values that were left out. Each names the job.
	Omissions []string
}

// Output holds the job that is being folded, and hands it over when it is whole.
type Output struct {
	Result
	// Cluster is the name that each job_key starts with.
	Cluster string
	// Emit takes each finished job. The Result is valid only during the call.
	Emit func(*Result)
	// Counted holds the job's events.
	Counted []*schemas.Event

	// mayHaveNotes says that Counted may hold copies of events that were moved. See origins.go.
	mayHaveNotes bool
	key          []byte
	keyCounts    map[string]int
}

// Begin starts the next job.
func (o *Output) Begin(scheduler string) *schemas.Job {
	o.Job = schemas.Job{}
	o.Job.Scheduler, o.Job.Doubts = scheduler, []string{}
	o.Attempts, o.Warnings, o.Omissions = o.Attempts[:0], o.Warnings[:0], o.Omissions[:0]
	o.Counted, o.mayHaveNotes = o.Counted[:0], false
	return &o.Job
}

// Count makes events, with their times and their doubts, part of the job.
func (o *Output) Count(events []*schemas.Event) {
	first, last := o.Job.FirstEventTime, o.Job.LastEventTime
	for _, e := range events {
		first, last = first.Min(e.EventTime), last.Max(e.EventTime)
		if len(e.Doubts)+len(e.Conflicts) == 0 {
			continue
		}
		o.mayHaveNotes = true
		for _, doubt := range e.Doubts {
			o.Doubt(doubt)
		}
	}
	o.Job.FirstEventTime, o.Job.LastEventTime = first, last
	o.Counted = append(o.Counted, events...)
}

// CountRepeat makes a record part of the job that only repeats another. It adds no time,
// and of its doubts only the one that its log has the wrong zone.
func (o *Output) CountRepeat(e *schemas.Event) {
	o.Counted, o.mayHaveNotes = append(o.Counted, e), true
	if slices.Contains(e.Doubts, schemas.DoubtZoneConflict) {
		o.Doubt(schemas.DoubtZoneConflict)
	}
}

// Doubt says that the job's row may be wrong.
func (o *Output) Doubt(doubt string) { o.Job.Doubts = AddSorted(o.Job.Doubts, doubt) }

// AddAttempt returns a new attempt, which is valid until the next is added.
func (o *Output) AddAttempt(start schemas.Time) *schemas.Attempt {
	o.Attempts = append(o.Attempts, schemas.Attempt{})
	attempt := o.LastAttempt()
	attempt.StartTime = start
	return attempt
}

// LastAttempt returns the latest attempt, or nil.
func (o *Output) LastAttempt() *schemas.Attempt {
	if len(o.Attempts) == 0 {
		return nil
	}
	return &o.Attempts[len(o.Attempts)-1]
}

// Finish derives what is left and emits the job. sharesID says that another
// job with the same id may be finished before the next ForgetKeys.
func (o *Output) Finish(signs Signs, sharesID bool) {
	job := &o.Job
	if o.mayHaveNotes {
		o.readNotes()
	}
	job.EventCount = schemas.IntOf(int64(len(o.Counted)))
	job.JobKey = o.jobKey(sharesID)
	settleTimes(&o.Result)
	job.StderrPath = stderrPath(job.StderrPath, job.WorkDir)
	job.MemoryEfficiency = memoryEfficiency(job)
	job.UntimedUntil = untimedUntil(&o.Result, &signs)
	job.Findings = findings(&o.Result, signs)
	if signs.HasSeveralPeaks {
		job.MemoryEfficiency = schemas.Float{} // It was good enough only to find at_memory_limit.
	}
	for i := range o.Attempts {
		labelAttempt(&o.Attempts[i], i+1, job)
	}
	if schemas.IsPseudonym(job.UserName) {
		o.dropReasons()
	}
	o.Emit(&o.Result)
}

// dropReasons is for a forgotten user's job. What is left of its reasons only serves the fold.
func (o *Output) dropReasons() {
	o.Job.Reason = ""
	o.Job.WaitReason = ""
	o.Job.CancelledBy = ""
	for i := range o.Attempts {
		o.Attempts[i].Reason = ""
	}
}

// jobKey returns cluster:scheduler:id:second, and adds a count if that is taken.
func (o *Output) jobKey(sharesID bool) string {
	job := &o.Job
	since := job.FirstEventTime
	Update(&since, job.SubmitTime)
	text := append(append(o.key[:0], o.Cluster...), ':')
	text = append(append(text, job.Scheduler...), ':')
	text = append(append(text, job.JobID...), ':')
	o.key = strconv.AppendInt(text, since.Unix(), 10)
	key := string(o.key)
	if !sharesID {
		return key
	}
	if o.keyCounts == nil {
		o.keyCounts = map[string]int{}
	}
	o.keyCounts[key]++
	if count := o.keyCounts[key]; count > 1 {
		return key + "#" + strconv.Itoa(count)
	}
	return key
}

// ForgetKeys frees the keys that are taken. A folder calls it when no job to
// come can have the id of a finished one.
func (o *Output) ForgetKeys() { o.keyCounts = nil }
