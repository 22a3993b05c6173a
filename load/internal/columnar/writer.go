package columnar

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/joblake/joblake/schemas"
)

const magic = "PAR1"

// Writer assembles a Parquet file from row groups.
type Writer struct {
	output io.Writer
	offset int64
	footer format.FileMetaData
	table  *schemas.Table
}

// NewWriter starts a file of table whose footer will carry one key and value, unless key is empty.
func NewWriter(output io.Writer, table *schemas.Table, key, value string) (*Writer, error) {
	w := &Writer{output: output, table: table, offset: int64(len(magic)), footer: format.FileMetaData{
		Version: 2,
		Schema:  schemaElements(table),
		// Readers distrust the statistics of a writer whose name they cannot parse.
		CreatedBy: "joblake version 1.0.0 (build parquet-go)",
		RowGroups: []format.RowGroup{},
	}}
	if key != "" {
		w.footer.KeyValueMetadata = []format.KeyValue{{Key: key, Value: value}}
	}
	for _, column := range table.Columns {
		for range leafPaths(column) {
			w.footer.ColumnOrders = append(w.footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
		}
	}
	_, err := io.WriteString(output, magic)
	return w, err
}

// Write adds a row group from [Encoder.Marshal], unless it is nil.
func (w *Writer) Write(marshalled []byte) error {
	if marshalled == nil {
		return nil
	}
	pages, group, err := unmarshalRowGroup(marshalled)
	if err != nil {
		return err
	}
	group.Ordinal = int16(len(w.footer.RowGroups))
	group.FileOffset = w.offset
	group.TotalCompressedSize = int64(len(pages))
	for i := range group.Columns {
		chunk := &group.Columns[i].MetaData
		moveChunk(chunk, w.offset)
		group.TotalByteSize += chunk.TotalUncompressedSize
	}
	w.footer.RowGroups = append(w.footer.RowGroups, group)
	w.footer.NumRows += group.NumRows
	w.offset += int64(len(pages))
	_, err = w.output.Write(pages)
	return err
}

// Close writes the footer.
func (w *Writer) Close() error {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	footer = binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))
	_, err = w.output.Write(append(footer, magic...))
	return err
}

// Rows returns the number of rows written.
func (w *Writer) Rows() int64 { return w.footer.NumRows }

// Range returns the bounds of an integer column over the rows written.
func (w *Writer) Range(column string) Range {
	whole := emptyRange
	for i := range w.footer.RowGroups {
		whole = whole.join(rangeOf(&w.footer.RowGroups[i], column))
	}
	return whole
}

// TimeRange returns the bounds, in Unix microseconds, of all columns of times together.
func (w *Writer) TimeRange() Range {
	whole := emptyRange
	for _, column := range w.table.Columns {
		if column.Type == schemas.TimeType {
			whole = whole.join(w.Range(column.Name))
		}
	}
	return whole
}

// IsMarked reports whether any row written has false in a column of booleans, an item in
// a column of lists, or a value in any other column.
func (w *Writer) IsMarked(column string) bool {
	for _, rowGroup := range w.footer.RowGroups {
		for i := range rowGroup.Columns {
			chunk := &rowGroup.Columns[i].MetaData
			isAllTrue := chunk.Type == format.Boolean && slices.Equal(chunk.Statistics.MinValue, []byte{1})
			if chunk.PathInSchema[0] == column && chunk.Statistics.NullCount < chunk.NumValues && !isAllTrue {
				return true
			}
		}
	}
	return false
}
