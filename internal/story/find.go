// Package story finds a job in a lake and tells what happened to it.
package story

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Job is a row of jobs with its attempts, in order.
type Job struct {
	schemas.Job
	Cluster  string
	Attempts []schemas.Attempt
}

// All tasks of an array share their job number, so finding one reads the ids of
// all. Each worker holds a row group of them, so this bounds the memory.
const maxWorkers = 2

// Find returns the jobs that id names, oldest first. It is an error if there are
// none. Every scan names job numbers, so that statistics rule out nearly all of
// the lake.
func Find(ctx context.Context, source query.Source, id ID) ([]*Job, error) {
	source.Workers = min(source.Workers, maxWorkers)
	numbers, err := findJobNumbers(ctx, source, id)
	if err != nil {
		return nil, err
	}
	jobs, err := findJobs(ctx, source, id, numbers)
	if err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		return nil, fmt.Errorf("there is no job %s in the lake at %s; etl status shows which months it holds",
			cmp.Or(id.key, id.text), source.Lake.Dir())
	}
	if err := addAttempts(ctx, source, jobs, numbers); err != nil {
		return nil, err
	}
	if source.IsOutdated() {
		for _, job := range jobs {
			query.FillJob(&job.Job, job.Attempts)
		}
	}
	slices.SortFunc(jobs, func(a, b *Job) int {
		return cmp.Or(
			a.SubmitTime.Min(a.FirstEventTime).Compare(b.SubmitTime.Min(b.FirstEventTime)),
			cmp.Compare(schemas.LeadingNumber(a.TaskID).Value(), schemas.LeadingNumber(b.TaskID).Value()),
			cmp.Compare(a.JobKey, b.JobKey))
	})
	return jobs, nil
}

// findJobNumbers returns the id's own number, and that of any array which has a
// task with this raw id.
func findJobNumbers(ctx context.Context, source query.Source, id ID) ([]int64, error) {
	if !id.mayBeRaw() {
		return []int64{id.number}, nil
	}
	files, err := source.Files(schemas.Events.Table)
	if err != nil {
		return nil, err
	}
	numbers := map[int64]bool{id.number: true}
	err = source.Execute(ctx, query.Scan[schemas.Event, map[int64]bool]{
		Table: schemas.Events, Files: files, Query: load.Query{Columns: []string{"job_number"}, JobNumbers: []int64{id.number}},
		Read: func(_ string, events iter.Seq[*schemas.Event]) map[int64]bool {
			found := map[int64]bool{}
			for event := range events {
				found[event.JobNumber.Value()] = true
			}
			return found
		},
		Collect: func(found map[int64]bool) { maps.Copy(numbers, found) },
	})
	return slices.Sorted(maps.Keys(numbers)), err
}

func findJobs(ctx context.Context, source query.Source, id ID, numbers []int64) ([]*Job, error) {
	files, err := source.Files(schemas.Jobs.Table)
	if err != nil {
		return nil, err
	}
	var jobs []*Job
	err = source.Execute(ctx, query.Scan[schemas.Job, []*Job]{
		Table: schemas.Jobs, Files: files, Query: load.Query{JobNumbers: numbers, Match: id.match()},
		Read: func(cluster string, rows iter.Seq[*schemas.Job]) (found []*Job) {
			for row := range rows {
				if id.names(row) {
					found = append(found, &Job{Job: *row, Cluster: cluster})
				}
			}
			return found
		},
		Collect: func(found []*Job) { jobs = append(jobs, found...) },
	})
	return jobs, err
}

func addAttempts(ctx context.Context, source query.Source, jobs []*Job, numbers []int64) error {
	files, err := source.Files(schemas.Attempts.Table)
	if err != nil {
		return err
	}
	// A cluster's folders may have been copied under another name, keys and all.
	type clusterKey struct{ cluster, key string }
	byKey := map[clusterKey]*Job{}
	match := &load.TextMatch{Columns: []string{"job_key"}}
	for _, job := range jobs {
		byKey[clusterKey{job.Cluster, job.JobKey}] = job
		match.Texts = append(match.Texts, job.JobKey)
	}
	slices.Sort(match.Texts)
	type jobAttempt struct {
		job     *Job
		attempt schemas.Attempt
	}
	err = source.Execute(ctx, query.Scan[schemas.Attempt, []jobAttempt]{
		Table: schemas.Attempts, Files: files, Query: load.Query{JobNumbers: numbers, Match: match},
		Read: func(cluster string, rows iter.Seq[*schemas.Attempt]) (found []jobAttempt) {
			for row := range rows {
				if job := byKey[clusterKey{cluster, row.JobKey}]; job != nil {
					found = append(found, jobAttempt{job, *row})
				}
			}
			return found
		},
		Collect: func(found []jobAttempt) {
			for _, one := range found {
				one.job.Attempts = append(one.job.Attempts, one.attempt)
			}
		},
	})
	for _, job := range jobs {
		slices.SortFunc(job.Attempts, func(a, b schemas.Attempt) int { return cmp.Compare(a.Attempt.Value(), b.Attempt.Value()) })
	}
	return err
}
