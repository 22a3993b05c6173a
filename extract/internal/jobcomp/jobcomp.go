// Package jobcomp reads Slurm's completion log, jobcomp/filetxt: one line of
// unescaped Key=value pairs for each attempt that has ended.
package jobcomp

import (
	"fmt"
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// maxRecordLines is the most lines that newlines in a name or folder can make.
const maxRecordLines = 100

// Format is the log of JobCompType=jobcomp/filetxt.
var Format = record.Format{
	Name:      "jobcomp",
	Version:   2,
	Detect:    func(line, _ string, _ record.Options) bool { return startsRecord(line) },
	NewParser: newParser,
}

func startsRecord(line string) bool {
	rest, ok := strings.CutPrefix(line, "JobId=")
	_, rest, _ = strings.Cut(rest, " ")
	return ok && strings.HasPrefix(rest, "UserId=")
}

type parser struct {
	options record.Options
	clock   *clock.Clock
	record  *slurm.Record
}

func newParser(options record.Options, clock *clock.Clock) record.Parser {
	return &parser{options: options, clock: clock, record: slurm.NewRecord(schemas.KindJobcomp, clock, options.Head)}
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	for {
		start := block.Position
		line, ok := block.NextLine()
		if !ok {
			return nil
		}
		if !startsRecord(record.Trim(line)) {
			if strings.Contains(line, " JobState=") && strings.Contains(line, " EndTime=") {
				out.Reject(block, start, "the record does not start with JobId and UserId")
			}
			continue
		}
		if !readBrokenLine(block, line) {
			block.Position = start
			return nil
		}
		p.record.Begin(out)
		text := record.Trim(strings.TrimSuffix(block.Text[start.At:block.At], "\n"))
		if slurm.HoldsTwoRecords(text) {
			out.Reject(block, start, "two records have run together")
			continue
		}
		if !setFields(p.record, text, block.Unterminated()) {
			out.Reject(block, start, "the record stops before its WorkDir, so it was cut short")
			continue
		}
		if _, err := p.record.Finish(schemas.Time{}); err != nil {
			return fmt.Errorf("line %d: %w", start.Line, err)
		}
		out.Emit(block, start, block.Unterminated())
	}
}

// readBrokenLine moves past the rest of a record whose name or folder holds a
// newline. It is false if the block ends too soon to tell.
func readBrokenLine(block *record.Block, line string) bool {
	end := block.Position
	for lines := 0; !endsRecord(line) && lines < maxRecordLines; lines++ {
		var ok bool
		line, ok = block.NextLine()
		if !ok && !block.Closed {
			return false
		}
		if !ok || startsRecord(record.Trim(line)) {
			break
		}
		if strings.Contains(line, " WorkDir=") || strings.Contains(line, " ReservationName=") {
			end = block.Position
		}
	}
	block.Position = end
	return true
}

// endsRecord knows the last key of all releases since 17.11.
func endsRecord(line string) bool {
	line = record.Trim(line)
	return strings.HasPrefix(line[strings.LastIndexByte(line, ' ')+1:], "ExitCode=")
}

// Split hands over at a record whose end time does not depend on earlier ones.
func (p *parser) Split(text string) (int, record.Parser) {
	for at, line := range record.LinesFromEnd(text) {
		if _, fields, ok := cutName(line); ok && startsRecord(record.Trim(line)) {
			_, rest, _ := strings.Cut(fields, " EndTime=")
			if end, _, _ := strings.Cut(rest, " "); slurm.Settles(p.clock, end) && strings.Contains(rest, " WorkDir=") {
				return at, newParser(p.options, p.clock.Fork())
			}
		}
	}
	return 0, nil
}
