package tabular

import (
	"cmp"
	"io"
	"time"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// tableWriter aligns numbers right, and all else left.
type tableWriter struct {
	out     io.Writer
	columns []Column
	zone    *time.Location
	table   terminal.Table
}

func newTableWriter(out io.Writer, columns []Column, zone *time.Location) *tableWriter {
	w := &tableWriter{out: out, columns: columns, zone: zone}
	var header []string
	for _, column := range columns {
		header = append(header, cmp.Or(column.Heading, column.Name))
		w.table.AlignsRight = append(w.table.AlignsRight, column.Type == schemas.IntType || column.Type == schemas.FloatType)
	}
	w.table.Add(header...)
	return w
}

func (w *tableWriter) Write(values []any) error {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = w.show(w.columns[i], value)
	}
	w.table.Add(cells...)
	return nil
}

func (w *tableWriter) show(column Column, value any) string {
	moment, isTime := value.(time.Time)
	switch {
	case value == nil:
		return words.Unknown
	case column.Show != nil && value != "":
		return column.Show(value)
	case isTime:
		return moment.In(w.zone).Format(time.DateTime)
	default:
		return fullText(value)
	}
}

func (w *tableWriter) Close() error { return w.table.Print(w.out) }
