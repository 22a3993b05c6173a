// Package sacct reads the text that sacct prints: delimited or of fixed width,
// with any columns, with or without a header, and as a spreadsheet saves it.
package sacct

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// Format is the output of sacct, other than JSON.
var Format = record.Format{
	Name:          "sacct",
	Version:       3,
	FillFromAttrs: slurm.FillFromAttrs,
	Detect:        detect,
	OpeningBytes:  openingBytes,
	Opens:         opens,
	NewParser:     newParserFor,
}

type parser struct {
	options record.Options
	clock   *clock.Clock
	record  *slurm.Record
	event   *schemas.Event
	// ahead caches the first layout that the head shows, for rows that stand above it.
	ahead *layout
	// layout is nil until the first header or row.
	layout *layout
	// interrupted is the layout, or nil, to go back to after a table without job ids, such as sstat's.
	interrupted *layout
	// headerless caches the layouts to try where there is no header.
	headerless []*layout
	// spare is for looking at other lines than the current row.
	row, spare cutter
	// unjoinableUntil is the offset up to which lines have been tried in vain as
	// the rest of a row. They are not tried again.
	unjoinableUntil int64
	// job is the last row that was no step.
	job jobRow
}

func newParser(options record.Options, clock *clock.Clock) record.Parser {
	return &parser{options: options, clock: clock, record: slurm.NewRecord(schemas.KindSacct, clock, options.Head)}
}

// line is a line without the blanks around it, and where that starts.
type line struct {
	text         string
	from, indent int
}

func (l line) end() int { return l.from + len(l.text) }

// trim keeps the blanks around a line that are its delimiters. l may be nil.
func (l *layout) trim(text string, from int) line {
	kept := byte(0)
	if l != nil && l.delimiter != "" {
		kept = l.delimiter[0]
	}
	isBlank := func(c byte) bool { return (c == ' ' || c == '\t') && c != kept }
	indent, end := 0, len(text)
	for indent < end && isBlank(text[indent]) {
		indent++
	}
	for indent < end && isBlank(text[end-1]) {
		end--
	}
	return line{text: text[indent:end], from: from + indent, indent: indent}
}

func (l *layout) nextLine(block *record.Block) (line, bool) {
	from := block.At
	text, ok := block.NextLine()
	return l.trim(text, from), ok
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	for {
		start := block.Position
		seen, err := p.parseRow(block, out)
		if err != nil {
			return fmt.Errorf("line %d: %w", start.Line, err)
		}
		if !seen {
			block.Position = start
			return nil
		}
	}
}

// parseRow reads a row or any other line. It is false if the block has no more,
// or too little to tell where the row ends.
func (p *parser) parseRow(block *record.Block, out *record.Output) (seen bool, err error) {
	start, l := block.Position, p.layout
	next, ok := l.nextLine(block)
	if !ok || next.text == "" {
		return ok, nil
	}
	if l != nil && l.idAt < 0 {
		return p.parseUnnamed(block, start, next, out)
	}
	afterLine, result := block.Position, fitsNot
	if l != nil {
		result = p.row.cut(l, next.text, next.indent)
	}
	if result == fits {
		seen, err = p.fill(l, block, out)
		if !seen || err != nil {
			return seen, err
		}
		if p.record.Unreadable() == 0 || p.spare.cutStrictly(l, next.text) == fits {
			return true, p.emit(l, block, start, out)
		}
		block.Position = afterLine
	}
	if result == fits || result == fitsNot {
		return p.parseDoubtful(block, start, next, out)
	}
	return true, p.refuse(result, block, start, out)
}

// parseDoubtful reads a line that is not a sound row of the current layout. In
// turn it may be a header, a row of another headerless layout, the first line of
// a row, a row with unreadable values, a damaged row, or prose.
func (p *parser) parseDoubtful(
	block *record.Block, start record.Position, next line, out *record.Output,
) (seen bool, err error) {
	raw := strings.TrimSuffix(block.Text[start.At:block.At], "\n")
	if isHeader, seen, err := p.parseHeaderLine(block, raw, next); isHeader {
		return seen, err
	}
	other := p.guessLayout(raw)
	if other != nil {
		p.layout = cmp.Or(p.layout, other)
		return p.take(other, block, start, out)
	}
	l := p.layout
	if l == nil {
		return true, p.parseOrphan(block, start, next.text, out)
	}
	result, seen := p.join(block, next)
	switch {
	case !seen:
		return false, nil
	case result == fits, result == fitsNot && p.row.cut(l, next.text, next.indent) == fits && !p.row.isShifted(l):
		return p.take(l, block, start, out)
	case result == fitsNot && !p.spare.resemblesRow(l, next):
		return true, nil
	}
	return true, p.refuse(result, block, start, out)
}

// parseHeaderLine takes up the layout of a header. seen is false if the block ends too
// soon to tell.
func (p *parser) parseHeaderLine(block *record.Block, raw string, next line) (isHeader, seen bool, err error) {
	if _, mayBeHeader := afterKnownName(next.text); !mayBeHeader {
		return false, true, nil
	}
	switch {
	case !block.Closed && !strings.Contains(strings.TrimLeft(block.Rest(), " \t\n"), "\n"):
		return true, false, nil // A row of dashes may follow.
	case block.Unterminated() && parseHeader(next.text, "") != nil:
		return true, true, nil // More columns may follow.
	case p.adoptHeader(raw, block.Rest()):
		return true, true, p.checkHeader()
	}
	return false, true, nil
}

// take emits the row that has just been cut.
func (p *parser) take(l *layout, block *record.Block, start record.Position, out *record.Output) (seen bool, err error) {
	seen, err = p.fill(l, block, out)
	if seen && err == nil {
		err = p.emit(l, block, start, out)
	}
	return seen, err
}

// adoptHeader changes the layout if line is a header.
func (p *parser) adoptHeader(line, rest string) bool {
	line = strings.Trim(line, " ")
	if l := p.layout; l != nil && l.spans == nil && l.header == line {
		return true
	}
	l := parseHeader(line, rest)
	if l != nil && l.delimiter != "\t" && line != record.Trim(line) {
		l = parseHeader(record.Trim(line), rest)
	}
	if l == nil {
		return false
	}
	if p.layout == nil || p.layout.idAt >= 0 {
		p.interrupted = p.layout
	}
	p.layout = l.renamed(p.options.SacctColumns)
	return true
}

func (p *parser) refuse(result fit, block *record.Block, start record.Position, out *record.Output) error {
	l := p.layout
	switch result {
	case fitsListsSeveralWays:
		return fmt.Errorf("the delimiter %q is also inside the TRES lists, so the columns cannot be told apart: "+
			"dump again with -P and no --delimiter", l.delimiter)
	case holdsRows:
		out.Reject(block, start, "whole rows stand inside this row's free text, so they may be forged by a name with newlines: "+
			"dump with etl collect, or with a --delimiter that no job's name holds")
	case fitsSeveralWays:
		out.Reject(block, start, fmt.Sprintf("a value holds the delimiter %q, and the columns cannot be told apart", l.delimiter))
	default:
		out.Reject(block, start, fmt.Sprintf("the row does not fit its %d columns", len(l.columns)))
	}
	return nil
}
