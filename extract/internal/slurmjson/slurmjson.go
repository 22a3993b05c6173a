// Package slurmjson reads what sacct, scontrol and squeue print with --json, from
// v0.0.37 on, one job at a time.
package slurmjson

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/jsonstream"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// Format is Slurm's JSON, from the accounting database or from the controller.
var Format = record.Format{
	Name:          "slurm-json",
	Version:       3,
	FillFromAttrs: slurm.FillFromAttrs,
	Detect:        detect,
	OpeningBytes:  `{"`,
	Opens:         opens,
	NewParser:     newParser,
}

func opens(line string, _ *record.Options) bool {
	return line[0] == '{' && strings.Contains(line, `"jobs"`) || strings.HasPrefix(line, `"jobs"`)
}

// detect looks for the list of jobs, and then for a key that only Slurm's have.
func detect(line, rest string, _ record.Options) bool {
	const lookAheadBytes = 32 << 10
	if !opens(line, nil) {
		return false
	}
	_, jobs, _ := strings.Cut(rest, `"jobs"`)
	jobs = jobs[:min(len(jobs), lookAheadBytes)]
	has := func(text string) bool { return strings.Contains(jobs, text) }
	if strings.HasPrefix(strings.TrimLeft(jobs, ": [\t\n"), "]") {
		before := rest[:min(len(rest), lookAheadBytes)]
		return strings.Contains(before, "openapi/") || strings.Contains(before, "data_parser/")
	}
	// A wide job has a list of all its cores above its state, but below these.
	return has(`"job_id"`) && (has(`"job_state"`) || has(`"submission"`)) ||
		has(`"array_job_id"`) && (has(`"allocating_node"`) || has(`"accrue_time"`) || has(`"job_resources"`)) ||
		has(`"allocation_nodes"`) && has(`"association"`)
}

type parser struct {
	clock             *clock.Clock
	scanner           jsonstream.Scanner
	accounting, queue *slurm.Record

	// Scratch space for one job.
	record *slurm.Record
	out    *record.Output
	parts  []string
	steps  []step
	job    schemas.Event
	// earlierStepsCPUSeconds is that of the steps that came ahead of a large job.
	earlierStepsCPUSeconds schemas.Float
}

func newParser(_ record.Options, clock *clock.Clock) record.Parser {
	return newParserAt(jsonstream.Scanner{Key: "jobs", PartsKey: "steps"}, clock)
}

func newParserAt(scanner jsonstream.Scanner, clock *clock.Clock) *parser {
	return &parser{
		clock:      clock,
		scanner:    scanner,
		accounting: slurm.NewRecord(schemas.KindSacct, clock, ""),
		queue:      slurm.NewRecord(schemas.KindSnapshot, clock, ""),
	}
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	p.out = out
	for {
		object, start, ok := p.scanner.Next(block, out)
		if !ok {
			return nil
		}
		job := gjson.Parse(object)
		emit := func() { out.Emit(block, start, false) }
		above, partCount := p.scanner.Part()
		if partCount == 0 {
			p.earlierStepsCPUSeconds = schemas.Float{}
		}
		var err error
		switch {
		case above != "":
			err = p.readStepOfLargeJob(above, partCount == 1, job, emit)
		case strings.Contains(object, `"job_state"`) && job.Get("job_state").Exists():
			err = p.readQueueJob(job, emit)
		default:
			err = p.readAccountingJob(job, emit)
		}
		if err != nil {
			return err
		}
	}
}

// Split hands over after any job, since Slurm's JSON has only Unix times.
func (p *parser) Split(text string) (int, record.Parser) {
	cuts := p.scanner.Cuts(text)
	if len(cuts) == 0 {
		return 0, nil
	}
	last := cuts[len(cuts)-1]
	return last.At, newParserAt(last.Next, p.clock.Fork())
}

func (p *parser) begin(record *slurm.Record) {
	p.record = record
	record.Begin(p.out)
}
