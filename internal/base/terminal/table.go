package terminal

import (
	"bufio"
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

// Ink is an ANSI colour or weight, such as "31" for red. The zero Ink is plain.
type Ink string

// Cell is text in one ink.
type Cell struct {
	Text string
	Ink  Ink
}

const inkOff = "\x1b[0m"

// String returns the text, made [Printable], between the codes of its ink.
func (c Cell) String() string {
	text := Printable(c.Text)
	if c.Ink == "" || text == "" {
		return text
	}
	return "\x1b[" + string(c.Ink) + "m" + text + inkOff
}

// screenWidth returns how many columns the result of [Cell.String] takes.
func screenWidth(cell string) int {
	if inked, hasInk := strings.CutSuffix(cell, inkOff); hasInk {
		_, cell, _ = strings.Cut(inked, "m")
	}
	return uniseg.StringWidth(cell)
}

// Table lines up rows, with two spaces between columns. text/tabwriter cannot align numbers
// right and text left, and it misjudges wide characters and colours.
type Table struct {
	// Indent is the number of spaces before each row.
	Indent int
	// AlignsRight says which of the first columns do. The others align left.
	AlignsRight []bool

	// rows holds cells joined by tabs, which no printable text has. A million short
	// rows so take a quarter of the memory that their cells would.
	rows   []string
	widths []int
}

// Add adds a row of plain text.
func (t *Table) Add(texts ...string) {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	t.AddCells(cells...)
}

// AddCells adds a row.
func (t *Table) AddCells(cells ...Cell) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		texts[i] = cell.String()
		t.widths[i] = max(t.widths[i], screenWidth(texts[i]))
	}
	t.rows = append(t.rows, strings.Join(texts, "\t"))
}

// Print writes the rows. No line ends in padding.
func (t *Table) Print(w io.Writer) error {
	const gap = 2
	out := bufio.NewWriter(w)
	for _, row := range t.rows {
		spaces := t.Indent // They are written only once text follows.
		for i, cell := range strings.Split(row, "\t") {
			if cell == "" && i >= len(t.widths) {
				break // The row has no cells.
			}
			before, after := 0, t.widths[i]-screenWidth(cell)
			if i < len(t.AlignsRight) && t.AlignsRight[i] {
				before, after = after, before
			}
			spaces += before
			if cell != "" {
				out.WriteString(strings.Repeat(" ", spaces) + cell)
				spaces = 0
			}
			spaces += after + gap
		}
		out.WriteByte('\n')
	}
	return out.Flush()
}
