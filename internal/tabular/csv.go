package tabular

import (
	"encoding/csv"
	"io"
	"strings"

	"github.com/joblake/joblake/internal/terminal"
)

type csvWriter struct {
	out        *csv.Writer
	isTerminal bool
	cells      []string
}

func newCSVWriter(out io.Writer, columns []Column) *csvWriter {
	w := &csvWriter{out: csv.NewWriter(out), isTerminal: terminal.IsTerminal(out)}
	var header []any
	for _, column := range columns {
		header = append(header, column.Name)
	}
	_ = w.Write(header) // The next call returns the same error.
	return w
}

func (w *csvWriter) Write(values []any) error {
	w.cells = w.cells[:0]
	for _, value := range values {
		cell := fullText(value)
		switch value.(type) {
		case string, []string:
			cell = markAsText(cell)
		}
		if w.isTerminal {
			cell = terminal.Printable(cell)
		}
		w.cells = append(w.cells, cell)
	}
	return w.out.Write(w.cells)
}

func (w *csvWriter) Close() error {
	w.out.Flush()
	return w.out.Error()
}

// markAsText puts an apostrophe before what a spreadsheet would take for a formula.
func markAsText(text string) string {
	if looksLikeFormula(text) {
		return "'" + text
	}
	return text
}

// CellText returns the text for which a cell was written in the format [CSV].
func CellText(cell string) string {
	if looksLikeFormula(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

// looksLikeFormula looks past apostrophes, so that marking can be undone.
func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, "' \n")
	return text != "" && strings.ContainsAny(text[:1], "=+-@\t\r")
}
