// Package accounting holds what the accounting logs of PBS, LSF and Grid Engine
// have in common: each line is a whole record, and most records sum up one run. It also
// reads the local times of the reports that users get of such a run.
package accounting

import (
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// The reasons for rejecting a torn line.
const (
	CutShort    = "the record stops before its last field, so it was cut short"
	RunTogether = "two records have run together"
	LostStart   = "the line is part of a record that has lost its start"
)

// Reader reads the lines of one log, or of one piece of it.
type Reader interface {
	// Read returns the event that it has begun in out, or the reason for rejecting
	// the line, or neither if the line is not about a job. The line is not empty or
	// a comment, and has no blanks around it. mayGoOn says that no newline ends it.
	Read(line string, mayGoOn bool, out *record.Output) (event *schemas.Event, reason string)
}

// localReader is the [Reader] of a log with local times.
type localReader interface {
	// StartsAfresh reports whether the times from line on mean the same whatever came before.
	StartsAfresh(line string) bool
}

// NewFormat returns a format whose logs are known by any line that isRecord accepts.
// Such a line starts with one of openingBytes.
func NewFormat(
	name string, version int, openingBytes string, isRecord func(line string) bool, newReader func(*clock.Clock) Reader,
) record.Format {
	return record.Format{
		Name:         name,
		Version:      version,
		Detect:       func(line, _ string, _ record.Options) bool { return isRecord(line) },
		OpeningBytes: openingBytes,
		Opens:        func(line string, _ *record.Options) bool { return isRecord(line) },
		NewParser: func(_ record.Options, logClock *clock.Clock) record.Parser {
			return &parser{newReader(logClock), newReader, logClock}
		},
	}
}

type parser struct {
	reader    Reader
	newReader func(*clock.Clock) Reader
	clock     *clock.Clock
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	for start, line := range block.Lines() {
		line = record.Trim(line)
		if line == "" || line[0] == '#' {
			continue
		}
		event, reason := p.reader.Read(line, block.Unterminated(), out)
		switch {
		case reason != "":
			out.Reject(block, start, reason)
		case event != nil:
			DropStartAfterEnd(event, out)
			out.Emit(block, start, block.Unterminated())
		}
	}
	return nil
}

// Split hands over at the last whole line.
func (p *parser) Split(text string) (int, record.Parser) {
	local, hasLocalTimes := p.reader.(localReader)
	for at, line := range record.LinesFromEnd(text) {
		if !hasLocalTimes || local.StartsAfresh(record.Trim(line)) {
			next := p.clock.Fork()
			return at, &parser{p.newReader(next), p.newReader, next}
		}
	}
	return 0, nil
}
