package update

import (
	"context"
	"maps"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// jobName is one of the ids by which events name a job.
type jobName struct{ scheduler, id string }

type period struct{ first, last schemas.Time }

func (p period) meets(other period) bool {
	return p.first.Valid() && !p.last.Before(other.first) && !other.last.Before(p.first)
}

func (p period) join(other period) period {
	return period{p.first.Min(other.first), p.last.Max(other.last)}
}

// periods holds a stretch of time for each id, which tells a job from others
// that reuse its id.
type periods map[jobName]period

func (p periods) widen(scheduler, id, rawID string, span period) {
	for _, name := range [...]jobName{{scheduler, id}, {scheduler, rawID}} {
		if name.id != "" {
			p[name] = span.join(p[name])
		}
	}
}

func (p periods) meet(scheduler, id, rawID string, span period) bool {
	return p[jobName{scheduler, id}].meets(span) || p[jobName{scheduler, rawID}].meets(span)
}

var (
	supplierColumns = []string{"scheduler", "job_id", "raw_job_id", "job_number", "raw_job_number", "event_time", "source_id", "source_copies"}
	lifeColumns     = []string{"scheduler", "job_id", "raw_job_id", "job_number", "first_event_time", "last_event_time"}
)

// Sharers returns the logs that stay, although they hold events of a job from
// which w withdraws whole logs.
func (e Engine) Sharers(ctx context.Context, w *Withdrawal) ([]string, error) {
	regions, err := layoutOf(e.Cluster.Files(schemas.Events.Table))
	if err != nil {
		return nil, err
	}
	for _, days := range w.days {
		regions.selectFiles(days[0], days[1])
	}
	var files []load.File
	selected, _ := regions.split()
	for _, r := range selected {
		files = append(files, r.old...)
	}

	withdrawn, numbers := periods{}, []int64{}
	err = scanAll(ctx, schemas.Events, files, load.Query{Columns: supplierColumns}, func(event *schemas.Event) {
		if slices.ContainsFunc(append(event.SourceCopies, event.SourceID), func(id string) bool { return w.whole[id] }) {
			withdrawn.widen(event.Scheduler, event.JobID, event.RawJobID, period{event.EventTime, event.EventTime})
			numbers = appendNew(numbers, event.JobNumber.Value())
		}
	})
	if err != nil {
		return nil, err
	}

	lives := maps.Clone(withdrawn)
	err = scanAll(ctx, schemas.Jobs, e.Cluster.Files(schemas.Jobs.Table), load.Query{Columns: lifeColumns}, func(job *schemas.Job) {
		if life := (period{job.FirstEventTime, job.LastEventTime}); withdrawn.meet(job.Scheduler, job.JobID, job.RawJobID, life) {
			lives.widen(job.Scheduler, job.JobID, job.RawJobID, life)
			numbers = append(numbers, job.JobNumber.Value(), schemas.LeadingNumber(job.RawJobID).Value())
		}
	})
	if err != nil {
		return nil, err
	}

	sharers := map[string]bool{}
	query := load.Query{Columns: supplierColumns, JobNumbers: sortedSet(numbers)}
	err = scanAll(ctx, schemas.Events, e.Cluster.Files(schemas.Events.Table), query, func(event *schemas.Event) {
		if lives.meet(event.Scheduler, event.JobID, event.RawJobID, period{event.EventTime, event.EventTime}) {
			for _, id := range append(event.SourceCopies, event.SourceID) {
				sharers[id] = true
			}
		}
	})
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sharers)), func(id string) bool { return w.whole[id] }), err
}

func scanAll[T any](ctx context.Context, table *schemas.TableOf[T], files []load.File, query load.Query, visit func(*T)) error {
	for _, file := range files {
		err := load.Scan(table, file, query, func(row *T) error {
			visit(row)
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
