package report

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

var (
	jobColumns = slices.Concat(query.JobColumns, query.MissingColumns, strings.Fields(`job_id job_name user_name queue
		findings doubts wait_seconds request_memory_bytes alloc_memory_bytes alloc_cpus time_limit_seconds lost_wall_seconds
		peak_memory_bytes cpu_efficiency memory_efficiency failed_start_count failed_start_hosts`))
	attemptColumns = slices.Concat(query.AttemptColumns, strings.Fields(`user_name hosts failed_host outcome`))
)

// readFigures streams the lake's rows into the figures of a period.
func readFigures(ctx context.Context, source query.Source, period query.Period) (*figures, error) {
	months, err := source.Months(ctx, period)
	if err != nil {
		return nil, err
	}
	f := newFigures(period)
	f.outdated = source.IsOutdated()
	scans, err := f.coverageScans(ctx, source)
	if err != nil {
		return nil, err
	}
	for _, month := range months {
		// Attempts go first, so that their sums are whole when their jobs are collected.
		scans = append(scans, f.attemptScan(month), f.jobScan(month))
	}
	return f, source.Execute(ctx, scans...)
}

func (f *figures) attemptScan(month *query.Month) query.AnyScan {
	return query.Scan[schemas.Attempt, *part]{
		Table: schemas.Attempts, Files: month.Attempts, Query: load.Query{Columns: attemptColumns},
		Read: func(cluster string, attempts iter.Seq[*schemas.Attempt]) *part {
			p := newPart(cluster, f.period)
			for attempt := range attempts {
				if f.outdated {
					query.FillAttempt(attempt)
				}
				p.addAttempt(attempt, month.SumsOf(attempt.JobKey))
			}
			return p
		},
		Collect: f.addPart,
	}
}

func (f *figures) jobScan(month *query.Month) query.AnyScan {
	return query.Scan[schemas.Job, *part]{
		Table: schemas.Jobs, Files: month.Jobs, Query: load.Query{Columns: jobColumns},
		Read: func(cluster string, jobs iter.Seq[*schemas.Job]) *part {
			p := newPart(cluster, f.period)
			for job := range jobs {
				if f.period.Covers(job) {
					p.addJob(job, month.SumsOf(job.JobKey))
				}
			}
			return p
		},
		Collect: f.addPart,
	}
}
