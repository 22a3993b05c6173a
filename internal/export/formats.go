package export

import (
	"io"
	"time"

	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// rowWriter writes packed rows in one format. It keeps no row.
type rowWriter interface {
	Write(schemas.Row) error
	Close() error
}

func newRowWriter(file io.Writer, format string, table *schemas.Table) rowWriter {
	if format == tabular.Parquet {
		return load.NewParquetWriter(file, table)
	}
	w := &textWriter{values: make([]any, len(table.Columns))}
	for _, column := range table.Columns {
		w.columns = append(w.columns, tabular.Column{Name: column.Name, Type: column.Type})
	}
	w.out = tabular.NewWriter(file, format, w.columns, time.UTC)
	return w
}

// textWriter gives the values of packed rows to a writer of a format such as CSV.
type textWriter struct {
	out     tabular.Writer
	columns []tabular.Column
	values  []any
}

func (w *textWriter) Write(row schemas.Row) error {
	clear(w.values)
	for at := 0; at < len(row); {
		position := row.Column(at)
		w.values[position], at = valueAt(row, at, w.columns[position].Type)
	}
	return w.out.Write(w.values)
}

func (w *textWriter) Close() error { return w.out.Close() }

func valueAt(row schemas.Row, at int, kind schemas.Type) (value any, next int) {
	if !row.IsNumber(at) {
		text, next := row.Text(at)
		if kind == schemas.ListType {
			return itemsOf(text), next
		}
		return text, next
	}
	number, next := row.Number(at)
	switch kind {
	case schemas.FloatType:
		return number.Float(), next
	case schemas.TimeType:
		return time.UnixMicro(number.Int()), next
	case schemas.BoolType:
		return number.Int() == 1, next
	default:
		return number.Int(), next
	}
}
