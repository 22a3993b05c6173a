package sacct

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// A dump of etl collect has one line for each row, since its values are escaped:
//
//	# etl collect: sacct from 2025-03-01T00:00:00Z to 2025-03-02T00:00:00Z
//	JobID|JobName|Submit
//	7301|sweep\x7c32\nrelu|1740790800
//	# etl collect: end, rows 1
//
// One of jobs that were asked for by their numbers opens with "sacct of single jobs at"
// and a time, and covers no span.
const collectedOpening = record.CollectedMark + "sacct "

// collectedDump is how far a dump of etl collect has been read.
type collectedDump struct {
	isOpen bool
	span   record.Span
	// layout is nil until the header.
	layout *layout
	rows   int
}

// collectedParser reads dumps of etl collect, which need no guessing, and leaves
// any text between them to the parser of other dumps.
type collectedParser struct {
	other  *parser
	dump   collectedDump
	values []string
}

// newParserFor spares other dumps the search for those of etl collect.
func newParserFor(options record.Options, logClock *clock.Clock) record.Parser {
	other := newParser(options, logClock).(*parser)
	if !strings.Contains(options.Head, collectedOpening) {
		return other
	}
	return &collectedParser{other: other}
}

// parseOpening returns an empty span for a dump that covers none.
func parseOpening(line string) (record.Span, bool) {
	subject, ok := strings.CutPrefix(line, collectedOpening)
	if !ok {
		return record.Span{}, false
	}
	times, isSpan := strings.CutPrefix(subject, "from ")
	if !isSpan {
		return record.Span{}, strings.HasPrefix(subject, "of single jobs at ")
	}
	fromText, toText, _ := strings.Cut(times, " to ")
	from, fromErr := time.Parse(time.RFC3339, fromText)
	to, toErr := time.Parse(time.RFC3339, toText)
	return record.Span{From: from.UTC(), To: to.UTC()}, fromErr == nil && toErr == nil && from.Before(to)
}

func opensCollected(line string) bool {
	_, ok := parseOpening(line)
	return ok
}

type collectedLine uint8

const (
	lineOutside collectedLine = iota
	lineOpening
	lineFrame
	lineRow
	lineEndOfWholeDump
)

// advance takes note of a line that has no blanks around it, and says what it is.
func (d *collectedDump) advance(line string) collectedLine {
	if span, ok := parseOpening(line); ok {
		*d = collectedDump{isOpen: true, span: span}
		return lineOpening
	}
	switch {
	case !d.isOpen:
		return lineOutside
	case line == "":
		return lineFrame
	case strings.HasPrefix(line, record.CollectedClosing):
		d.isOpen = false
		if d.layout != nil && line[len(record.CollectedClosing):] == strconv.Itoa(d.rows) {
			return lineEndOfWholeDump
		}
		return lineFrame
	case d.layout == nil:
		header := splitHeader(line, "|")
		if header == nil || header.check() != nil {
			d.isOpen = false
			return lineOutside
		}
		d.layout = header
		return lineFrame
	}
	d.rows++
	return lineRow
}

func (p *collectedParser) Parse(block *record.Block, out *record.Output) error {
	for start, line := range block.Lines() {
		line = record.Trim(line)
		switch p.dump.advance(line) {
		case lineOpening:
			p.other.options.Coverage.Claim(p.dump.span)
			p.other = newParser(p.other.options, p.other.clock).(*parser)
		case lineRow:
			if err := p.parseRow(line, block, start, out); err != nil {
				return fmt.Errorf("line %d: %w", start.Line, err)
			}
		case lineEndOfWholeDump:
			p.other.options.Coverage.Add(p.dump.span)
		case lineOutside:
			block.Position = start
			seen, err := p.parseOutside(block, out)
			if !seen || err != nil {
				return err
			}
		}
	}
	return nil
}

// parseOutside reads up to the next dump of etl collect. It is false if the block has none.
func (p *collectedParser) parseOutside(block *record.Block, out *record.Output) (seen bool, err error) {
	for ahead := *block; ; {
		start := ahead.Position
		line, ok := ahead.NextLine()
		if !ok {
			return false, p.other.Parse(block, out)
		}
		if opensCollected(record.Trim(line)) {
			before := *block
			before.Text = block.Text[:start.At]
			before.Closed = true
			before.Last = false
			block.Position = start
			return true, p.other.Parse(&before, out)
		}
	}
}

func (p *collectedParser) parseRow(line string, block *record.Block, start record.Position, out *record.Output) error {
	columns := p.dump.layout.columns
	p.values = record.AppendFields(p.values[:0], line, '|')
	if len(p.values) != len(columns) {
		out.Reject(block, start, fmt.Sprintf("the row does not fit its %d columns", len(columns)))
		return nil
	}
	hasEscapes := strings.Contains(line, `\`)
	for i, value := range p.values {
		p.values[i] = record.Trim(value)
		if hasEscapes {
			p.values[i] = record.Unescape(p.values[i])
		}
	}
	target := p.other.record
	target.UTC = false
	target.Begin(out)
	setValues(target, columns, p.values)
	if _, err := target.Finish(schemas.Time{}); err != nil {
		return err
	}
	out.Emit(block, start, block.Unterminated())
	return nil
}

// Split hands over before the last row of a dump, whose times are all Unix times.
// A piece thus never holds the closing line of the log's last dump.
func (p *collectedParser) Split(text string) (int, record.Parser) {
	dump, atCut := p.dump, p.dump
	at, cut := 0, 0
	for line := range strings.Lines(text[:strings.LastIndexByte(text, '\n')+1]) {
		before := dump
		if dump.advance(record.Trim(line[:len(line)-1])) == lineRow {
			cut, atCut = at, before
		}
		at += len(line)
	}
	if cut == 0 {
		return 0, nil
	}
	return cut, &collectedParser{other: newParser(p.other.options, p.other.clock.Fork()).(*parser), dump: atCut}
}
