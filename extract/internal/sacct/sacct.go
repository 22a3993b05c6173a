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
var Format = record.Format{Name: "sacct", Version: 2, Detect: detect, NewParser: newParserFor}

func detect(line, rest string, options record.Options) bool {
	_, rest, _ = strings.Cut(rest, "\n")
	if parseHeader(line, rest) != nil || isPlainlySacct(line) || opensCollected(line) {
		return true
	}
	if !mayBeRow(line, len(options.SacctColumns) > 0) {
		return false
	}
	p := parser{options: options}
	return p.guessLayout(line) != nil
}

type parser struct {
	options record.Options
	clock   *clock.Clock
	record  *slurm.Record
	event   *schemas.Event
	// ahead caches the first layout that the head shows.
	ahead *layout
	// layout is nil until the first header or row.
	layout *layout
	// headerless caches the layouts to try where there is no header.
	headerless []*layout
	// spare is for looking at other lines than the current row.
	row, spare cutter
	// unjoinableUntil is the offset up to which lines have been tried in vain as
	// the rest of a row. They are not tried again.
	unjoinableUntil int64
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
			p.emit(block, start, out)
			return true, nil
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
func (p *parser) parseDoubtful(block *record.Block, start record.Position, next line, out *record.Output) (seen bool, err error) {
	raw := strings.TrimSuffix(block.Text[start.At:block.At], "\n")
	if _, mayBeHeader := afterKnownName(next.text); mayBeHeader {
		switch {
		case !block.Closed && !strings.Contains(strings.TrimLeft(block.Rest(), " \t\n"), "\n"):
			return false, nil // A row of dashes may follow.
		case block.Unterminated() && parseHeader(next.text, "") != nil:
			return true, nil // More columns may follow.
		case p.adoptHeader(raw, block.Rest()):
			return true, p.layout.check()
		}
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

// take emits the row that has just been cut.
func (p *parser) take(l *layout, block *record.Block, start record.Position, out *record.Output) (seen bool, err error) {
	seen, err = p.fill(l, block, out)
	if seen && err == nil {
		p.emit(block, start, out)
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
	if l != nil {
		p.layout = l
	}
	return l != nil
}

func (p *parser) refuse(result fit, block *record.Block, start record.Position, out *record.Output) error {
	l := p.layout
	switch result {
	case fitsListsSeveralWays:
		return fmt.Errorf("the delimiter %q is also inside the TRES lists, so the columns cannot be told apart: "+
			"dump again with -P and no --delimiter", l.delimiter)
	case fitsSeveralWays:
		out.Reject(block, start, fmt.Sprintf("a value holds the delimiter %q, and the columns cannot be told apart", l.delimiter))
	default:
		out.Reject(block, start, fmt.Sprintf("the row does not fit its %d columns", len(l.columns)))
	}
	return nil
}

// fill builds the event of the row that has just been cut.
func (p *parser) fill(l *layout, block *record.Block, out *record.Output) (seen bool, err error) {
	if l == p.layout && l.endsInProse() {
		end := len(strings.TrimRight(block.Text[:block.At], " \t\n"))
		if !p.extendLastValue(block, end) {
			return false, nil
		}
	}
	p.record.UTC = l.utc
	p.record.Begin(out)
	if l.spans == nil {
		setValues(p.record, l.columns, p.row.values)
	} else {
		for i, value := range p.row.values {
			if column := l.columns[i]; value != "" && column.name != "" {
				field, value := uncut(column, l.spans[i], value)
				p.record.Set(field, column.name, value)
			}
		}
	}
	p.event, err = p.record.Finish(schemas.Time{})
	return true, err
}

// setValues is kept out of line, so that its loop has the registers to itself.
//
//go:noinline
func setValues(target *slurm.Record, columns []column, values []string) {
	columns = columns[:len(values)]
	for i, value := range values {
		c := &columns[i]
		if value == "" || target.SetQuickly(c.field, c.name, value) {
			continue
		}
		if c.name != "" {
			target.Set(c.field, c.name, value)
		}
	}
}

func (p *parser) emit(block *record.Block, start record.Position, out *record.Output) {
	if p.event.JobID == "" && p.layout.spans != nil {
		out.Reject(block, start, "the job id is cut short: widen it, as in --format=JobID%30, or dump with -P")
		return
	}
	out.Emit(block, start, block.Unterminated())
}
