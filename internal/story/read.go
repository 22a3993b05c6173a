package story

import (
	"context"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// fullJob is a row of jobs with its attempts, in order.
type fullJob struct {
	schemas.Job
	Cluster  string
	Attempts []schemas.Attempt
	factsOfEvents

	// waiting is set for tasks that still wait in a range, and so have no row in jobs.
	waiting *waitingTasks
	// isExample says that it stands for others, so no advice takes an amount from it alone.
	isExample bool
}

// asExample returns a copy to keep. The job's own texts share their memory with thousands of rows.
func (j *fullJob) asExample() *fullJob {
	example := &fullJob{Cluster: j.Cluster, Attempts: make([]schemas.Attempt, len(j.Attempts)), factsOfEvents: j.factsOfEvents, isExample: true}
	schemas.Jobs.Unpack(schemas.Row(schemas.Jobs.Pack(nil, &j.Job)), &example.Job)
	for i := range j.Attempts {
		schemas.Attempts.Unpack(schemas.Row(schemas.Attempts.Pack(nil, &j.Attempts[i])), &example.Attempts[i])
	}
	return example
}

// lastAttempt is empty if there is none.
func (j *fullJob) lastAttempt() *schemas.Attempt {
	if len(j.Attempts) == 0 {
		return new(schemas.Attempt)
	}
	return &j.Attempts[len(j.Attempts)-1]
}

// inCluster is a job's key or id, or a source's, with its cluster. Even keys can
// repeat, since a cluster's folders may have been copied under another name.
type inCluster struct{ cluster, name string }

var always = query.NewPeriod(calendar.AllDays, time.UTC)

// reader reads a lake for one command.
type reader struct {
	query.Source
	ctx context.Context
}

const (
	// So many jobs are held at a time, and share one look at their events.
	jobsPerBatch = 4096
	maxWorkers   = 2
)

// eachJob visits the whole jobs of a question that are among rows, in the lake's order.
func (r *reader) eachJob(q query.Question, rows load.Query, visit func(*fullJob) error) error {
	guessed, err := r.logsWithGuessedYears()
	if err != nil {
		return err
	}
	// One goroutine visits the jobs, so more workers would only hold more of them in waiting.
	q.Workers = min(q.Workers, maxWorkers)
	var batch []*fullJob
	finishBatch := func() error {
		err := r.addFactsOfEvents(batch, guessed)
		for i := 0; i < len(batch) && err == nil; i++ {
			err = visit(batch[i])
		}
		batch = nil
		return err
	}
	isOutdated := r.IsOutdated()
	whole := query.JobScan[any]{Rows: rows, Columns: columnsOf(schemas.Jobs.Table), AttemptColumns: columnsOf(schemas.Attempts.Table)}
	err = whole.Each(r.ctx, q, func(row *query.Job) error {
		job := &fullJob{Job: row.Job, Cluster: row.Cluster, Attempts: slices.Clone(row.Attempts)}
		if isOutdated {
			query.FillJob(&job.Job, job.Attempts)
		}
		if batch = append(batch, job); len(batch) < jobsPerBatch {
			return nil
		}
		return finishBatch()
	})
	if err != nil {
		return err
	}
	return finishBatch()
}

func columnsOf(table *schemas.Table) (names []string) {
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	return names
}

// scan visits the rows of a table in order, one at a time. The row is reused.
func scan[Row any](r *reader, table *schemas.TableOf[Row], rows load.Query, visit func(cluster string, row *Row)) error {
	return scanFiles(r, table, r.Files(table.Table), rows, visit)
}

func scanFiles[Row any](r *reader, table *schemas.TableOf[Row], files []load.File, rows load.Query, visit func(string, *Row)) error {
	for _, file := range files {
		err := load.Scan(table, file, rows, func(row *Row) error {
			visit(file.Cluster, row)
			return r.ctx.Err()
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
