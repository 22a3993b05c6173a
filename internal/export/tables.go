package export

import (
	"cmp"
	"context"
	"io"
	"iter"
	"slices"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// writeTables writes the chosen jobs and their attempts.
func writeTables(ctx context.Context, r Request, jobsFile, attemptsFile io.Writer, result *Result) error {
	jobs, attempts := newTableWriter(r, schemas.Jobs.Table, jobsFile), newTableWriter(r, schemas.Attempts.Table, attemptsFile)
	err := query.JobScan[part]{
		Detail: query.WithAttempts, Read: readPart,
		Fields: slices.Concat(query.TableFields(schemas.Jobs.Table), query.TableFields(schemas.Attempts.Table)),
	}.Stream(ctx, r.Question, func(read part) error {
		result.Jobs += int64(len(read.jobs))
		result.Attempts += int64(len(read.attempts))
		return cannotWrite(r.Dir, cmp.Or(jobs.write(read.cluster, read.jobs), attempts.write(read.cluster, read.attempts)))
	})
	if err != nil {
		return err
	}
	return cannotWrite(r.Dir, cmp.Or(jobs.out.Close(), attempts.out.Close()))
}

// part is rows of one cluster that wait for the writer. Packed, they take half the memory.
type part struct {
	cluster        string
	jobs, attempts []schemas.Row
}

func readPart(jobs iter.Seq[*query.Job]) (read part) {
	var packing []byte
	for job := range jobs {
		read.cluster = job.Cluster
		read.jobs = append(read.jobs, job.Packed())
		for i := range job.Attempts {
			packing = schemas.Attempts.Pack(packing[:0], &job.Attempts[i])
			read.attempts = append(read.attempts, schemas.Row(packing))
		}
	}
	return read
}

// tableWriter writes the rows of one table.
type tableWriter struct {
	layout *layout
	out    rowWriter
}

func newTableWriter(r Request, stored *schemas.Table, file io.Writer) *tableWriter {
	layout := newLayout(stored, r.Key)
	return &tableWriter{layout: layout, out: newRowWriter(file, r.Format, layout.table)}
}

func (w *tableWriter) write(cluster string, rows []schemas.Row) error {
	for _, row := range rows {
		if err := w.out.Write(w.layout.convert(cluster, row)); err != nil {
			return err
		}
	}
	return nil
}
