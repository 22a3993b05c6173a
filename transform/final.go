package transform

import "github.com/joblake/joblake/schemas"

// Final is what a final record has in common with a correction of it: all that names
// its attempt or step, and nothing of how or when that ended.
type Final struct {
	scheduler, jobID, recordKind, stepID string
	// These tell PBS's R from its E, and an epoch ad from the ad of the whole job.
	eventType, subtype string
	// began is the start. For a record without one it is the submit time.
	began    schemas.Time
	hasStart bool
}

// FinalColumns names the columns that [FinalOf] reads.
var FinalColumns = []string{
	"scheduler", "job_id", "step_id", "record_kind", "event_type", "event_subtype",
	"state", "submit_time", "start_time", "end_time",
}

// FinalOf reports whether e is a final record, which sums up an attempt or step that
// has ended, and returns what it shares with its corrections.
//
// A line or event that tells of one moment is none. Nor is the record of a resized
// attempt up to a resize, since the attempt went on.
func FinalOf(e *schemas.Event) (final Final, isFinal bool) {
	switch e.EventType {
	case schemas.TypeSnapshot:
		isFinal = schemas.IsOver(e.State)
	case schemas.TypeAccounting, schemas.TypeEnd, schemas.TypeRequeue:
		isRunning := e.State == schemas.Running || e.State == schemas.Suspended
		isFinal = schemas.IsOver(e.State) || e.EndTime.Valid() && !isRunning
	}
	final = Final{
		scheduler: e.Scheduler, jobID: e.JobID, recordKind: e.RecordKind, stepID: e.StepID,
		eventType: e.EventType, subtype: e.EventSubtype,
		began: e.StartTime, hasStart: e.StartTime.Valid(),
	}
	// A subtype marks a failed start, of which one submission may have many.
	if !final.hasStart && e.EventSubtype == "" {
		final.began = e.SubmitTime
	}
	if !isFinal || !final.began.Valid() {
		return Final{}, false
	}
	return final, true
}
