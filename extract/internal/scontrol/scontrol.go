// Package scontrol reads the output of scontrol show job: with or without -d and
// -o, bare or under the banners and date lines of a polling script.
package scontrol

import (
	"fmt"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// Format is the output of scontrol show job.
var Format = record.Format{
	Name:          "scontrol",
	Version:       3,
	FillFromAttrs: slurm.FillFromAttrs,
	Detect:        detect,
	OpeningBytes:  "J",
	Opens:         opens,
	NewParser:     newParser,
}

// emptyPoll is all that scontrol prints if the controller knows no job.
const emptyPoll = "No jobs in the system"

func detect(line, _ string, _ record.Options) bool {
	return startsRecord(line) || bannerID(line) != "" || line == emptyPoll
}

func opens(line string, _ *record.Options) bool { return startsWithJobID(line) || bannerID(line) != "" }

type parser struct {
	record *slurm.Record
	dates  clock.Dates
	head   string
	// fields is borrowed for each block.
	fields *fields

	// What the lines above the next record said.
	poll   schemas.Time
	banner string
	usage  usage
	// pollIsUsed says that a record has followed the date line, and
	// bannerIsUsed that the banner's job has had its record in this poll.
	pollIsUsed, bannerIsUsed bool
	// open is a name or comment above that the next records may be part of; see forgery.go.
	open openValue
}

func newParser(options record.Options, clock *clock.Clock) record.Parser {
	return newParserAt(options.Head, clock.Dates(), clock)
}

// newParserAt returns a parser that goes on with the given reader of date lines, and its clock.
func newParserAt(head string, dates clock.Dates, logClock *clock.Clock) *parser {
	return &parser{record: slurm.NewRecord(schemas.KindSnapshot, logClock, head), dates: dates, head: head}
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	p.fields = spareFields.Get().(*fields)
	defer spareFields.Put(p.fields)
	defer p.record.Release()
	for {
		start := block.Position
		next, ok := nextLine(block)
		var err error
		switch {
		case !ok:
			return nil
		case next.text == "":
		case hasLostItsStart(next.text):
			out.Reject(block, start, "the record has lost its first lines, and with them its job id")
		case startsRecord(next.text):
			ending := p.fields.read(block, next)
			if ending == endUnseen {
				block.Position = start
				return nil
			}
			err = p.emit(block, start, ending == endUnmarked, out)
		case !block.Unterminated():
			err = p.readFrame(next.text)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", start.Line, err)
		}
	}
}

// readFrame takes note of a banner, a date or usage, and passes over prose.
func (p *parser) readFrame(line string) (err error) {
	if id := bannerID(line); id != "" {
		p.banner = id
		p.bannerIsUsed = false
		p.usage = usage{}
		p.open = openValue{}
		if p.pollIsUsed {
			p.poll = schemas.Time{}
		}
		return nil
	}
	if p.banner != "" && p.usage.read(line) {
		return nil
	}
	if date, ok := parseDateLine(line); ok {
		if p.bannerIsUsed {
			p.usage = usage{}
		}
		p.poll, err = p.dates.Next(date)
		p.pollIsUsed = false
		p.bannerIsUsed = false
		p.open = openValue{}
	}
	return err
}

func (p *parser) emit(block *record.Block, start record.Position, provisional bool, out *record.Output) error {
	pairs := p.fields.pairs
	if last := p.fields.last(); provisional && block.Unterminated() && !last.key.free {
		last.key = unknownKey // The value may be cut short.
	}
	p.record.Begin(out)
	if pairs[0].key.field != slurm.RawJobID && !p.bannerIsUsed {
		p.record.Set(slurm.JobID, "JobId", p.banner)
	}
	for i := range pairs {
		pair := &pairs[i]
		p.record.Set(pair.key.field, pair.name, trimValue(block.Text[pair.from:pair.to]))
	}
	event, err := p.record.Finish(p.poll)
	if err != nil {
		return err
	}
	p.pollIsUsed = true
	distrust := p.distrust(block, start)
	if distrust == "" && p.banner != "" && (event.RawJobID == p.banner || event.JobID == p.banner) {
		p.usage.fill(event, out)
		p.usage, p.bannerIsUsed = usage{}, true
	}
	switch {
	case event.EventCode == "":
		out.Reject(block, start, "the record has no JobState, so it was cut short")
	case distrust != "":
		out.Reject(block, start, distrust)
	case p.fields.oneLine && slurm.HoldsTwoRecords(block.Text[start.At:block.At]):
		out.Reject(block, start, "two records have run together")
	default:
		out.Emit(block, start, provisional)
	}
	return nil
}

func trimValue(value string) string {
	for value != "" && value[len(value)-1] <= ' ' {
		value = value[:len(value)-1]
	}
	return value
}
