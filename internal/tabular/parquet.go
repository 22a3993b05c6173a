package tabular

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/joblake/joblake/schemas"
)

const (
	// A row group is held in memory until it is full.
	maxRowsPerGroup = 1 << 15
	// parquet-go visits every column at each call, so it is given many rows at once.
	rowsPerBatch = 64
)

type parquetWriter struct {
	out     *parquet.GenericWriter[any]
	columns []Column
	nulls   []parquet.Value
	// batch is the rows that wait, and row the one being built.
	batch []parquet.Row
	row   parquet.Row
}

// orderedGroup keeps the order of its fields, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func newParquetWriter(out io.Writer, columns []Column) *parquetWriter {
	root := orderedGroup{Group: parquet.Group{}}
	nulls := make([]parquet.Value, len(columns))
	for i, column := range columns {
		nulls[i] = parquet.NullValue().Level(0, levelNull, i)
		node := parquet.Optional(nodeOf(column.Type))
		root.Group[column.Name] = node
		root.fields = slices.Concat(root.fields, parquet.Group{column.Name: node}.Fields())
	}
	writer := parquet.NewGenericWriter[any](out, parquet.NewSchema("rows", root),
		parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}), parquet.MaxRowsPerRowGroup(maxRowsPerGroup), parquet.DataPageVersion(1),
		parquet.DefaultEncoding(&parquet.Plain))
	return &parquetWriter{out: writer, columns: columns, nulls: nulls, batch: make([]parquet.Row, 0, rowsPerBatch)}
}

func nodeOf(columnType schemas.Type) parquet.Node {
	switch columnType {
	case schemas.IntType:
		return parquet.Int(64)
	case schemas.FloatType:
		return parquet.Leaf(parquet.DoubleType)
	case schemas.BoolType:
		return parquet.Leaf(parquet.BooleanType)
	case schemas.TimeType:
		return parquet.Timestamp(parquet.Microsecond)
	case DateType:
		return parquet.Date()
	case schemas.ListType:
		return parquet.List(parquet.String())
	default:
		return parquet.String()
	}
}

// Definition levels.
const (
	levelNull = iota
	levelPresent
	levelItem
)

func (w *parquetWriter) Write(values []any) error {
	w.row = w.batch[:rowsPerBatch][len(w.batch)][:0]
	for i, value := range values {
		switch value := value.(type) {
		case nil:
			w.row = append(w.row, w.nulls[i])
		case []string:
			w.appendList(value, i)
		default:
			cell, err := parquetValue(value, w.columns[i].Type)
			if err != nil {
				return err
			}
			w.row = append(w.row, cell.Level(0, levelPresent, i))
		}
	}
	w.batch = append(w.batch, w.row)
	if len(w.batch) == rowsPerBatch {
		return w.flush()
	}
	return nil
}

func (w *parquetWriter) flush() error {
	_, err := w.out.WriteRows(w.batch)
	w.batch = w.batch[:0]
	return err
}

func (w *parquetWriter) appendList(items []string, column int) {
	if len(items) == 0 {
		w.row = append(w.row, parquet.NullValue().Level(0, levelPresent, column))
	}
	for i, item := range items {
		w.row = append(w.row, parquet.ValueOf(item).Level(min(i, 1), levelItem, column))
	}
}

func parquetValue(value any, columnType schemas.Type) (parquet.Value, error) {
	const secondsPerDay = 86400
	if moment, isTime := value.(time.Time); isTime {
		return parquet.Int64Value(moment.UnixMicro()), nil
	}
	if number, isDecimal := value.(json.Number); isDecimal {
		float, err := number.Float64()
		return parquet.DoubleValue(float), err
	}
	if columnType == DateType {
		date, err := time.Parse(time.DateOnly, fullText(value))
		return parquet.Int32Value(int32(date.Unix() / secondsPerDay)), err
	}
	return parquet.ValueOf(value), nil
}

func (w *parquetWriter) Close() error { return errors.Join(w.flush(), w.out.Close()) }
