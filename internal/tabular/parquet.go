package tabular

import (
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/joblake/joblake/schemas"
)

// A row group is held in memory until it is full.
const maxRowsPerGroup = 1 << 16

type parquetWriter struct {
	out     *parquet.GenericWriter[any]
	columns []Column
	row     parquet.Row
}

// orderedGroup keeps the order of its fields, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func newParquetWriter(out io.Writer, columns []Column) *parquetWriter {
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		node := parquet.Optional(nodeOf(column.Type))
		root.Group[column.Name] = node
		root.fields = slices.Concat(root.fields, parquet.Group{column.Name: node}.Fields())
	}
	return &parquetWriter{columns: columns, out: parquet.NewGenericWriter[any](out, parquet.NewSchema("rows", root),
		parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(maxRowsPerGroup), parquet.DataPageVersion(1),
		parquet.DefaultEncoding(&parquet.Plain))}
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
	w.row = w.row[:0]
	for i, value := range values {
		switch value := value.(type) {
		case nil:
			w.row = append(w.row, parquet.NullValue().Level(0, levelNull, i))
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
	_, err := w.out.WriteRows([]parquet.Row{w.row})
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

func (w *parquetWriter) Close() error { return w.out.Close() }
