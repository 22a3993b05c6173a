package feed

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// extent is where a record lies. An event tells its end, and a reject its last line.
type extent struct{ firstLine, lastLine, end int64 }

// probe runs a parser only to learn where its records lie.
type probe struct {
	record.Discard
	parser record.Parser
	at     place
	// past is the last record above the place that was last asked about, and
	// extents are those after it.
	past    extent
	extents []extent
}

func (p *probe) Event(event *schemas.Event, end int64) {
	line := event.SourceLine.Value()
	p.extents = append(p.extents, extent{firstLine: line, lastLine: line, end: end})
}

func (p *probe) Capacity(_ *schemas.Capacity, line, end int64) {
	p.extents = append(p.extents, extent{firstLine: line, lastLine: line, end: end})
}

func (p *probe) Reject(line int64, _, text string) {
	// The rejection of a single line says nothing against another format's claim to it.
	p.extents = append(p.extents, extent{firstLine: line + 1, lastLine: line + int64(strings.Count(text, "\n"))})
}

// readUpTo parses what is new in text, which starts at offset in the log.
func (p *probe) readUpTo(text string, offset int64, isLast bool) {
	block := record.Block{
		Text: text, Offset: offset, Closed: isLast, Last: isLast,
		Position: record.Position{At: int(p.at.offset - offset), Line: p.at.line},
	}
	if block.At >= len(text) {
		return
	}
	// The real pass reports an error, if the text is this parser's to read. The
	// records after it must still be told from those of other formats.
	for before := -1; before < block.At; {
		before = block.At
		if parseBlock(p.parser, &block, p, nil) == nil {
			break
		}
	}
	if len(block.Rest()) > record.MaxBytes {
		block.Advance(len(block.Rest()))
	}
	p.at = place{offset + int64(block.At), block.Line}
}

// forgetBefore drops the records that end above a line.
func (p *probe) forgetBefore(line place) {
	for len(p.extents) > 0 && p.extents[0].end <= line.offset && p.extents[0].lastLine < line.line {
		p.past, p.extents = p.extents[0], p.extents[1:]
	}
}

// covers reports whether a line is part of a record. Lines must be asked about in order.
func (p *probe) covers(line place) bool {
	p.forgetBefore(line)
	return len(p.extents) > 0 && p.extents[0].firstLine <= line.line
}
