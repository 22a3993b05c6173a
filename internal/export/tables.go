package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// writeTables writes the chosen jobs, and then their attempts.
func writeTables(ctx context.Context, r Request, jobsFile, attemptsFile io.Writer, result *Result) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	fail := func(err error) { stop(cannotWrite(r.Dir, err)) }

	jobs, attemptsOfJobs := newTableWriter(r, schemas.Jobs.Table, jobsFile, fail), int64(0)
	err := query.JobScan[part]{
		Fields: query.TableFields(schemas.Jobs),
		Read: func(rows iter.Seq[*query.Row[schemas.Job]]) (read part) {
			for row := range rows {
				addRow(&read, schemas.Jobs, row.Cluster, row.Stored)
				read.attemptCount += row.Stored.AttemptCount.Value()
			}
			return read
		},
		Collect: func(read part) {
			jobs.write(read)
			result.Jobs += int64(len(read.rows))
			attemptsOfJobs += read.attemptCount
		},
	}.Run(ctx, r.Question)
	if err := jobs.finish(ctx, err); err != nil {
		return err
	}

	attempts := newTableWriter(r, schemas.Attempts.Table, attemptsFile, fail)
	err = query.AttemptScan[part]{
		Read: func(cluster string, rows iter.Seq[*schemas.Attempt]) (read part) {
			for attempt := range rows {
				addRow(&read, schemas.Attempts, cluster, attempt)
			}
			return read
		},
		Collect: func(read part) {
			attempts.write(read)
			result.Attempts += int64(len(read.rows))
		},
	}.Run(ctx, r.Question)
	if err := attempts.finish(ctx, err); err != nil {
		return err
	}
	if result.Attempts != attemptsOfJobs {
		return fmt.Errorf("nothing was exported, because the jobs count %d attempts and %d were found; see etl verify",
			attemptsOfJobs, result.Attempts)
	}
	return nil
}

// part is rows of one cluster that wait for the writer. Packed, they take half the memory.
type part struct {
	cluster string
	rows    []schemas.Row
	// attemptCount is the sum of that column, in a part of jobs.
	attemptCount int64
	packing      []byte
}

func addRow[T any](p *part, table *schemas.TableOf[T], cluster string, row *T) {
	p.cluster = cluster
	p.packing = table.Pack(p.packing[:0], row)
	p.rows = append(p.rows, schemas.Row(p.packing))
}

// tableWriter writes the rows of one table.
type tableWriter struct {
	layout *layout
	out    rowWriter
	// fail stops the scan.
	fail func(error)
}

func newTableWriter(r Request, stored *schemas.Table, file io.Writer, fail func(error)) *tableWriter {
	layout := newLayout(stored, r.Key)
	return &tableWriter{layout: layout, out: newRowWriter(file, r.Format, layout.table), fail: fail}
}

func (w *tableWriter) write(read part) {
	for _, row := range read.rows {
		if err := w.out.Write(w.layout.convert(read.cluster, row)); err != nil {
			w.fail(err)
			return
		}
	}
}

// finish ends the table, and returns the first error of writing it or of its scan.
func (w *tableWriter) finish(ctx context.Context, scanErr error) error {
	if scanErr != nil && !errors.Is(scanErr, context.Canceled) {
		return scanErr
	}
	if err := w.out.Close(); err != nil {
		w.fail(err)
	}
	return context.Cause(ctx)
}
