package query

import (
	"cmp"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// Job is a row of jobs with its attempts, as a [JobScan] yields it. The scan reuses it, but
// its texts stay valid. They share memory with those of thousands of other jobs, so clone
// any that you keep.
type Job struct {
	schemas.Job
	Cluster string
	// Attempts holds all of them in order, also those outside the period, if the scan reads them.
	Attempts []schemas.Attempt

	packed schemas.Row
	// serial counts the jobs that the part has had so far, chosen or not.
	serial int
	// row is reused for the job's own row and for those of its usage.
	row   Row
	days  *DayFinder
	usage Filter
}

// newJob returns the job that one goroutine reuses.
func (q Question) newJob(cluster string, usage Filter) *Job {
	job := &Job{Cluster: cluster, days: NewDayFinder(q.Period), usage: usage}
	job.row = Row{Job: job, labelsOf: q.Labels}
	return job
}

// unpack makes j the next job of its part.
func (j *Job) unpack(packed schemas.Row) {
	schemas.Jobs.Unpack(packed, &j.Job)
	j.packed = packed
	j.serial++
}

// Packed returns the columns of the job that the scan has read.
func (j *Job) Packed() schemas.Row { return j.packed }

// Row returns the job as a whole, for [Question.JobFields]. It is valid until the job gives
// another row.
func (j *Job) Row() *Row {
	return j.row.set(nil, j.days.DayOf(submission(&j.Job)), Usage{})
}

func submission(job *schemas.Job) schemas.Time { return cmp.Or(job.SubmitTime, job.FirstEventTime) }

// Row is what a [Field] has a value in: either a whole job, or what one of its attempts
// used on one day, as in the view usage_detail.
type Row struct {
	Job *Job
	// Attempt is nil for a whole job.
	Attempt *schemas.Attempt
	// Day is the day of the usage, or that of a whole job's submission.
	Day calendar.Day
	Usage

	labelsOf Labels
	// The rest is worked out when it is first asked for.
	hasLabels bool
	labels    []string
	traits    Traits
	// Neighbouring rows mostly share their day, so the last one's texts are at hand.
	textsByDay   map[calendar.Day]*dayTexts
	lastTexts    *dayTexts
	lastTextsDay calendar.Day
}

// dayTexts spells a day in each of [timeUnits].
type dayTexts [len(timeUnits)]string

func (r *Row) set(attempt *schemas.Attempt, day calendar.Day, used Usage) *Row {
	r.Attempt, r.Day = attempt, day
	r.Usage, r.hasLabels = used, false
	return r
}

// Traits returns those of the attempt, or those of a whole job with its state for an outcome.
// They are valid until the next call.
func (r *Row) Traits() *Traits {
	if a := r.Attempt; a != nil {
		r.traits = Traits{
			a.UserName, a.Account, a.GroupName, a.WCKey, a.Reservation, a.GridSite, a.GPUType, a.QOS, a.Queue, a.Outcome, r.Job.Cluster,
		}
	} else {
		j := r.Job
		r.traits = Traits{
			j.UserName, j.Account, j.GroupName, j.WCKey, j.Reservation, j.GridSite, j.GPUType, j.QOS, j.Queue, j.State, j.Cluster,
		}
	}
	return &r.traits
}

// label returns the label at a position of [Labels.Names], or "".
func (r *Row) label(position int) string {
	if !r.hasLabels {
		r.labels, r.hasLabels = r.labelsOf.Of(r.Traits(), r.Day), true
	}
	if r.labels == nil {
		return ""
	}
	return r.labels[position]
}

// timeText returns the row's day, week or the like, by its position in [timeUnits].
func (r *Row) timeText(position int) string {
	if r.textsByDay == nil {
		r.textsByDay = map[calendar.Day]*dayTexts{}
	}
	if r.lastTexts == nil || r.lastTextsDay != r.Day {
		r.lastTexts, r.lastTextsDay = Entry(r.textsByDay, r.Day), r.Day
	}
	text := &r.lastTexts[position]
	if *text == "" {
		*text = timeUnits[position].format(r.Day)
	}
	return *text
}
