package task

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
)

// Sizes bounds the memory of a run. All but BatchBytes count packed rows.
type Sizes struct {
	// BatchBytes of files are the least that make a task.
	BatchBytes int64
	// SegmentBytes are sorted at a time.
	SegmentBytes int
	// ResidentBytes stay in memory between waves, and the rest spills.
	ResidentBytes int64
	// CommitBytes of new events fill a commit.
	CommitBytes int64
	// RowGroupBytes is how much a task holds at a time. It is also the size of a
	// row group, and of a file unless one day is larger.
	RowGroupBytes int64
	// Job is the most that one job id may have. Only its events are ever held whole.
	Job spill.Limit
}

// DefaultSizes are those of every run outside tests.
var DefaultSizes = Sizes{
	BatchBytes:    1 << 20,
	SegmentBytes:  1 << 20,
	ResidentBytes: 32 << 20,
	CommitBytes:   1 << 30,
	RowGroupBytes: 8 << 20,
	Job:           spill.Limit{Rows: 2_000_000, SizeBytes: 1 << 30},
}

// Refuse describes the jobs of oversized entries, which are packed events that a selection
// of set has more of than the limit allows. If their parsed records are left out, logOf gives
// the id of the log of each pass; otherwise it is nil.
func (s Sizes) Refuse(set spill.Set, selection spill.Selection, oversized []spill.Entry, logOf func(pass uint64) string) (refusals []catalog.Refusal, _ error) {
	recordsLeftOut := logOf != nil
	var loader spill.Loader // The worker's holds the other jobs.
	for _, example := range oversized {
		var event schemas.Event
		var first, last schemas.Time
		logIDs := map[string]bool{}
		err := loader.Scan(set, spill.Range{From: example.Key, Until: example.Key.Next()}, func(entry spill.Entry) {
			if selection.Skip == nil || !selection.Skip(entry) {
				schemas.Events.Unpack(entry.Row, &event)
				first, last = first.Min(event.EventTime).Min(event.StartTime), last.Max(event.EventTime)
				if recordsLeftOut && entry.Kind == spill.Parsed {
					logIDs[logOf(entry.Number)] = true
				}
			}
		})
		if err != nil {
			return nil, err
		}
		schemas.Events.Unpack(example.Row, &event)
		refusal := catalog.Refusal{
			Scheduler: event.Scheduler, JobID: event.JobID, RecordsLeftOut: recordsLeftOut,
			Reason: s.reasonToRefuse(&event, recordsLeftOut), FirstUnix: first.Unix(), LastUnix: last.Unix(),
		}
		if !recordsLeftOut {
			refusals = append(refusals, refusal)
		}
		for _, id := range slices.Sorted(maps.Keys(logIDs)) {
			refusal.LogID = id
			refusals = append(refusals, refusal)
		}
	}
	return refusals, nil
}

func (s Sizes) reasonToRefuse(event *schemas.Event, recordsLeftOut bool) string {
	limit := fmt.Sprintf("the limit of %s or %s for one job", humanize.Comma(s.Job.Rows), humanize.IBytes(uint64(s.Job.SizeBytes)))
	if recordsLeftOut {
		return fmt.Sprintf("the new records of job %s on %s were not loaded, because they are past %s; cut them out of the log, and load it with --replace",
			event.JobID, event.EventTime.Value().Format(time.DateOnly), limit)
	}
	return fmt.Sprintf("job %s is missing from jobs and attempts, because its events are past %s; they are all in the events table", event.JobID, limit)
}
