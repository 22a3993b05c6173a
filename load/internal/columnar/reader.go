package columnar

import (
	"fmt"
	"io"
	"iter"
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

// maxBatchRows is above the size of a usual row group. The first release put all
// jobs of an array in one, however many. Such a group is decoded again for each
// batch, which costs time but keeps only that batch's rows in memory.
const maxBatchRows = 1 << 17

// ReadGroup yields, in batches, the rows of one row group that filter keeps. They
// have only the named columns, or all if nil. An error ends the batches.
func (r *Reader) ReadGroup(group int, columns []string, filter Filter) iter.Seq2[[]schemas.Row, error] {
	return func(yield func([]schemas.Row, error) bool) {
		wanted, err := r.selectRows(group, filter)
		if err != nil {
			yield(nil, err)
			return
		}
		for batch := range slices.Chunk(wanted, maxBatchRows) {
			rows, err := r.readRows(group, columns, batch)
			if !yield(rows, err) || err != nil {
				return
			}
		}
	}
}

func (r *Reader) readRows(group int, columns []string, wanted []int) (_ []schemas.Row, err error) {
	defer asError(&err)
	rows := newRowBuilder(wanted)
	defer rows.release()
	for position, column := range r.table.Columns {
		if columns != nil && !slices.Contains(columns, column.Name) {
			continue
		}
		if err := r.readColumn(group, position, rows); err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	return rows.build(), nil
}

func (r *Reader) readColumn(group, position int, rows *rowBuilder) error {
	column := r.table.Columns[position]
	leaves, err := r.leaves(column)
	switch {
	case err != nil || leaves == nil:
		return err
	case column.Type == schemas.ListType || column.Type == schemas.MapType:
		return r.readItems(group, position, leaves, rows)
	default:
		return r.eachValue(group, leaves[0], rows.wanted, func(row int, page *decodedPage, value int) {
			rows.addCell(row, page.appendCell(rows.packed, position, value))
		})
	}
}

// eachValue visits the values that the wanted rows have in a column that is no
// list or map. It gives the row's place in wanted, and the value's place in page.
func (r *Reader) eachValue(group int, leaf *parquet.Column, wanted []int, visit func(row int, page *decodedPage, value int)) error {
	next := 0 // the first of wanted that no page has held yet
	return r.eachPage(group, leaf, func(page *decodedPage) {
		for ; next < len(wanted) && wanted[next] < page.endRow; next++ {
			if value, ok := page.valueAt(wanted[next] - page.firstRow); ok {
				visit(next, page, value)
			}
		}
	})
}

// readItems adds the cells of a list, which has one leaf, or a map, which has two.
func (r *Reader) readItems(group, position int, leaves []*parquet.Column, rows *rowBuilder) error {
	read := make([]items, len(leaves))
	for i, leaf := range leaves {
		read[i] = items{wanted: rows.wanted, counts: slices.Repeat([]int32{nullCount}, len(rows.wanted))}
		if err := r.eachPage(group, leaf, read[i].addPage); err != nil {
			return err
		}
		if !slices.Equal(read[i].counts, read[0].counts) {
			return errUnpairedKeys
		}
	}
	var texts []string
	var attrs []schemas.Attr
	for row, count := range read[0].counts {
		texts, attrs = texts[:0], attrs[:0]
		switch {
		case count == nullCount:
		case len(read) == 1:
			for range count {
				texts = append(texts, read[0].take())
			}
			rows.addCell(row, schemas.AppendList(rows.packed, position, texts))
		default:
			for range count {
				attrs = append(attrs, schemas.Attr{Key: read[0].take(), Value: read[1].take()})
			}
			rows.addCell(row, schemas.AppendMap(rows.packed, position, attrs))
		}
	}
	return nil
}
