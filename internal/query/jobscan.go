package query

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// JobScan is a [Scan] of the jobs that a question is about: those that waited or
// ran in its period, and for which its conditions hold.
type JobScan[Result any] struct {
	// Only what Fields and Columns name is sure to be read.
	Fields  Fields[schemas.Job]
	Columns []string
	// MayMatter, if set, chooses the files to read.
	MayMatter func(load.File) bool
	Read      func(jobs iter.Seq[*Row[schemas.Job]]) Result
	Collect   func(Result)
}

// Run reads the jobs by cluster, and then in the order of their files.
func (s JobScan[Result]) Run(ctx context.Context, q Question) error {
	where, err := q.jobFilter()
	if err != nil {
		return err
	}
	files := q.Period.filesOf(q.Files(schemas.Jobs.Table))
	if s.MayMatter != nil {
		files = slices.DeleteFunc(files, func(file load.File) bool { return !s.MayMatter(file) })
	}
	return q.Execute(ctx, s.of(q, where, files))
}

// AtAnyTime returns the question about all jobs that the conditions on jobs choose.
func (q Question) AtAnyTime() Question {
	fields := q.JobFields()
	q.Where = slices.DeleteFunc(slices.Clone(q.Where), func(c Condition) bool { return fields.index(c.Name) < 0 })
	q.Period = NewPeriod(calendar.AllDays, q.Period.Zone)
	return q
}

func (q Question) jobFilter() (filter[schemas.Job], error) {
	fields := q.JobFields()
	where, unknown, err := newFilter(fields, q.Where)
	if len(unknown) > 0 {
		return where, unknownName(unknown[0].Name, fields.Names())
	}
	return where, err
}

// coverColumns are those that [Period.Covers] needs.
var coverColumns = []string{"submit_time", "start_time", "end_time", "first_event_time", "last_event_time"}

func (s JobScan[Result]) of(q Question, where filter[schemas.Job], files []load.File) AnyScan {
	columns := slices.Concat(coverColumns, s.Columns, s.Fields.columns(), where.fields.columns())
	if slices.Contains(columns, "outcome") {
		columns = append(columns, "state")
	}
	needsLabels := s.Fields.hasLabel() || where.fields.hasLabel()
	return Scan[schemas.Job, Result]{
		Table: schemas.Jobs, Files: files, Query: load.Query{Columns: columns}, Collect: s.Collect,
		Read: func(cluster string, jobs iter.Seq[*schemas.Job]) Result {
			return s.Read(func(yield func(*Row[schemas.Job]) bool) {
				row, days, traits := &Row[schemas.Job]{Cluster: cluster}, NewSplitter(q.Period), new(Traits)
				for job := range jobs {
					if !q.Period.Covers(job) {
						continue
					}
					row.Stored, row.Day = job, days.dayOf(submission(job))
					if needsLabels {
						*traits = traitsOfJob(cluster, job)
						row.Labels = q.Labels.Of(traits, row.Day)
					}
					if where.keeps(row) && !yield(row) {
						return
					}
				}
			})
		},
	}
}

// AttemptScan is a [Scan] of all attempts of the jobs that a [JobScan] reads, also
// of those outside the period.
type AttemptScan[Result any] struct {
	// Columns names those to read, or is nil for all.
	Columns []string
	Read    func(cluster string, attempts iter.Seq[*schemas.Attempt]) Result
	Collect func(Result)
}

// Run reads the attempts by cluster, and then in the order of their files.
func (s AttemptScan[Result]) Run(ctx context.Context, q Question) error {
	where, err := q.jobFilter()
	if err != nil {
		return err
	}
	columns, outdated := s.Columns, q.IsOutdated()
	if columns != nil {
		columns = slices.Concat(columns, attemptColumns)
	}
	for _, batch := range q.batches(q.Period) {
		chosen, err := q.chooseJobs(ctx, where, batch.jobs)
		if err != nil {
			return err
		}
		if len(chosen) == 0 {
			continue
		}
		err = q.Execute(ctx, Scan[schemas.Attempt, Result]{
			Table: schemas.Attempts, Files: batch.attempts, Query: load.Query{Columns: columns}, Collect: s.Collect,
			Read: func(cluster string, attempts iter.Seq[*schemas.Attempt]) Result {
				return s.Read(cluster, chosen.attempts(attempts, outdated))
			},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// jobSet holds the sorted hashes of job keys: 16 bytes a job. A map of them takes 40.
type jobSet []xxh3.Uint128

func compareHashes(a, b xxh3.Uint128) int {
	return cmp.Or(cmp.Compare(a.Hi, b.Hi), cmp.Compare(a.Lo, b.Lo))
}

func (s jobSet) has(jobKey string) bool {
	_, found := slices.BinarySearchFunc(s, xxh3.HashString128(jobKey), compareHashes)
	return found
}

func (s jobSet) attempts(all iter.Seq[*schemas.Attempt], outdated bool) iter.Seq[*schemas.Attempt] {
	return func(yield func(*schemas.Attempt) bool) {
		for attempt := range all {
			if outdated {
				FillAttempt(attempt)
			}
			if s.has(attempt.JobKey) && !yield(attempt) {
				return
			}
		}
	}
}

func (q Question) chooseJobs(ctx context.Context, where filter[schemas.Job], files []load.File) (jobSet, error) {
	chosen := jobSet{}
	err := q.Execute(ctx, JobScan[[]xxh3.Uint128]{
		Columns: []string{"job_key"},
		Read: func(jobs iter.Seq[*Row[schemas.Job]]) (hashes []xxh3.Uint128) {
			for job := range jobs {
				hashes = append(hashes, xxh3.HashString128(job.Stored.JobKey))
			}
			return hashes
		},
		Collect: func(hashes []xxh3.Uint128) { chosen = append(chosen, hashes...) },
	}.of(q, where, files))
	slices.SortFunc(chosen, compareHashes)
	return chosen, err
}
