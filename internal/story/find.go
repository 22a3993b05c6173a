// Package story finds a job, an array or a DAG in a lake and tells what happened to it.
package story

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Job is a row of jobs with its attempts, in order.
type Job struct {
	schemas.Job
	Cluster  string
	Attempts []schemas.Attempt

	isYearGuessed bool
	// failedStartReason is the last that the logs give for a failed start.
	failedStartReason string
	// waiting is set for tasks that still wait in a range, and so have no row in jobs.
	waiting *waitingTasks
}

// Answer is all that an id names, oldest first.
type Answer struct {
	// Jobs are told one by one.
	Jobs      []*Job
	campaigns []*campaign
}

// More jobs than this under one number are summed up.
const maxStories = 3

// Find returns what id names. It is an error if that is nothing. With everyJob it
// holds each job whole; otherwise a large array takes little memory.
func Find(ctx context.Context, source query.Source, id ID, everyJob bool) (*Answer, error) {
	s := &search{ctx: ctx, Source: source, id: id}
	members, err := s.namedMembers()
	if err != nil {
		return nil, err
	}
	waiting, err := s.waitingTasks(members)
	if err != nil {
		return nil, err
	}
	dags, err := s.dags(members)
	if err != nil {
		return nil, err
	}
	campaigns := dags
	if !everyJob {
		campaigns = append(campaigns, s.largeArrays(members, waiting)...)
	}
	jobs, err := s.read(members, campaigns)
	if err != nil {
		return nil, err
	}
	if !everyJob {
		jobs = slices.DeleteFunc(jobs, func(job *Job) bool {
			return slices.ContainsFunc(dags, func(dag *campaign) bool { return dag.dagman == job })
		})
	}
	for _, tasks := range waiting {
		if !slices.ContainsFunc(campaigns, func(c *campaign) bool { return c.waiting == tasks }) {
			jobs = append(jobs, tasks.asJob())
		}
	}
	if len(jobs)+len(campaigns) == 0 {
		return nil, fmt.Errorf("there is no job %s in the lake at %s; etl status shows which months it holds",
			cmp.Or(id.key, id.text), source.Lake.Dir())
	}
	return &Answer{jobs, campaigns}, nil
}

// search is one call of [Find]. Nearly every scan names job numbers, so that
// statistics rule out most of the lake.
type search struct {
	query.Source
	ctx context.Context
	id  ID
}

// scan visits rows in order, one at a time. The row is reused.
func scan[Row any](s *search, table *schemas.TableOf[Row], rows load.Query, visit func(cluster string, row *Row)) error {
	return scanFiles(s, table, s.Files(table.Table), rows, visit)
}

func scanFiles[Row any](s *search, table *schemas.TableOf[Row], files []load.File, rows load.Query, visit func(string, *Row)) error {
	for _, file := range files {
		err := load.Scan(table, file, rows, func(row *Row) error {
			visit(file.Cluster, row)
			return s.ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func matching(column string, texts ...string) *load.TextMatch {
	slices.Sort(texts)
	return &load.TextMatch{Columns: []string{column}, Texts: slices.Compact(texts)}
}

// read adds the members of each campaign to it, and returns the other named jobs.
func (s *search) read(named []*member, campaigns []*campaign) ([]*Job, error) {
	members := slices.Clone(named)
	for _, c := range campaigns {
		members = append(members, c.members...)
	}
	if len(members) == 0 {
		return nil, nil
	}
	byKey, rows := index(members)
	always := query.Question{Source: s.Source, Period: query.NewPeriod(calendar.AllDays, time.UTC)}
	whole := query.JobScan[any]{Rows: rows, Columns: columnsOf(schemas.Jobs.Table), AttemptColumns: columnsOf(schemas.Attempts.Table)}
	err := whole.Each(s.ctx, always, func(row *query.Job) error {
		m := byKey[inCluster{row.Cluster, row.JobKey}]
		if m == nil {
			return nil
		}
		if m.campaign == nil || m.campaign.isNewExample(&row.Job) {
			m.job = &Job{Job: row.Job, Cluster: row.Cluster, Attempts: slices.Clone(row.Attempts)}
		}
		if m.campaign != nil {
			m.campaign.addJob(&row.Job, m.job)
			m.campaign.addAttempts(row, always.Period)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var held, alone []*Job
	for _, m := range members {
		if m.job == nil {
			continue
		}
		held = append(held, m.job)
		if m.campaign == nil {
			alone = append(alone, m.job)
		}
		if m.dag != nil {
			m.dag.dagman = m.job
		}
	}
	return alone, s.complete(held)
}

// index returns the members by key, and the query for their rows.
func index(members []*member) (map[inCluster]*member, load.Query) {
	byKey := make(map[inCluster]*member, len(members))
	keys, numbers := make([]string, len(members)), make([]int64, len(members))
	for i, m := range members {
		byKey[inCluster{m.cluster, m.key}] = m
		keys[i], numbers[i] = m.key, schemas.LeadingNumber(m.id).Value()
	}
	return byKey, load.Query{JobRanges: ranges.SetOf(numbers...), Match: matching("job_key", keys...)}
}

// inCluster is a job's key or id, or a source's, with its cluster. Even keys can
// repeat, since a cluster's folders may have been copied under another name.
type inCluster struct{ cluster, name string }

func (s *search) complete(jobs []*Job) error {
	isOutdated := s.IsOutdated()
	for _, job := range jobs {
		slices.SortFunc(job.Attempts, func(a, b schemas.Attempt) int { return cmp.Compare(a.Attempt.Value(), b.Attempt.Value()) })
		if isOutdated {
			query.FillJob(&job.Job, job.Attempts)
		}
	}
	return s.addFactsOfEvents(jobs)
}

func columnsOf(table *schemas.Table) (names []string) {
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	return names
}
