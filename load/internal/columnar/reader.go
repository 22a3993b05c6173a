package columnar

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/joblake/joblake/schemas"
)

// Reader reads a file of any version of a table. Columns are matched by name.
// One that the file lacks is NULL, and one of another type is an error.
type Reader struct {
	file  *parquet.File
	table *schemas.Table
}

// NewReader reads the footer of a file.
func NewReader(input io.ReaderAt, sizeBytes int64, table *schemas.Table) (_ *Reader, err error) {
	defer asError(&err)
	file, err := parquet.OpenFile(input, sizeBytes, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	return &Reader{file: file, table: table}, err
}

// asError turns a panic of the library, which trusts a file's footer, into an error.
func asError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("not valid Parquet: %v", cause)
	}
}

// Lookup returns a value from the footer.
func (r *Reader) Lookup(key string) (string, bool) { return r.file.Lookup(key) }

// Groups returns the number of row groups.
func (r *Reader) Groups() int { return len(r.file.RowGroups()) }

func (r *Reader) rowCount(group int) int { return int(r.file.Metadata().RowGroups[group].NumRows) }

// maxBatchRows is above the size of a usual row group. The first release put all
// jobs of an array in one, however many. Such a group is decoded again for each
// batch, which costs time but keeps only that batch's rows in memory.
const maxBatchRows = 1 << 17

// ReadGroup visits, in batches, the rows of one row group that filter keeps. They have
// only the named columns, or all if nil. A batch is valid only during its visit, and
// visit returns whether to go on.
func (r *Reader) ReadGroup(group int, columns []string, filter Filter, visit func(*Batch) bool) error {
	selected, err := r.selectRows(group, filter)
	if err != nil {
		return err
	}
	batch, _ := batches.Get().(*Batch)
	defer batches.Put(batch)
	for wanted := range slices.Chunk(selected, maxBatchRows) {
		if err := r.readBatch(group, columns, wanted, batch); err != nil || !visit(batch) {
			return err
		}
	}
	return nil
}

func (r *Reader) readBatch(group int, columns []string, wanted []int, batch *Batch) (err error) {
	defer asError(&err)
	batch.reset(len(wanted))
	for position, column := range r.table.Columns {
		if columns != nil && !slices.Contains(columns, column.Name) {
			continue
		}
		leaves, err := r.leaves(column)
		if leaves != nil && !r.isAllNull(group, leaves[0]) {
			err = r.readColumn(group, leaves, wanted, batch.addColumn(position, column.Type))
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	return nil
}

func (r *Reader) readColumn(group int, leaves []*parquet.Column, wanted []int, into *batchColumn) error {
	if err := r.readLeaf(group, leaves[0], wanted, &into.vector); err != nil || into.kind != schemas.MapType {
		return err
	}
	if err := r.readLeaf(group, leaves[1], wanted, &into.mapValues); err != nil {
		return err
	}
	if !slices.Equal(into.counts, into.mapValues.counts) {
		return errors.New("its keys and values differ in number")
	}
	return nil
}

// readLeaf fills a vector with what the wanted rows have in one leaf.
func (r *Reader) readLeaf(group int, leaf *parquet.Column, wanted []int, into *vector) error {
	into.reset(wanted)
	if leaf.MaxRepetitionLevel() == 0 {
		return r.eachPage(group, leaf, into.addValues)
	}
	for range wanted {
		into.counts = append(into.counts, nullCount)
	}
	return r.eachPage(group, leaf, into.addItems)
}
