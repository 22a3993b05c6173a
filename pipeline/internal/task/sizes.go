package task

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
)

// Sizes bounds the memory of a task, in bytes of packed rows.
type Sizes struct {
	// RowGroupBytes is how much a task holds at a time. It is also the size of a
	// row group, and of a file unless one day is larger.
	RowGroupBytes int64
	// Job is the most that one job id may have. Only its events are ever held whole.
	Job spill.Limit
}

// Refuse describes the job of a packed event as one that is past the limit.
func (s Sizes) Refuse(row schemas.Row, recordsLeftOut bool) catalog.Refusal {
	var event schemas.Event
	schemas.Events.Unpack(row, &event)
	limit := fmt.Sprintf("the limit of %s or %s for one job", humanize.Comma(s.Job.Rows), humanize.IBytes(uint64(s.Job.SizeBytes)))
	reason := fmt.Sprintf("job %s is missing from jobs and attempts, because its events are past %s; they are all in the events table", event.JobID, limit)
	if recordsLeftOut {
		reason = fmt.Sprintf("the new records of job %s on %s were not loaded, because they are past %s; cut them out of the log, and load it with --replace",
			event.JobID, event.EventTime.Value().Format("2006-01-02"), limit)
	}
	return catalog.Refusal{Scheduler: event.Scheduler, JobID: event.JobID, RecordsLeftOut: recordsLeftOut, Reason: reason}
}
