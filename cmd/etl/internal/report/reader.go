package report

import (
	"context"
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

var (
	eventColumns = []string{"event_time"}
	spanColumns  = strings.Fields(`job_key submit_time start_time end_time first_event_time last_event_time
		attempt_count wall_seconds last_wall_seconds state`)
	jobColumns = slices.Concat(spanColumns, strings.Fields(`job_id job_name user_name queue findings wait_seconds
		request_memory_bytes alloc_memory_bytes alloc_cpus billing lost_wall_seconds core_seconds gpu_seconds
		peak_memory_bytes cpu_efficiency memory_efficiency`))
	attemptColumns = strings.Fields(`job_key user_name start_time end_time wall_seconds hosts outcome lost
		cpu_seconds core_seconds gpu_seconds billing`)
)

// reader streams one cluster's rows into the figures.
type reader struct {
	ctx     context.Context
	lake    *load.Lake
	cluster string
}

func (r reader) addTo(f *figures) error {
	files := map[*schemas.Table][]load.File{}
	for _, table := range schemas.Tables() {
		var err error
		if files[table], err = r.lake.Files(table, r.cluster); err != nil {
			return err
		}
	}
	// Every month is looked at, since a job is filed under its submission and
	// may run long after.
	for _, month := range monthsOf(files[schemas.Jobs.Table]) {
		jobs, attempts := inMonths(files[schemas.Jobs.Table], month, month), inMonths(files[schemas.Attempts.Table], month, month)
		if err := r.addMonth(f, jobs, attempts); err != nil {
			return err
		}
	}
	coverage := newCoverage(r.cluster, f.calendar)
	f.coverage = append(f.coverage, coverage)
	events := inMonths(files[schemas.Events.Table],
		f.calendar.from.Value().Format(MonthLayout), f.calendar.until.AddSeconds(-1).Value().Format(MonthLayout))
	if err := scan(r.ctx, schemas.Events, events, eventColumns, coverage.addEvent); err != nil {
		return err
	}
	return scan(r.ctx, schemas.Sources, files[schemas.Sources.Table], nil, coverage.addSource)
}

// addMonth joins jobs to attempts. Most jobs ran once and need no join, so a
// first pass notes only the others, and memory does not grow with the rest.
func (r reader) addMonth(f *figures, jobs, attempts []load.File) error {
	joined, anyInPeriod := map[string]*attemptSums{}, false
	err := scan(r.ctx, schemas.Jobs, jobs, spanColumns, func(job *schemas.Job) {
		if f.covers(job) {
			anyInPeriod = true
			if needsJoin(job) {
				joined[strings.Clone(job.JobKey)] = &attemptSums{lastEventTime: job.LastEventTime}
			}
		}
	})
	if err != nil || !anyInPeriod {
		return err
	}
	err = scan(r.ctx, schemas.Attempts, attempts, attemptColumns, func(attempt *schemas.Attempt) {
		f.addAttempt(r.cluster, attempt, joined[attempt.JobKey])
	})
	if err != nil {
		return err
	}
	return scan(r.ctx, schemas.Jobs, jobs, jobColumns, func(job *schemas.Job) {
		if f.covers(job) {
			f.addJob(r.cluster, job, joined[job.JobKey])
		}
	})
}

// needsJoin is false for a job that never ran, or ran once and is over.
func needsJoin(job *schemas.Job) bool {
	if job.AttemptCount.Value() == 0 {
		return job.WallSeconds.Value() != 0
	}
	return job.AttemptCount.Value() > 1 || job.WallSeconds != job.LastWallSeconds || !schemas.IsOver(job.State)
}

func monthsOf(files []load.File) []string {
	months := make([]string, len(files))
	for i, file := range files {
		months[i] = file.Month
	}
	return slices.Compact(months)
}

func inMonths(files []load.File, first, last string) []load.File {
	return slices.DeleteFunc(slices.Clone(files), func(file load.File) bool { return file.Month < first || file.Month > last })
}

func scan[T any](ctx context.Context, table *schemas.TableOf[T], files []load.File, columns []string, visit func(*T)) error {
	for _, file := range files {
		err := load.Scan(table, file, load.Query{Columns: columns}, func(row *T) error {
			visit(row)
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
