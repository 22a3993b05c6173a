package sacct

import (
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// jobRow is what later rows need to know of the last job above them.
type jobRow struct {
	id, name, cluster string
	hasOwner          bool
	start, end        schemas.Time
}

func (j *jobRow) remember(event *schemas.Event) {
	j.id = event.JobID
	j.name = event.JobName
	j.cluster = event.SlurmCluster
	j.hasOwner = hasOwner(event)
	j.start = event.StartTime
	j.end = event.EndTime
}

// hasOwner looks at columns that sacct leaves empty for every step.
func hasOwner(event *schemas.Event) bool { return event.UserName != "" || event.Queue != "" }

// idBeforeRewriting returns the row's real id if a program took it for a number, or
// else "". A spreadsheet saves step 7.0 as 7, and pandas saves job 7 as 7.0.
func (p *parser) idBeforeRewriting(l *layout) string {
	event := p.event
	isSameJob := event.JobID == p.job.id
	switch {
	case isSameJob && event.StepID == "" && p.isStepOfJobAbove(l) && slurm.IsNumber(p.row.values[l.idAt]):
		return p.row.values[l.idAt] + ".0"
	case event.StepID == "0" && hasOwner(event) && slurm.IsNumber(event.JobID) && (!isSameJob || !p.isWithinJobAbove()):
		return p.row.values[l.idAt][:len(p.row.values[l.idAt])-len(".0")]
	}
	return ""
}

func (p *parser) isStepOfJobAbove(l *layout) bool {
	event := p.event
	if hasOwner(event) || event.StartTime.Valid() && !p.isWithinJobAbove() {
		return false
	}
	if p.job.hasOwner {
		return true
	}
	// Without such columns, a step still differs from a copy of its job's row, and
	// has its own start for a submit time. sacct's own dumps are not in doubt.
	return l.delimiter != "|" && l.spans == nil && event.StartTime.Valid() &&
		(!event.SubmitTime.Valid() || event.SubmitTime == event.StartTime) &&
		(event.StartTime != p.job.start || event.JobName != p.job.name)
}

// isWithinJobAbove is false for the next attempt of a job that was requeued or resized.
func (p *parser) isWithinJobAbove() bool {
	start, job := p.event.StartTime, &p.job
	return start.Valid() && job.start.Valid() && !start.Before(job.start) &&
		(!job.end.Valid() || start.Before(job.end) || start == job.start)
}
