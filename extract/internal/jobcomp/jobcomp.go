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
	Name:          "jobcomp",
	Version:       3,
	FillFromAttrs: slurm.FillFromAttrs,
	Detect:        func(line, _ string, _ record.Options) bool { return startsRecord(line) },
	OpeningBytes:  "J",
	Opens:         func(line string, _ *record.Options) bool { return startsRecord(line) },
	NewParser:     newParser,
}

func startsRecord(line string) bool {
	rest, ok := strings.CutPrefix(line, "JobId=")
	if !ok {
		return false
	}
	_, rest, _ = strings.Cut(rest, " ")
	return strings.HasPrefix(rest, "UserId=")
}

type parser struct {
	options record.Options
	clock   *clock.Clock
	record  *slurm.Record
	// headHasWorkDir says that Slurm itself has written lines of this log.
	headHasWorkDir bool
}

func newParser(options record.Options, clock *clock.Clock) record.Parser {
	return &parser{
		options: options, clock: clock, record: slurm.NewRecord(schemas.KindJobcomp, clock, options.Head),
		headHasWorkDir: strings.Contains(options.Head, " WorkDir="),
	}
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	for start, line := range block.Lines() {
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
		if !p.isWhole(text, block.Unterminated()) || !setFields(p.record, text) {
			out.Reject(block, start, "the record stops before its last field, so it was cut short")
			continue
		}
		if _, err := p.record.Finish(schemas.Time{}); err != nil {
			return fmt.Errorf("line %d: %w", start.Line, err)
		}
		out.Emit(block, start, block.Unterminated())
	}
	return nil
}

// isWhole reports whether a record has all its fields. Those that were cut off may
// hold the cluster, and the array or heterogeneous job that the id belongs to.
func (p *parser) isWhole(text string, isUnterminated bool) bool {
	switch {
	case endsRecord(text):
		return true
	case strings.Contains(text, " WorkDir="):
		// Releases before 17.11 end here.
		const laterKey = " ReservationName="
		return !isUnterminated || !strings.Contains(text, laterKey) && !strings.Contains(p.options.Head, laterKey)
	case !strings.Contains(text, " EndTime=") || strings.HasSuffix(text, "\x00"):
		return false
	}
	// A site's own script writes fewer fields, the same ones in each line.
	isSlurms := strings.Contains(text, ") GroupId=")
	if isSlurms && p.headHasWorkDir {
		return false
	}
	for line := range strings.Lines(p.options.Head) {
		if sample := record.Trim(strings.TrimSuffix(line, "\n")); startsRecord(sample) && strings.Contains(sample, " EndTime=") {
			return (strings.HasSuffix(line, "\n") || !isSlurms) && strings.Contains(text, " "+lastKey(sample)+"=") &&
				(!isUnterminated || lastKey(text) != "Cluster")
		}
	}
	return false
}

func lastKey(line string) string {
	line = line[:strings.LastIndexByte(line, '=')]
	return line[strings.LastIndexByte(line, ' ')+1:]
}

// readBrokenLine moves past the rest of a record whose name or folder holds a
// newline. It is false if the block ends too soon to tell.
func readBrokenLine(block *record.Block, line string) bool {
	end, from := block.Position, max(0, block.At-len(line)-1)
	for lines := 0; !endsRecord(line) && lines < maxRecordLines; lines++ {
		var ok bool
		line, ok = block.NextLine()
		if !ok && !block.Closed {
			return false
		}
		if !ok || startsRecord(record.Trim(line)) {
			break
		}
		if strings.Contains(line, " WorkDir=") || strings.Contains(line, " ReservationName=") ||
			strings.Contains(line, " EndTime=") && !strings.Contains(block.Text[from:end.At], " EndTime=") {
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
