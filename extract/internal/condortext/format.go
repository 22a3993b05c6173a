// Package condortext reads HTCondor's event log in its usual text form: user
// logs, DAGMan's logs and the global event log.
package condortext

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/condorevent"
	"github.com/joblake/joblake/extract/internal/record"
)

// Format is a series of events, each a header line, a body and a line of three dots.
var Format = record.Format{
	Name:          "htcondor-text",
	Version:       3,
	FillFromAttrs: condorevent.FillFromAttrs,
	Detect: func(line, _ string, _ record.Options) bool {
		return new(header).parse(line) >= hasID
	},
	OpeningBytes: record.Digits,
	Opens: func(line string, _ *record.Options) bool {
		return len(line) > codeLength && line[codeLength] == '(' && new(header).parse(line) == hasTime
	},
	NewParser: func(_ record.Options, logClock *clock.Clock) record.Parser { return newParser(logClock) },
	Stamp: func(line string) (clock.Stamp, bool) {
		line = strings.TrimPrefix(line, terminator)
		if len(line) <= codeLength || line[codeLength] != '(' {
			return clock.Stamp{}, false // Most lines are those of a body.
		}
		var h header
		ok := h.parse(line) == hasTime && h.isEvent()
		return h.stamp, ok
	},
}

const (
	terminator = "..."
	// These are what word processors and mail programs make of the terminator, and of a hyphen.
	ellipsis, enDash = "…", "–"
)

type parser struct {
	clock  *clock.Clock
	header header
	body   body
}

func newParser(logClock *clock.Clock) *parser {
	return &parser{clock: logClock, body: body{Builder: condorevent.NewBuilder(logClock)}}
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	for start, line := range block.Lines() {
		if line == "" {
			continue
		}
		trimmed := record.Trim(line)
		found := p.header.parse(trimmed)
		switch {
		case found != noHeader:
			if !p.parseEvent(block, out, start, line, found) {
				block.Position = start
				return nil
			}
		case findHeader(line) > 0:
			block.Position = record.Position{At: start.At + findHeader(line), Line: start.Line}
		case strings.Contains(trimmed, `"EventTypeNumber"`) && (trimmed[0] == '"' || trimmed[0] == '<'):
			out.Reject(block, start, "an XML or JSON event stands in a text log; give each form a file of its own")
		}
	}
	return nil
}

// parseEvent reads on from a header line. It is false if it needs more text.
func (p *parser) parseEvent(
	block *record.Block, out *record.Output, start record.Position, line string, found progress,
) bool {
	p.body.begin(out, &p.header)
	end := cutOff
	if at := findLastHeader(line); at >= 0 {
		block.Position = record.Position{At: start.At + at, Line: start.Line}
	} else {
		end = p.readBody(block)
	}
	switch {
	case end == unseen:
		return false
	case found == hasCode:
		out.Reject(block, start, "the event has no job id that can be read")
	case found == hasID:
		out.Reject(block, start, "the event's time is neither 2026-12-25 11:25:53 nor 12/25 11:25:53 in form")
	case !p.header.isEvent():
	case end == cutOff:
		p.clock.Next(p.header.stamp)
		out.Reject(block, start, `the event is cut off before its closing "..."`)
	default:
		p.body.finish()
		p.body.Emit(block, start, p.header.stamp)
	}
	return true
}

type ending int

const (
	terminated ending = iota
	cutOff
	unseen
)

// readBody leaves the block just past the dots, not past their line, so that the
// end of an event stays where it was when its last "\n" arrives.
func (p *parser) readBody(block *record.Block) ending {
	for {
		here := block.Position
		line, ok := block.NextLine()
		if !ok && block.Closed {
			return cutOff
		} else if !ok {
			return unseen
		}
		text := skipBlanks(line)
		indent := len(line) - len(text)
		text = record.Trim(text)
		if text == terminator || text == ellipsis {
			block.Position = record.Position{At: here.At + indent + len(text), Line: here.Line}
			return terminated
		}
		if at := findHeader(text); at >= 0 {
			block.Position = record.Position{At: here.At + indent + at, Line: here.Line}
			if text[:at] == terminator {
				return terminated
			}
			return cutOff
		}
		if text != "" {
			p.body.readLine(text)
		}
	}
}
