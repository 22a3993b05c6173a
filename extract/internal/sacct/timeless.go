package sacct

import (
	"strconv"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// checkHeader fails the file for a table without ids or times, unless that would
// cost the good records beside it.
func (p *parser) checkHeader() error {
	if p.layout.isSideTable() {
		return nil
	}
	lack := p.layout.check()
	if lack == nil || p.options.Neighbours == nil || p.layout.checkDelimiter() != nil {
		return lack
	}
	isAllowed, err := p.options.Neighbours.AllowTimeless()
	if isAllowed || err != nil {
		return err
	}
	return lack
}

// parseUnnamed reads a line under a header that has no job id.
func (p *parser) parseUnnamed(
	block *record.Block, start record.Position, next line, out *record.Output,
) (seen bool, err error) {
	l := p.layout
	raw := strings.TrimSuffix(block.Text[start.At:block.At], "\n")
	if isHeader, seen, err := p.parseHeaderLine(block, raw, next); isHeader {
		return seen, err
	}
	switch {
	case l.isSideTable() && (isRule(next.text) || p.spare.proves(l, next)):
	case l.isSideTable():
		// It has ended, and sacct --noheader may add rows to the table before it.
		p.layout, block.Position = p.interrupted, start
	case l.spans == nil && strings.Count(next.text, l.delimiter)+1 >= len(l.columns),
		l.spans != nil && mayHoldTime(next.text):
		out.Reject(block, start, l.check().Error())
	}
	return true, nil
}

// dating returns the record that dates the job of the row that has just been cut.
func (p *parser) dating(l *layout, block *record.Block) (record.Dating, bool) {
	if p.options.Neighbours == nil {
		return record.Dating{}, false
	}
	// Fixed width may have cut a step's name short.
	job, _, _ := strings.Cut(p.row.values[l.idAt], ".")
	return p.options.Neighbours.Dating(job, block.Offset+int64(block.At))
}

// lendTimes gives a job's row the times that the same file states for its attempt.
// A row without a state takes that too, or it would read as an end of unknown kind.
func (p *parser) lendTimes(l *layout, block *record.Block) {
	dating, ok := p.dating(l, block)
	if !ok || strings.Contains(p.row.values[l.idAt], ".") {
		return
	}
	lend := func(field slurm.Field, name string, moment schemas.Time) {
		if moment.Valid() {
			p.record.Set(field, name, strconv.FormatInt(moment.Unix(), 10))
		}
	}
	lend(slurm.Submit, "Submit", dating.Submit)
	lend(slurm.Start, "Start", dating.Start)
	lend(slurm.End, "End", dating.End)
	if !l.hasAny(slurm.State) && (dating.Start.Valid() || dating.End.Valid()) {
		p.record.Set(slurm.State, "State", dating.State)
	}
}

// date sets the time of a timeless row's event, or returns why it has none.
// isFromBelow says that the record which dates it comes later in the log. A run that met the log
// before that was written has rejected the row, so it must count as provisional, and so as new.
func (p *parser) date(l *layout, block *record.Block) (isFromBelow bool, reason string) {
	const slackSeconds = 60
	dating, ok := p.dating(l, block)
	if !ok {
		return false, "the table has no time column, and no other record in the file dates this job: " + addTimes
	}
	event := p.event
	span := dating.End.SecondsSince(dating.Start)
	if span.Valid() && event.ElapsedSeconds.Value() > span.Value()+slackSeconds {
		return false, "the table has no time column, and this row ran longer than the attempt that the file dates: " + addTimes
	}
	event.EventTime = event.EventTime.Max(dating.Time)
	return dating.EndOffset > block.Offset+int64(block.At), ""
}
