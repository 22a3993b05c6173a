package query

import (
	"errors"
	"iter"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Scan says what to do with the rows of some files. They are read in parts: a
// part is a small file, or one row group of a large one.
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

func (s Scan[Row, Result]) partsOf(file load.File) []part {
	if file.SizeBytes() <= maxWholeFileBytes {
		return []part{func() (func(), error) { return s.read(file, s.Query) }}
	}
	groups, err := file.RowGroups(s.Table.Table, s.Query)
	if err != nil {
		return []part{func() (func(), error) { return nil, err }}
	}
	parts := make([]part, len(groups))
	for i, group := range groups {
		oneGroup := s.Query
		oneGroup.RowGroups = []int{group}
		parts[i] = func() (func(), error) { return s.read(file, oneGroup) }
	}
	return parts
}

var errEnough = errors.New("no more rows are wanted")

func (s Scan[Row, Result]) read(file load.File, query load.Query) (collect func(), err error) {
	result := s.Read(file.Cluster, func(yield func(*Row) bool) {
		err = load.Scan(s.Table, file, query, func(row *Row) error {
			if !yield(row) {
				return errEnough
			}
			return nil
		})
		if errors.Is(err, errEnough) {
			err = nil
		}
	})
	return func() { s.Collect(result) }, err
}
