package story

import (
	"bufio"
	"iter"
	"strings"
	"time"

	"github.com/mitchellh/go-wordwrap"
	"github.com/rivo/uniseg"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// ink is an ANSI colour or weight.
type ink string

const (
	plain  ink = ""
	bold   ink = "1"
	dim    ink = "2"
	red    ink = "31"
	green  ink = "32"
	yellow ink = "33"
)

const proseColumns = 88

// cell is text in one ink.
type cell struct {
	text string
	ink  ink
}

// page collects output. All text goes through write, so none from a log can
// reach the terminal with its control characters.
type page struct {
	Style
	// out keeps its first error for Flush.
	out     *bufio.Writer
	isBegun bool
}

// begin parts a story from the one before it.
func (p *page) begin() {
	if p.isBegun {
		p.line()
	}
	p.isBegun = true
}

func (p *page) put(text string) { p.out.WriteString(text) }

func (p *page) write(c cell) {
	text := terminal.Printable(c.text)
	if p.Colour && c.ink != plain && text != "" {
		text = "\x1b[" + string(c.ink) + "m" + text + "\x1b[0m"
	}
	p.put(text)
}

func (p *page) line(cells ...cell) {
	for _, c := range cells {
		p.write(c)
	}
	p.put("\n")
}

// prose wraps text, with lead before its first line and the others lined up.
func (p *page) prose(lead string, text cell) {
	for line := range wrapped(text.text, proseColumns-len(lead)) {
		p.line(cell{lead + line, text.ink})
		lead = strings.Repeat(" ", len(lead))
	}
}

func wrapped(text string, columns int) iter.Seq[string] {
	return strings.SplitSeq(wordwrap.WrapString(text, uint(columns)), "\n")
}

// table lines up rows. text/tabwriter would count colour codes as text.
func (p *page) table(rows [][]cell) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], screenWidth(c))
		}
	}
	for _, row := range rows {
		gap := 2
		for i, c := range row {
			if c.text != "" {
				p.put(strings.Repeat(" ", gap))
				p.write(c)
				gap = 0
			}
			gap += widths[i] - screenWidth(c) + 2
		}
		p.line()
	}
}

func screenWidth(c cell) int { return uniseg.StringWidth(terminal.Printable(c.text)) }

func inked(ink ink, texts ...string) []cell {
	cells := make([]cell, len(texts))
	for i, text := range texts {
		cells[i] = cell{text, ink}
	}
	return cells
}

func (p *page) when(t schemas.Time) string {
	if !t.Valid() {
		return words.Unknown
	}
	return t.Value().In(p.Zone).Format(time.DateTime)
}

// stateInk colours a job's state or an attempt's outcome.
func stateInk(state string) ink {
	switch state {
	case schemas.Completed:
		return green
	case schemas.Failed, schemas.OutOfMemory, schemas.Timeout, schemas.NodeFail:
		return red
	case schemas.Running, schemas.Pending, schemas.Unknown, "":
		return plain
	default:
		return yellow
	}
}
