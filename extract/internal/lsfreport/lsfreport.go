// Package lsfreport reads the report that LSF adds to a job's output, or mails to its
// owner. It has a head of sentences, the job's script, how the job ended, and what it used.
package lsfreport

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/lsf"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Format is the report, wherever it stands in a file.
var Format = record.Format{
	Name:         "lsf-report",
	Version:      1,
	Detect:       func(line, _ string, _ record.Options) bool { return startsReport(line) },
	OpeningBytes: "S",
	Opens:        func(line string, _ *record.Options) bool { return startsReport(line) },
	NewParser:    func(_ record.Options, logClock *clock.Clock) record.Parser { return &parser{clock: logClock} },
}

const subjectStart = "Subject: Job "

// startsReport accepts "Subject: Job 7: <fit> in cluster <shore> Done", but not the subject
// of the mail that says a job has started.
func startsReport(line string) bool {
	return strings.HasPrefix(line, subjectStart) && strings.Contains(line, ": <") &&
		(strings.HasSuffix(line, "> Done") || strings.HasSuffix(line, "> Exited"))
}

type parser struct{ clock *clock.Clock }

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	for start, line := range block.Lines() {
		line = record.Trim(line)
		if strings.HasPrefix(line, executedStart) {
			out.Reject(block, start, "the line is part of a report that has lost its subject, which has the job's id")
		}
		if !startsReport(line) {
			continue
		}
		r := report{subject: line}
		isEnded := r.read(block)
		if !isEnded && !block.Closed {
			block.Position = start
			return nil
		}
		event := out.Begin(&lsf.Scheduler, schemas.KindLSFReport)
		if reason := r.fill(event, p.clock, out); reason != "" {
			out.Reject(block, start, reason)
			continue
		}
		accounting.DropStartAfterEnd(event, out)
		out.Emit(block, start, !isEnded && block.Last)
	}
	return nil
}

// Split hands over at the subject of a report.
func (p *parser) Split(text string) (int, record.Parser) {
	for at, line := range record.LinesFromEnd(text) {
		if startsReport(record.Trim(line)) {
			return at, &parser{clock: p.clock.Fork()}
		}
	}
	return 0, nil
}
