package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/schemas"
)

// writeTables writes the chosen jobs, and then their attempts.
func writeTables(ctx context.Context, r Request, jobsFile, attemptsFile io.Writer, result *Result) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	fail := func(err error) { stop(cannotWrite(r.Dir, err)) }

	jobs, attemptsOfJobs := newTableWriter(r, schemas.Jobs, jobsFile, fail), int64(0)
	err := query.JobScan[part]{
		Fields: jobs.fields, Columns: []string{"attempt_count"},
		Read: func(rows iter.Seq[*query.Row[schemas.Job]]) (read part) {
			for row := range rows {
				jobs.pack(&read, row.Cluster, row.Stored)
			}
			return read
		},
		Collect: func(read part) {
			for job := range jobs.write(read) {
				result.Jobs++
				attemptsOfJobs += job.AttemptCount.Value()
			}
		},
	}.Run(ctx, r.Question)
	if err := jobs.finish(ctx, err); err != nil {
		return err
	}

	attempts := newTableWriter(r, schemas.Attempts, attemptsFile, fail)
	err = query.AttemptScan[part]{
		Read: func(cluster string, rows iter.Seq[*schemas.Attempt]) (read part) {
			for attempt := range rows {
				attempts.pack(&read, cluster, attempt)
			}
			return read
		},
		Collect: func(read part) {
			for range attempts.write(read) {
				result.Attempts++
			}
		},
	}.Run(ctx, r.Question)
	if err := attempts.finish(ctx, err); err != nil {
		return err
	}
	if result.Attempts != attemptsOfJobs {
		return fmt.Errorf("nothing was exported, because the jobs count %d attempts and %d were found; see etl verify", attemptsOfJobs, result.Attempts)
	}
	return nil
}

// part is rows that wait for the writer. Packed, they take a fifth of the memory.
type part struct {
	cluster string
	rows    []schemas.Row
	packing []byte
}

// tableWriter writes the rows of one table, with a cluster column.
type tableWriter[T any] struct {
	table  *schemas.TableOf[T]
	fields query.Fields[T]
	// isName marks the fields that get pseudonyms.
	isName       []bool
	pseudonymize func(any) any
	out          tabular.Writer
	// fail stops the scan.
	fail func(error)
}

func newTableWriter[T any](r Request, table *schemas.TableOf[T], file io.Writer, fail func(error)) *tableWriter[T] {
	w := &tableWriter[T]{table: table, fail: fail, pseudonymize: r.Key.pseudonymizer()}
	var columns []tabular.Column
	for _, field := range query.TableFields(table) {
		privacy := schemas.Column{Name: field.Name, Type: field.Type}.Privacy()
		if r.Key != nil && privacy == schemas.Private {
			continue
		}
		w.fields, w.isName = append(w.fields, field), append(w.isName, r.Key != nil && privacy != schemas.Public)
		columns = append(columns, tabular.Column{Name: field.Name, Type: field.Type})
	}
	w.out = tabular.NewWriter(file, r.Format, columns, r.Question.Period.Zone)
	return w
}

func (w *tableWriter[T]) pack(into *part, cluster string, row *T) {
	into.cluster, into.packing = cluster, w.table.Pack(into.packing[:0], row)
	into.rows = append(into.rows, schemas.Row(into.packing))
}

// write yields each row that it has written.
func (w *tableWriter[T]) write(read part) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		row, values := &query.Row[T]{Stored: new(T), Cluster: read.cluster}, make([]any, len(w.fields))
		for _, packed := range read.rows {
			w.table.Unpack(packed, row.Stored)
			for i := range w.fields {
				values[i] = w.fields[i].Value(row)
				if w.isName[i] {
					values[i] = w.pseudonymize(values[i])
				}
			}
			if err := w.out.Write(values); err != nil {
				w.fail(err)
				return
			}
			if !yield(row.Stored) {
				return
			}
		}
	}
}

// finish ends the table, and returns the first error of writing it or of its scan.
func (w *tableWriter[T]) finish(ctx context.Context, scanErr error) error {
	if scanErr != nil && !errors.Is(scanErr, context.Canceled) {
		return scanErr
	}
	if err := w.out.Close(); err != nil {
		w.fail(err)
	}
	return context.Cause(ctx)
}
