// Package qacct reads the text of qacct -j, which prints each record of Grid Engine's
// accounting file as lines of a name and a value, with local times.
package qacct

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/gridengine"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Format is the output of qacct -j.
var Format = record.Format{
	Name:         "qacct",
	Version:      1,
	Detect:       detect,
	OpeningBytes: "q",
	Opens:        func(line string, _ *record.Options) bool { return startsRecord(line) },
	NewParser:    func(_ record.Options, logClock *clock.Clock) record.Parser { return &parser{clock: logClock} },
}

const (
	// rule starts the line above each record.
	rule = "=========="
	// maxStrayLines is how many lines a command with newlines may add to a record.
	maxStrayLines = 100
)

func startsRecord(line string) bool {
	return strings.HasPrefix(line, "qname ") || strings.HasPrefix(line, "qname\t")
}

// detect asks for the second field too, since qconf -sq also starts with qname.
func detect(line, rest string, _ record.Options) bool {
	if !startsRecord(line) {
		return false
	}
	_, rest, _ = strings.Cut(rest, "\n")
	return strings.HasPrefix(strings.TrimSpace(rest), "hostname")
}

type parser struct {
	clock *clock.Clock
	// entry is the record being read.
	entry entry
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	for start, line := range block.Lines() {
		name, _, _ := cutName(record.Trim(line))
		if _, isKnown := placeOf[name]; !isKnown {
			continue
		}
		block.Position = start
		isEnded := p.readEntry(block)
		if !isEnded && !block.Closed {
			block.Position = start
			return nil
		}
		if !p.entry.isRecord() {
			continue
		}
		event := gridengine.Begin(out, schemas.KindQacct)
		if reason := p.entry.fill(event, p.clock, out); reason != "" {
			out.Reject(block, start, reason)
			continue
		}
		accounting.DropStartAfterEnd(event, out)
		out.Emit(block, start, !isEnded && block.Last)
	}
	return nil
}

// readEntry moves past the last field of a record, and reports whether a later line shows that it is the last.
func (p *parser) readEntry(block *record.Block) (isEnded bool) {
	e := &p.entry
	end := block.Position
	strayLines := 0
	e.reset()
	defer func() { block.Position = end }()
	for _, line := range block.Lines() {
		line = record.Trim(line)
		if line == "" {
			continue
		}
		if strings.HasPrefix(line, rule) || startsRecord(line) && e.count > 0 {
			return true
		}
		switch e.add(line) {
		case added:
			end = block.Position
		case repeated:
			return true
		case stray:
			strayLines++
			if !e.has(firstPlace) || e.has(gridengine.MaxVMem) || strayLines > maxStrayLines {
				// The last line of a file may be the start of a field.
				return !block.Unterminated()
			}
		}
	}
	return false
}

// Split hands over at the first line of a record.
func (p *parser) Split(text string) (int, record.Parser) {
	for at, line := range record.LinesFromEnd(text) {
		if startsRecord(record.Trim(line)) {
			return at, &parser{clock: p.clock.Fork()}
		}
	}
	return 0, nil
}
