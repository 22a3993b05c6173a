// Package story finds a job in a lake and tells what happened to it.
package story

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Job is a row of jobs with its attempts, in order.
type Job struct {
	schemas.Job
	Cluster  string
	Attempts []schemas.Attempt
}

// Find returns the jobs that id names in these clusters, oldest first. It is an
// error if there are none.
func Find(ctx context.Context, lake *load.Lake, clusters []string, id ID) ([]*Job, error) {
	var jobs []*Job
	for _, cluster := range clusters {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		found, err := search{lake, cluster, id}.run()
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, found...)
	}
	if len(jobs) == 0 {
		return nil, fmt.Errorf("there is no job %s in the lake at %s; etl status shows which months it holds",
			cmp.Or(id.key, id.text), lake.Dir())
	}
	slices.SortFunc(jobs, func(a, b *Job) int {
		return cmp.Or(
			a.SubmitTime.Min(a.FirstEventTime).Compare(b.SubmitTime.Min(b.FirstEventTime)),
			cmp.Compare(schemas.LeadingNumber(a.TaskID).Value(), schemas.LeadingNumber(b.TaskID).Value()),
			cmp.Compare(a.JobKey, b.JobKey))
	})
	return jobs, nil
}

// search looks in one cluster. Every scan names job numbers, so that file
// statistics rule out nearly all of the lake.
type search struct {
	lake    *load.Lake
	cluster string
	id      ID
}

func (s search) run() ([]*Job, error) {
	numbers, err := s.jobNumbers()
	if err != nil {
		return nil, err
	}
	var jobs []*Job
	byKey := map[string]*Job{}
	err = scan(s, schemas.Jobs, load.Query{JobNumbers: numbers}, func(row *schemas.Job) {
		if s.id.names(row) {
			job := &Job{Job: *row, Cluster: s.cluster}
			job.Hosts, job.Findings = slices.Clone(row.Hosts), slices.Clone(row.Findings)
			jobs, byKey[job.JobKey] = append(jobs, job), job
		}
	})
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	err = scan(s, schemas.Attempts, load.Query{JobNumbers: numbers}, func(row *schemas.Attempt) {
		if job := byKey[row.JobKey]; job != nil {
			attempt := *row
			attempt.Hosts = slices.Clone(row.Hosts)
			job.Attempts = append(job.Attempts, attempt)
		}
	})
	for _, job := range jobs {
		slices.SortFunc(job.Attempts, func(a, b schemas.Attempt) int {
			return cmp.Compare(a.Attempt.Value(), b.Attempt.Value())
		})
	}
	return jobs, err
}

// jobNumbers returns the id's own number, and that of any array which has a
// task with this raw id.
func (s search) jobNumbers() ([]int64, error) {
	numbers := []int64{s.id.number}
	if !s.id.mayBeRaw() {
		return numbers, nil
	}
	query := load.Query{Columns: []string{"job_number", "raw_job_number"}, JobNumbers: []int64{s.id.number}}
	err := scan(s, schemas.Events, query, func(event *schemas.Event) {
		if number := event.JobNumber.Value(); !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	})
	slices.Sort(numbers)
	return numbers, err
}

func scan[T any](s search, table *schemas.TableOf[T], query load.Query, visit func(*T)) error {
	files, err := s.lake.Files(table.Table, s.cluster)
	if err != nil {
		return err
	}
	for _, file := range files {
		err := load.Scan(table, file, query, func(row *T) error {
			visit(row)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
