// Package sacct reads the text that sacct prints: delimited or of fixed width,
// with any columns, with or without a header, and as a spreadsheet saves it.
package sacct

import (
	"fmt"
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// Format is the output of sacct, other than JSON.
var Format = record.Format{Name: "sacct", Detect: detect, NewParser: newParser}

func detect(line, rest string, options record.Options) bool {
	_, rest, _ = strings.Cut(rest, "\n")
	if parseHeader(line, rest) != nil || isPlainlySacct(line) {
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
	// layoutIsAhead says that the head has a header or a row of a known layout.
	layoutIsAhead bool
	// layout is nil until the first header or row.
	layout *layout
	// headerless caches the layouts to try where there is no header.
	headerless []*layout
	// spare is for looking at other lines than the current row.
	row, spare row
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
	result := fitsNot
	if l != nil {
		result = p.row.cut(l, next.text, next.indent)
	}
	if result == fits {
		if seen, err = p.fill(l, block, out); !seen || err != nil {
			return seen, err
		}
		if p.record.Unreadable() == 0 || !p.row.isShifted(l) {
			p.emit(block, start, out)
			return true, nil
		}
		result = fitsNot
	}
	if result == fitsNot {
		return p.parseMisfit(block, start, next, out)
	}
	return true, p.refuse(result, block, start, out)
}

// parseMisfit reads a line that is not a whole row of the current layout.
func (p *parser) parseMisfit(block *record.Block, start record.Position, next line, out *record.Output) (seen bool, err error) {
	raw := strings.TrimSuffix(block.Text[start.At:block.At], "\n")
	if _, mayBeHeader := afterKnownName(next.text); mayBeHeader {
		if !block.Closed && !strings.Contains(strings.TrimLeft(block.Rest(), " \t\n"), "\n") {
			return false, nil // A row of dashes may follow.
		}
		if block.Unterminated() && parseHeader(next.text, "") != nil {
			return true, nil // More columns may follow.
		}
		if p.adoptHeader(raw, block.Rest()) {
			return true, p.layout.check()
		}
	}
	l, result := p.guessLayout(raw), fits
	switch {
	case l != nil && p.layout == nil:
		p.layout = l
	case l != nil:
	case p.layout != nil:
		if result, seen = p.join(block, next); !seen {
			return false, nil
		}
		l = p.layout
	default:
		return true, p.refuseHeaderless(block, start, next.text, out)
	}
	if result == fits {
		if seen, err = p.fill(l, block, out); seen && err == nil {
			p.emit(block, start, out)
		}
		return seen, err
	}
	if result == fitsNot && !p.spare.resemblesRow(l, next.text) {
		return true, nil
	}
	return true, p.refuse(result, block, start, out)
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

// guessLayout returns the first headerless layout that line fits strictly, and
// leaves its values in the row. Under a header there is none.
func (p *parser) guessLayout(line string) *layout {
	if p.layout != nil && p.layout.header != "" || !mayBeRow(record.Trim(line), len(p.options.SacctColumns) > 0) {
		return nil
	}
	if p.headerless == nil {
		p.headerless = headerlessLayouts(p.options.SacctColumns)
	}
	for _, l := range p.headerless {
		if strings.Contains(line, l.delimiter) && p.row.cutStrictly(l, l.trim(line, 0).text) == fits {
			return l
		}
	}
	return nil
}

// refuseHeaderless deals with a line that has no layout. If it is a row, it is
// a reject where the head shows a layout further on, as in a log whose top was
// cut off. Otherwise the columns of the whole file are unknown.
func (p *parser) refuseHeaderless(block *record.Block, start record.Position, line string, out *record.Output) error {
	if !isPlainlySacct(line) {
		return nil
	}
	if !block.Unterminated() && !p.headHasLayout() {
		if len(p.options.SacctColumns) > 0 {
			return fmt.Errorf("the row does not fit the %d columns of --sacct-format: give them as they were given to sacct",
				len(p.options.SacctColumns))
		}
		return errNoHeader
	}
	out.Reject(block, start, "no header above the row names its columns")
	return nil
}

func (p *parser) headHasLayout() bool {
	for rest := p.options.Head; rest != "" && !p.layoutIsAhead; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		p.layoutIsAhead = parseHeader(record.Trim(line), rest) != nil || p.guessLayout(line) != nil
	}
	return p.layoutIsAhead
}

func (p *parser) refuse(result fit, block *record.Block, start record.Position, out *record.Output) error {
	l := p.layout
	switch {
	case result == fitsListsSeveralWays:
		return fmt.Errorf("the delimiter %q is also inside the TRES lists, so the columns cannot be told apart: "+
			"dump again with -P and no --delimiter", l.delimiter)
	case result == fitsSeveralWays:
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
	for i, value := range p.row.values {
		column := &l.columns[i]
		field := column.field
		if value == "" || column.name == "" {
			continue
		}
		if l.spans != nil {
			field, value = uncut(*column, l.spans[i], value)
		}
		p.record.Set(field, column.name, value)
	}
	p.event, err = p.record.Finish(schemas.Time{})
	return true, err
}

func (p *parser) emit(block *record.Block, start record.Position, out *record.Output) {
	if p.event.JobID == "" && p.layout.spans != nil {
		out.Reject(block, start, "the job id is cut short: widen it, as in --format=JobID%30, or dump with -P")
		return
	}
	out.Emit(block, start, block.Unterminated())
}
