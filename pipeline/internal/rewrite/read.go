package rewrite

import (
	"cmp"
	"context"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/resolve"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

// foldedTable is jobs or attempts.
type foldedTable struct {
	*schemas.Table
	files *layout.Layout
	// rows holds the folded rows and, once they are read, the stored ones of the selected files.
	rows []spill.Name
}

func newFoldedTable(c *work.Cluster, table *schemas.Table, folded []spill.Name) (*foldedTable, error) {
	var stored []load.File
	if !isRebuilt(c) {
		stored = c.Files(table)
	}
	files, err := layout.Of(stored)
	if err == nil && c.NeedsRewrite {
		files.ChangeAll()
	}
	return &foldedTable{Table: table, files: files, rows: folded}, err
}

type readSettings struct{ Refolded keys.Set }

type readTask struct {
	layout.OldRows
	// IfStale has a file read only if it holds a stale row. Its bounds alone
	// cannot tell, where job numbers do not rise with time.
	IfStale bool
}

var readKind = task.Define("rewrite", "read-jobs", (*readSettings).read)

// readTables selects the files that have folded or stale rows, and copies their rows to spill files.
func readTables(ctx context.Context, c *work.Cluster, resolved *resolve.Output) ([]*foldedTable, error) {
	jobs, jobsErr := newFoldedTable(c, schemas.Jobs.Table, resolved.Jobs)
	attempts, attemptsErr := newFoldedTable(c, schemas.Attempts.Table, resolved.Attempts)
	if err := cmp.Or(jobsErr, attemptsErr); err != nil {
		return nil, err
	}
	ofJobs, jobsErr := jobs.readTasks(c.Runner.Spills, resolved.Refolded)
	ofAttempts, attemptsErr := attempts.readTasks(c.Runner.Spills, resolved.Refolded)
	if err := cmp.Or(jobsErr, attemptsErr); err != nil {
		return nil, err
	}
	tasks := slices.Concat(ofJobs, ofAttempts)
	results, err := readKind.Wave(ctx, c.Runner, &readSettings{Refolded: resolved.Refolded}, tasks)
	for i, stored := range results {
		table := attempts
		if i < len(ofJobs) {
			table = jobs
		}
		if stored != "" {
			table.rows = append(table.rows, stored)
			table.files.Select(table.files.RangeOf(tasks[i].First))
		}
	}
	return []*foldedTable{jobs, attempts}, err
}

func (t *foldedTable) readTasks(spills *spill.Store, refolded keys.Set) (tasks []readTask, _ error) {
	folded, err := spills.Open(t.rows...)
	if err != nil {
		return nil, err
	}
	for _, day := range keys.DaysIn(folded) {
		t.files.Select(t.files.RangeOf(day))
	}
	selected, others := t.files.Split()
	certain, certainErr := layout.OldRowGroups(t.Table, selected, keys.All)
	possible, possibleErr := layout.OldFiles(t.Table, others, refolded)
	for _, rowGroup := range certain {
		tasks = append(tasks, readTask{OldRows: rowGroup})
	}
	for _, file := range possible {
		file.RowGroups = nil // If any has a stale row, all are needed.
		tasks = append(tasks, readTask{OldRows: file, IfStale: true})
	}
	return tasks, cmp.Or(certainErr, possibleErr)
}

var keyColumns = []string{"scheduler", "job_id", "job_number"}

func (s *readSettings) read(ctx context.Context, worker *task.Worker, t readTask) (spill.Name, error) {
	if t.IfStale {
		hasStale := false
		err := s.scan(ctx, t.OldRows, load.Query{Columns: keyColumns, JobRanges: s.Refolded.JobRanges()}, func(entry spill.Entry) {
			hasStale = hasStale || entry.Kind == spill.Stale
		})
		if err != nil || !hasStale {
			return "", err
		}
	}
	return worker.Spills.Write(func(out *spill.Writer) error { return s.scan(ctx, t.OldRows, load.Query{}, out.Add) })
}

func (s *readSettings) scan(ctx context.Context, rows layout.OldRows, query load.Query, visit func(spill.Entry)) error {
	refolded := s.Refolded.Cursor()
	var job schemas.Job
	var attempt schemas.Attempt
	return rows.Scan(ctx, query, func(row schemas.Row) (err error) {
		entry := spill.Entry{Kind: spill.Stored, Row: row}
		if rows.Table == schemas.Jobs.Name {
			schemas.Jobs.Unpack(row, &job)
			entry.Key, err = keys.OfJob(&job)
		} else {
			schemas.Attempts.Unpack(row, &attempt)
			entry.Key, err = keys.OfAttempt(&attempt, rows.First, rows.Last)
		}
		if refolded.Holds(entry.Key.WithoutBucket()) {
			entry.Kind = spill.Stale
		}
		if err == nil {
			visit(entry)
		}
		return err
	})
}
