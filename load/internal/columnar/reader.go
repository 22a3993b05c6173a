package columnar

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/joblake/joblake/schemas"
)

// NumberColumns are the columns by which rows can be selected.
var NumberColumns = [...]string{"job_number", "raw_job_number"}

// Reader reads a file of any version of a table. Columns are matched by name,
// and one that the file lacks is NULL.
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

// ReadGroup returns rows of one row group with only the named columns, or all
// if nil. If numbers, which is sorted, is not nil, it returns only the rows
// that have one of them in one of [NumberColumns].
func (r *Reader) ReadGroup(group int, columns []string, numbers []int64) (_ []schemas.Row, err error) {
	defer asError(&err)
	wanted, err := r.selectRows(group, numbers)
	if err != nil || !slices.Contains(wanted, true) {
		return nil, err
	}
	var decoded []cells
	for position, column := range r.table.Columns {
		if columns != nil && !slices.Contains(columns, column.Name) {
			continue
		}
		read, err := r.readColumn(group, position, wanted)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
		if len(read.packed) > 0 {
			decoded = append(decoded, read)
		}
	}
	return interleave(decoded, wanted), nil
}

func (r *Reader) selectRows(group int, numbers []int64) ([]bool, error) {
	metadata := &r.file.Metadata().RowGroups[group]
	if numbers == nil {
		return slices.Repeat([]bool{true}, int(metadata.NumRows)), nil
	}
	var wanted []bool
	for _, name := range NumberColumns {
		if !rangeOf(metadata, name).Meets(numbers) {
			continue
		}
		if wanted == nil {
			wanted = make([]bool, metadata.NumRows)
		}
		err := r.eachValue(group, []string{name}, func(row int, value parquet.Value) {
			if !value.IsNull() && !wanted[row] {
				_, wanted[row] = slices.BinarySearch(numbers, value.Int64())
			}
		})
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", name, err)
		}
	}
	return wanted, nil
}

// eachValue visits the values of one Parquet column, unless all are NULL.
func (r *Reader) eachValue(group int, path []string, visit func(row int, value parquet.Value)) error {
	leaf, exists := r.file.Schema().Lookup(path...)
	if !exists {
		return nil
	}
	metadata := &r.file.Metadata().RowGroups[group]
	if chunk := &metadata.Columns[leaf.ColumnIndex].MetaData; len(path) == 1 && chunk.Statistics.NullCount == chunk.NumValues {
		return nil
	}
	values := parquet.NewColumnChunkValueReader(r.file.RowGroups()[group].ColumnChunks()[leaf.ColumnIndex])
	defer values.Close()
	buffer, row := make([]parquet.Value, 512), -1
	for {
		count, err := values.ReadValues(buffer)
		for _, value := range buffer[:count] {
			if value.RepetitionLevel() == 0 {
				row++
			}
			visit(row, value)
		}
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF):
			return err
		case int64(row+1) != metadata.NumRows:
			return fmt.Errorf("it has %d rows of %d", row+1, metadata.NumRows)
		default:
			return nil
		}
	}
}

// cells holds one column's packed cells. Row i's is packed[ends[i]:ends[i+1]].
type cells struct {
	packed []byte
	ends   []uint32
}

func (r *Reader) readColumn(group, position int, wanted []bool) (cells, error) {
	column := r.table.Columns[position]
	if column.Type == schemas.ListType || column.Type == schemas.MapType {
		return r.readItems(group, position, wanted)
	}
	var read cells
	err := r.eachValue(group, []string{column.Name}, func(row int, value parquet.Value) {
		if row == 0 {
			read.ends = make([]uint32, len(wanted)+1)
		}
		switch {
		case !wanted[row] || value.IsNull():
		case value.Kind() == parquet.ByteArray:
			read.packed = schemas.AppendText(read.packed, position, value.ByteArray())
		case value.Kind() == parquet.Double:
			read.packed = schemas.AppendFloat(read.packed, position, value.Double())
		default:
			read.packed = schemas.AppendInt(read.packed, position, value.Int64())
		}
		read.ends[row+1] = uint32(len(read.packed))
	})
	return read, err
}

// items holds the strings of one leaf of a list or map.
type items struct {
	text    strings.Builder
	ends    []uint32
	counts  []int32 // per row; -1 for NULL
	next    int
	nextEnd uint32
}

func (i *items) take() string {
	start := i.nextEnd
	i.nextEnd = i.ends[i.next]
	i.next++
	return i.text.String()[start:i.nextEnd]
}

func (r *Reader) readItems(group, position int, wanted []bool) (cells, error) {
	paths := leafPaths(r.table.Columns[position])
	leaves := make([]items, len(paths))
	for i, path := range paths {
		leaf := &leaves[i]
		leaf.counts = slices.Repeat([]int32{-1}, len(wanted))
		err := r.eachValue(group, path, func(row int, value parquet.Value) {
			if !wanted[row] || value.DefinitionLevel() < levelPresent {
				return
			}
			leaf.counts[row] = max(leaf.counts[row], 0)
			if value.DefinitionLevel() >= levelItem {
				leaf.counts[row]++
				leaf.text.Write(value.ByteArray())
				leaf.ends = append(leaf.ends, uint32(leaf.text.Len()))
			}
		})
		if err != nil {
			return cells{}, err
		}
	}
	read := cells{ends: make([]uint32, len(wanted)+1)}
	var texts []string
	var attrs []schemas.Attr
	for row, count := range leaves[0].counts {
		switch texts, attrs = texts[:0], attrs[:0]; {
		case count < 0:
		case len(leaves) == 1:
			for range count {
				texts = append(texts, leaves[0].take())
			}
			read.packed = schemas.AppendList(read.packed, position, texts)
		default:
			for range count {
				attrs = append(attrs, schemas.Attr{Key: leaves[0].take(), Value: leaves[1].take()})
			}
			read.packed = schemas.AppendMap(read.packed, position, attrs)
		}
		read.ends[row+1] = uint32(len(read.packed))
	}
	return read, nil
}

// interleave turns columns of cells into rows, which share one allocation.
func interleave(columns []cells, wanted []bool) []schemas.Row {
	var packed strings.Builder
	sizeBytes := 0
	for _, column := range columns {
		sizeBytes += len(column.packed)
	}
	packed.Grow(sizeBytes)
	var rows []schemas.Row
	for row, isWanted := range wanted {
		if !isWanted {
			continue
		}
		start := packed.Len()
		for i := range columns {
			column := &columns[i]
			packed.Write(column.packed[column.ends[row]:column.ends[row+1]])
		}
		rows = append(rows, schemas.Row(packed.String()[start:]))
	}
	return rows
}
