// Package slurmjson reads what sacct, scontrol and squeue print with --json, from
// v0.0.37 on, one job at a time.
package slurmjson

import (
	"regexp"
	"strings"
	"sync"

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
func detect(line, rest string, options record.Options) bool {
	const lookAheadBytes = 32 << 10
	if !opens(line, nil) {
		return false
	}
	_, jobs, _ := strings.Cut(rest, `"jobs"`)
	jobs = jobs[:min(len(jobs), lookAheadBytes)]
	has := func(text string) bool { return strings.Contains(jobs, text) }
	if strings.HasPrefix(strings.TrimLeft(jobs, ": [\t\n"), "]") {
		return pluginName.MatchString(options.Head) || pluginName.MatchString(rest[:min(len(rest), lookAheadBytes)])
	}
	// A wide job lists all its cores above its state, which may then be out of sight. The keys
	// of the last two lines come before that list.
	return has(`"job_id"`) && (has(`"job_state"`) || has(`"submission"`)) ||
		has(`"array_job_id"`) && (has(`"allocating_node"`) || has(`"accrue_time"`) || has(`"job_resources"`)) ||
		has(`"allocation_nodes"`) && has(`"association"`)
}

// pluginName is in "meta", which is above the jobs up to 23.02 and below them since.
// Slurm writes each slash as \/, and a program that saves the file again does not.
var pluginName = regexp.MustCompile(`"(?:openapi|data_parser)\\?/(?:db)?v\d`)

type parser struct {
	clock *clock.Clock
	// outline costs a pass over the log at its first call, which only polls need.
	outline           func() (*jsonstream.Outline, error)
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

func newParser(options record.Options, clock *clock.Clock) record.Parser {
	outline := sync.OnceValues(func() (*jsonstream.Outline, error) {
		found := &jsonstream.Outline{Key: "jobs", TrailerKey: "last_update"}
		if options.Preview == nil {
			return found, nil
		}
		return found, options.Preview(found)
	})
	return newParserAt(jsonstream.Scanner{Key: "jobs", PartsKey: "steps"}, clock, outline)
}

func newParserAt(scanner jsonstream.Scanner, clock *clock.Clock, outline func() (*jsonstream.Outline, error)) *parser {
	return &parser{
		clock:      clock,
		outline:    outline,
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
		case mayHoldQueueJob(object) && job.Get("job_state").Exists():
			err = p.readQueueJob(job, block, start)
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
	if mayHoldQueueJob(text) {
		_, _ = p.outline() // A piece may not start that pass. It gets the error when it asks again.
	}
	last := cuts[len(cuts)-1]
	return last.At, newParserAt(last.Next, p.clock.Fork(), p.outline)
}

// mayHoldQueueJob looks for the key "job_state". Without the opening quote, the search
// does not stop at every string.
func mayHoldQueueJob(text string) bool { return strings.Contains(text, `job_state"`) }

func (p *parser) begin(record *slurm.Record) {
	p.record = record
	record.Begin(p.out)
}
