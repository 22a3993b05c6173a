package transform

import (
	"slices"
	"strconv"

	"github.com/joblake/joblake/schemas"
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

	out      output
	htcondor htcondorFolder
	slurm    slurmFolder
}

// Fold calls emit for each job that the events tell of. The Result is valid
// only during that call.
//
// It needs all merged events of one or more families. A family is one HTCondor
// job id, or the Slurm events that job_number and raw_job_number connect. Fold
// may reorder the slice, and reads only the fields before Attrs.
func (f *Folder) Fold(events []*schemas.Event, emit func(*Result)) {
	f.out.cluster, f.out.emit, f.out.keyUses = f.Cluster, emit, nil
	slices.SortFunc(events, compareEvents)
	f.slurm.findCompoundIDs(events)
	for len(events) > 0 {
		var ofID []*schemas.Event
		ofID, events = cutRun(events, sameID)
		switch ofID[0].Scheduler {
		case schemas.HTCondor:
			f.htcondor.foldID(ofID, &f.out)
		case schemas.Slurm:
			f.slurm.foldID(ofID, &f.out)
		}
	}
	f.slurm.foldCompoundIDs(&f.out)
}

func sameID(a, b *schemas.Event) bool { return a.JobID == b.JobID && a.Scheduler == b.Scheduler }

// output holds the job that is being folded, and hands it over when it is whole.
type output struct {
	Result
	cluster string
	emit    func(*Result)
	key     []byte
	keyUses map[string]int
}

// begin starts the next job.
func (o *output) begin(scheduler string) *schemas.Job {
	o.Job = schemas.Job{}
	o.Job.Scheduler = scheduler
	o.Attempts, o.Warnings = o.Attempts[:0], o.Warnings[:0]
	return &o.Job
}

// count makes events part of the job.
func (o *output) count(events []*schemas.Event) {
	job := &o.Job
	job.EventCount = job.EventCount.Add(schemas.IntOf(int64(len(events))))
	for _, e := range events {
		job.FirstEventTime = job.FirstEventTime.Min(e.EventTime)
		job.LastEventTime = job.LastEventTime.Max(e.EventTime)
	}
}

// addAttempt returns a new attempt, which is valid until the next is added.
func (o *output) addAttempt(start schemas.Time) *schemas.Attempt {
	o.Attempts = append(o.Attempts, schemas.Attempt{})
	attempt := o.lastAttempt()
	attempt.StartTime = start
	return attempt
}

// lastAttempt returns the latest attempt, or nil.
func (o *output) lastAttempt() *schemas.Attempt {
	if len(o.Attempts) == 0 {
		return nil
	}
	return &o.Attempts[len(o.Attempts)-1]
}

// finish derives what is left and emits the job. sharesID says that another
// job may have the same id.
func (o *output) finish(signs jobSigns, sharesID bool) {
	job := &o.Job
	job.JobKey = o.jobKey(sharesID)
	settleTimes(&o.Result)
	job.MemoryEfficiency = memoryEfficiency(job)
	job.Findings = findings(&o.Result, signs)
	for i := range o.Attempts {
		labelAttempt(&o.Attempts[i], i+1, job)
	}
	o.emit(&o.Result)
}

// jobKey returns cluster:scheduler:id:second, and adds a count if that is taken.
func (o *output) jobKey(sharesID bool) string {
	job := &o.Job
	since := job.FirstEventTime
	update(&since, job.SubmitTime)
	o.key = o.key[:0]
	for _, part := range [...]string{o.cluster, job.Scheduler, job.JobID} {
		o.key = append(append(o.key, part...), ':')
	}
	o.key = strconv.AppendInt(o.key, since.Unix(), 10)
	key := string(o.key)
	if !sharesID {
		return key
	}
	if o.keyUses == nil {
		o.keyUses = map[string]int{}
	}
	o.keyUses[key]++
	if uses := o.keyUses[key]; uses > 1 {
		return key + "#" + strconv.Itoa(uses)
	}
	return key
}
