package query

import (
	"context"
	"errors"
	"iter"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Scan says what to do with the rows of some files of any table. They are read in parts: a
// part is a small file, or one row group of a large one. For jobs there is [JobScan].
type Scan[Row, Result any] struct {
	Table *schemas.TableOf[Row]
	Files []load.File
	// Query chooses rows and columns; its RowGroups must be nil. By job numbers,
	// statistics rule out most files and row groups unread.
	Query load.Query

	// Read turns the rows of one part into a result. Workers call it at the same
	// time. The row is reused, but what it refers to stays valid.
	Read func(cluster string, rows iter.Seq[*Row]) Result
	// Collect takes the results one at a time, in the order of the rows. So an
	// answer does not depend on which worker was faster.
	Collect func(Result)
}

// Run reads the files on the source's workers.
func (s Scan[Row, Result]) Run(ctx context.Context, source Source) error {
	parts := partsOf(s.Table.Table, s.Files, s.Query, func(file load.File, part load.Query) (result Result, err error) {
		rows := rowsOf(&err, func(visit func(*Row) error) error { return load.Scan(s.Table, file, part, visit) })
		result = s.Read(file.Cluster, rows)
		return result, err
	})
	return runInOrder(ctx, source.Workers, parts, infallible(s.Collect))
}

// A larger file is read by row groups, so that one busy day can use all workers.
const (
	maxWholeFileBytes = 1 << 20
	maxWholeFileRows  = 1 << 16
)

// partsOf yields a task for each part of files that may have rows which query keeps.
func partsOf[Result any](
	table *schemas.Table, files []load.File, query load.Query, read func(load.File, load.Query) (Result, error),
) iter.Seq[task[Result]] {
	return func(yield func(task[Result]) bool) {
		for _, file := range files {
			parts, err := divide(table, file, query)
			if err != nil {
				yield(func() (none Result, _ error) { return none, err })
				return
			}
			for _, part := range parts {
				if !yield(func() (Result, error) { return read(file, part) }) {
					return
				}
			}
		}
	}
}

// divide returns the query for each part of a file.
func divide(table *schemas.Table, file load.File, query load.Query) (parts []load.Query, _ error) {
	isSizeKnown := file.SizeBytes() > 0
	if isSizeKnown && file.SizeBytes() <= maxWholeFileBytes && file.Rows() <= maxWholeFileRows {
		return []load.Query{query}, nil
	}
	groups, err := file.RowGroups(table, query)
	for _, group := range groups {
		query.RowGroups = []int{group}
		parts = append(parts, query)
	}
	return parts, err
}

var errEnough = errors.New("no more rows are wanted")

// rowsOf turns a scan of package load into a sequence. If the scan fails, that ends early and sets failure.
func rowsOf[Row any](failure *error, scan func(visit func(Row) error) error) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		err := scan(func(row Row) error {
			if !yield(row) {
				return errEnough
			}
			return nil
		})
		if !errors.Is(err, errEnough) {
			*failure = err
		}
	}
}
