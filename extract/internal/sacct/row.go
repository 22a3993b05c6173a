package sacct

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// fill builds the event of the row that has just been cut.
func (p *parser) fill(l *layout, block *record.Block, out *record.Output) (seen bool, err error) {
	if l == p.layout && l.endsInProse() {
		end := len(strings.TrimRight(block.Text[:block.At], " \t\n"))
		if !p.extendLastValue(block, end) {
			return false, nil
		}
	}
	return true, p.build(l, block, out)
}

func (p *parser) build(l *layout, block *record.Block, out *record.Output) (err error) {
	p.record.UTC = l.utc
	p.record.Begin(out)
	if l.isTimeless {
		p.lendTimes(l, block)
	}
	switch {
	case l.spans == nil && len(p.row.unsettled) == 0 && !block.Unterminated():
		setValues(p.record, l.columns, p.row.values)
	case l.spans == nil:
		p.setSureValues(l, block.Unterminated())
	default:
		for i, value := range p.row.values {
			if column := l.columns[i]; value != "" && column.name != "" {
				field, value := uncut(column, l.spans[i], value)
				p.record.Set(field, column.name, value)
			}
		}
	}
	p.event, err = p.record.Finish(schemas.Time{})
	return err
}

// setValues is kept out of line, so that its loop has the registers to itself.
//
//go:noinline
func setValues(target *slurm.Record, columns []column, values []string) {
	columns = columns[:len(values)]
	for i, value := range values {
		c := &columns[i]
		if value == "" || target.SetQuickly(c.field, c.name, value) {
			continue
		}
		if c.name != "" {
			target.Set(c.field, c.name, value)
		}
	}
}

// setSureValues keeps a value only in attrs if the row leaves its borders in doubt,
// or if the file may end within it and its start would name another cluster or job.
func (p *parser) setSureValues(l *layout, isUnterminated bool) {
	values := p.row.values
	for i, column := range l.columns {
		isCut := isUnterminated && i == len(values)-1 &&
			(column.field == slurm.Cluster && values[i] != p.job.cluster ||
				column.field == slurm.RawJobID && i != l.idAt && values[i] != values[l.idAt])
		if isCut || slices.Contains(p.row.unsettled, i) {
			column.field = slurm.Other
		}
		if column.name != "" && values[i] != "" {
			p.record.Set(column.field, column.name, values[i])
		}
	}
}

// mayBeCutShort reports whether the last value of a row that ends its file tells
// which record this is, and may have more to come.
func (p *parser) mayBeCutShort(l *layout) bool {
	last := len(l.columns) - 1
	column, value := l.columns[last], p.row.values[last]
	switch {
	case last == l.idAt:
		return !strings.HasSuffix(value, ".batch") && !strings.HasSuffix(value, ".extern")
	case l.spans != nil || column.shape != shapeTime && column.shape != shapeState:
		return false
	case value == "":
		return l.delimiter == "|" // sacct leaves none of these empty, but a spreadsheet may.
	case slurm.IsAbsent(value):
		return false
	}
	for i, other := range p.row.values[:last] {
		// A time without its seconds is one only if the others lack them too.
		if column.shape == shapeTime && l.columns[i].shape == shapeTime && strings.Count(other, ":") > strings.Count(value, ":") {
			return true
		}
	}
	return !column.shape.isProvenBy(value)
}

func (p *parser) emit(l *layout, block *record.Block, start record.Position, out *record.Output) error {
	if id := p.idBeforeRewriting(l); id != "" {
		p.row.values[l.idAt] = id
		if err := p.build(l, block, out); err != nil {
			return err
		}
	}
	isProvisional, reason := block.Unterminated(), ""
	switch {
	case p.event.JobID == "" && l.spans != nil:
		reason = "the job id is cut short: widen it, as in --format=JobID%30, or dump with -P"
	case isProvisional && p.mayBeCutShort(l):
		reason = "the file ends within the row's " + l.columns[len(l.columns)-1].name + ": if the row is whole, add a newline"
	case l.isTimeless:
		var isFromBelow bool
		isFromBelow, reason = p.date(l, block)
		isProvisional = isProvisional || isFromBelow
	}
	if reason != "" {
		out.Reject(block, start, reason)
		return nil
	}
	if p.event.StepID == "" {
		p.job.remember(p.event)
	}
	out.Emit(block, start, isProvisional)
	return nil
}
