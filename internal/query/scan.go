package query

import (
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Scan says what to do with the rows of some files. They are read in parts: a
// part is a small file, or one row group of a large one.
type Scan[Row, Result any] struct {
	Table *schemas.TableOf[Row]
	Files []File
	// Columns and JobNumbers are those of [load.Query]. By job numbers, statistics
	// rule out most files and row groups unread.
	Columns    []string
	JobNumbers []int64
	// Where, unless nil, keeps only some rows.
	Where *Condition[Row]

	// Read turns the rows of one part into a result. Workers call it at the same
	// time. The row is reused, but what it refers to stays valid.
	Read func(cluster string, rows iter.Seq[*Row]) Result
	// Collect takes the results one at a time, in the order of the rows. So an
	// answer does not depend on which worker was faster.
	Collect func(Result)
}

// Condition is a test that few rows pass. Its columns are read first, and the
// others only in parts where a row passes.
type Condition[Row any] struct {
	// Columns are those that Holds looks at. They must be among the scan's.
	Columns []string
	Holds   func(*Row) bool
}

// A larger file is read by row groups, so that one busy day can use all workers.
const maxWholeFileBytes = 1 << 20

func (s Scan[Row, Result]) parts() iter.Seq[part] {
	return func(yield func(part) bool) {
		for _, file := range s.Files {
			for _, part := range s.partsOf(file) {
				if !yield(part) {
					return
				}
			}
		}
	}
}

func (s Scan[Row, Result]) partsOf(file File) []part {
	query := load.Query{Columns: s.Columns, JobNumbers: s.JobNumbers}
	listed, err := os.Stat(file.Path)
	if err != nil || listed.Size() <= maxWholeFileBytes {
		// If the file is gone and is needed, reading it says so.
		return []part{func() (func(), error) { return s.read(file, query) }}
	}
	groups, err := file.RowGroups(s.Table.Table, query)
	if err != nil {
		return []part{func() (func(), error) { return nil, err }}
	}
	parts := make([]part, len(groups))
	for i, group := range groups {
		oneGroup := query
		oneGroup.RowGroups = []int{group}
		parts[i] = func() (func(), error) {
			collect, err := s.read(file, oneGroup)
			// Row groups from two versions of a file could lose or double rows.
			if !isUnchanged(file.Path, listed) {
				return nil, fmt.Errorf("a run replaced %s while it was being read; give the command again", file.Path)
			}
			return collect, err
		}
	}
	return parts
}

func isUnchanged(path string, before os.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(before, now) && now.ModTime().Equal(before.ModTime())
}

var errEnough = errors.New("no more rows are wanted")

func (s Scan[Row, Result]) read(file File, query load.Query) (collect func(), err error) {
	if s.Where != nil {
		tested := query
		tested.Columns = s.Where.Columns
		passes := false
		err := s.eachRow(file, tested, func(*Row) bool {
			passes = true
			return false
		})
		if err != nil || !passes {
			return func() {}, err
		}
	}
	result := s.Read(file.Cluster, func(yield func(*Row) bool) { err = s.eachRow(file, query, yield) })
	return func() { s.Collect(result) }, err
}

// eachRow visits the rows that pass s.Where, until visit returns false.
func (s Scan[Row, Result]) eachRow(file File, query load.Query, visit func(*Row) bool) error {
	err := load.Scan(s.Table, file.File, query, func(row *Row) error {
		if (s.Where == nil || s.Where.Holds(row)) && !visit(row) {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// Copy returns a row with text of its own. A row from a scan shares its text with
// the rest of its row group, and would keep all of that in memory.
func Copy[Row any](table *schemas.TableOf[Row], row *Row) (copied Row) {
	table.Unpack(schemas.Row(table.Pack(nil, row)), &copied)
	return copied
}
