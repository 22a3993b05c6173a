package tabular

import (
	"cmp"
	"encoding/csv"
	"io"
	"strings"

	"github.com/joblake/joblake/internal/base/terminal"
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

// cellStarts are the characters after which some spreadsheet begins a new cell. Where
// semicolons part the cells, our commas and quotes mean nothing.
const cellStarts = ";\t\n\r"

// markAsText puts an apostrophe before what a spreadsheet would take for a formula.
func markAsText(text string) string {
	return editFormulas(text, func(formula string) string { return "'" + formula })
}

// CellText returns the text for which a cell was written in the format [CSV].
func CellText(cell string) string {
	return editFormulas(cell, func(formula string) string { return strings.TrimPrefix(formula, "'") })
}

// editFormulas edits each piece of text that could be a cell, and looks like a formula.
func editFormulas(text string, edit func(string) string) string {
	var edited strings.Builder
	for {
		end := strings.IndexAny(text, cellStarts) + 1
		piece := text[:cmp.Or(end, len(text))]
		if looksLikeFormula(piece) {
			piece = edit(piece)
		}
		if end == 0 {
			return edited.String() + piece
		}
		edited.WriteString(piece)
		text = text[end:]
	}
}

// looksLikeFormula looks past apostrophes, so that marking can be undone.
func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, `'" `)
	return text != "" && strings.ContainsAny(text[:1], "=+-@")
}
