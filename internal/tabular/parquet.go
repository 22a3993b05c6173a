package tabular

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// parquetWriter packs each row for the lake's encoder.
type parquetWriter struct {
	columns []Column
	out     *load.ParquetWriter
	packed  []byte
}

func newParquetWriter(out io.Writer, columns []Column) *parquetWriter {
	table := &schemas.Table{Name: "rows"}
	for _, column := range columns {
		table.Columns = append(table.Columns, schemas.Column{Name: column.Name, Type: column.Type})
	}
	return &parquetWriter{columns: columns, out: load.NewParquetWriter(out, table)}
}

func (w *parquetWriter) Write(values []any) (err error) {
	w.packed = w.packed[:0]
	for position, value := range values {
		if w.packed, err = w.appendCell(w.packed, position, value); err != nil {
			return err
		}
	}
	return w.out.Write(schemas.Borrow(w.packed))
}

func (w *parquetWriter) appendCell(packed []byte, position int, value any) ([]byte, error) {
	switch value := value.(type) {
	case nil:
		return packed, nil
	case int64:
		return schemas.AppendInt(packed, position, value), nil
	case float64:
		return schemas.AppendFloat(packed, position, value), nil
	case json.Number:
		number, err := value.Float64()
		return schemas.AppendFloat(packed, position, number), err
	case bool:
		return schemas.AppendInt(packed, position, schemas.Number(schemas.BoolOf(value)).Int()), nil
	case time.Time:
		return schemas.AppendInt(packed, position, value.UnixMicro()), nil
	case []string:
		return schemas.AppendList(packed, position, value), nil
	case string:
		if w.columns[position].Type != DateType {
			return schemas.AppendText(packed, position, []byte(value)), nil
		}
		day, err := calendar.ParseDay(value)
		return schemas.AppendInt(packed, position, int64(day)), err
	default:
		return nil, fmt.Errorf("column %s cannot hold a %T", w.columns[position].Name, value)
	}
}

func (w *parquetWriter) Close() error { return w.out.Close() }
