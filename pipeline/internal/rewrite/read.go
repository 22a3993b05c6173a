package rewrite

import (
	"cmp"
	"context"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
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

type readSettings struct {
	Refolded keys.Set
	// Folded holds the new rows, by table.
	Folded map[string][]spill.Name
}

type readTask struct {
	layout.OldRows
	// IfChanged has a file read only if its stale rows differ from the folded rows of its days.
	// Where job ids wrap, a night folds the earlier jobs of each id again, to the same rows.
	IfChanged bool
}

var readKind = task.Define("rewrite", "read-jobs", (*readSettings).read)

// readTables selects the files whose rows may change, and copies their rows to spill files.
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
	folded := map[string][]spill.Name{jobs.Name: resolved.Jobs, attempts.Name: resolved.Attempts}
	results, err := readKind.Wave(ctx, c.Runner, &readSettings{Refolded: resolved.Refolded, Folded: folded}, tasks)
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
	foldedBytes := map[*layout.FileRange]int64{}
	for day, sizeBytes := range folded.BucketBytes() {
		foldedBytes[t.files.RangeOf(calendar.Day(day))] += sizeBytes
	}
	for days, sizeBytes := range foldedBytes {
		if !isWorthComparing(days, sizeBytes) {
			t.files.Select(days)
		}
	}
	selected, others := t.files.Split()
	certain, err := layout.OldRowGroups(t.Table, selected, keys.All)
	if err != nil {
		return nil, err
	}
	for _, rowGroup := range certain {
		tasks = append(tasks, readTask{OldRows: rowGroup})
	}
	for _, days := range others {
		// A folded row may be of a new job, whose number lies outside the file's.
		jobs := refolded
		if _, hasFolded := foldedBytes[days]; hasFolded {
			jobs = keys.All
		}
		files, err := layout.OldFiles(t.Table, []*layout.FileRange{days}, jobs)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			file.RowGroups = nil // If any row changes, all are needed.
			tasks = append(tasks, readTask{OldRows: file, IfChanged: true})
		}
	}
	return tasks, nil
}

// isWorthComparing reports whether the folded rows of some days are few beside those of their file.
// A large file is better read at once, by several tasks.
func isWorthComparing(days *layout.FileRange, foldedBytes int64) bool {
	// A row has a few hundred bytes, so this is about one in five.
	const maxBytesPerStoredRow, maxRows = 64, 100_000
	return len(days.Old) == 1 && days.Old[0].Rows() <= maxRows && foldedBytes < maxBytesPerStoredRow*days.Old[0].Rows()
}

var keyColumns = []string{"scheduler", "job_id", "job_number"}

func (s *readSettings) read(ctx context.Context, worker *task.Worker, t readTask) (spill.Name, error) {
	if t.IfChanged {
		if isChanged, err := s.isChanged(ctx, worker, t.OldRows); err != nil || !isChanged {
			return "", err
		}
	}
	return worker.Spills.Write(func(out *spill.Writer) error { return s.scan(ctx, t.OldRows, load.Query{}, out.Add) })
}

func (s *readSettings) isChanged(ctx context.Context, worker *task.Worker, file layout.OldRows) (bool, error) {
	folded, err := worker.Spills.Open(s.Folded[file.Table]...)
	if err != nil {
		return false, err
	}
	var addedRows int
	var added spill.Digest
	// Without a folded row, any stale one is a change, and its key shows that.
	query := load.Query{Columns: keyColumns, JobRanges: s.Refolded.JobRanges()}
	foldedErr := worker.Loader.Scan(folded, keys.Days(file.First, file.Last), func(entry spill.Entry) {
		addedRows++
		added += spill.DigestOf(entry.Row)
		query.Columns = nil
	})
	staleErr := s.scan(ctx, file, query, func(entry spill.Entry) {
		if entry.Kind == spill.Stale {
			addedRows--
			added -= spill.DigestOf(entry.Row)
		}
	})
	return addedRows != 0 || added != 0, cmp.Or(foldedErr, staleErr)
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
