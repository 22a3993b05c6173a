package tabular

import (
	"bufio"
	"io"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// tableWriter lines up columns. text/tabwriter cannot align numbers right and text
// left, and takes a wide character for a narrow one.
type tableWriter struct {
	out     io.Writer
	columns []Column
	zone    *time.Location
	rows    [][]string
}

func newTableWriter(out io.Writer, columns []Column, zone *time.Location) *tableWriter {
	var header []string
	for _, column := range columns {
		header = append(header, terminal.Printable(column.Name))
	}
	return &tableWriter{out: out, columns: columns, zone: zone, rows: [][]string{header}}
}

func (w *tableWriter) Write(values []any) error {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = terminal.Printable(w.show(w.columns[i], value))
	}
	w.rows = append(w.rows, cells)
	return nil
}

func (w *tableWriter) show(column Column, value any) string {
	moment, isTime := value.(time.Time)
	switch {
	case value == nil:
		return words.Unknown
	case column.Show != nil:
		return column.Show(value)
	case isTime:
		return moment.In(w.zone).Format(time.DateTime)
	default:
		return fullText(value)
	}
}

func (w *tableWriter) Close() error {
	widths := make([]int, len(w.columns))
	for _, row := range w.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	out := bufio.NewWriter(w.out)
	for _, row := range w.rows {
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			if columnType := w.columns[i].Type; columnType == schemas.IntType || columnType == schemas.FloatType {
				row[i] = padding + cell
			} else {
				row[i] = cell + padding
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
	return out.Flush()
}
