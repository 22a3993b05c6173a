package story

import (
	"bufio"
	"regexp"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

type ink = terminal.Ink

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

// page collects output. All text goes through [terminal.Cell], so none from a log can
// reach the terminal with its control characters.
type page struct {
	Style
	// out keeps its first error for Flush.
	out           *bufio.Writer
	isBegun       bool
	namesClusters bool
}

// begin parts a story from the one before it.
func (p *page) begin() {
	if p.isBegun {
		p.line()
	}
	p.isBegun = true
}

// onCluster names a cluster in a heading, where the lake has several.
func (p *page) onCluster(name string) string {
	if !p.namesClusters || name == several {
		return ""
	}
	return " on the cluster " + name
}

// shown returns a cell in its ink, if the page has colour.
func (p *page) shown(c cell) terminal.Cell {
	if !p.Colour {
		c.ink = plain
	}
	return terminal.Cell{Text: c.text, Ink: c.ink}
}

func (p *page) line(cells ...cell) {
	for _, c := range cells {
		p.out.WriteString(p.shown(c).String())
	}
	p.out.WriteByte('\n')
}

// prose wraps text, with lead before its first line and the others lined up.
func (p *page) prose(lead string, text cell) {
	for _, line := range terminal.Wrap(text.text, proseColumns-len(lead)) {
		p.line(cell{lead + line, text.ink})
		lead = strings.Repeat(" ", len(lead))
	}
}

func (p *page) table(rows [][]cell) {
	table := terminal.Table{Indent: 2}
	for _, row := range rows {
		cells := make([]terminal.Cell, len(row))
		for i, c := range row {
			cells[i] = p.shown(c)
		}
		table.AddCells(cells...)
	}
	_ = table.Print(p.out) // Flush returns the same error.
}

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

var plainWord = regexp.MustCompile(`^[\w.,=@+-]*$`)

// shellWord quotes text from a log for a command that is to be pasted.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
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
