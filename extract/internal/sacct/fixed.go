package sacct

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// span is the bytes of a column in a row of fixed width.
type span struct{ from, to int }

func isRule(line string) bool { return strings.HasPrefix(line, "-") && strings.Trim(line, "- ") == "" }

// parseFixedHeader takes the columns' widths from the row of dashes under line.
func parseFixedHeader(line, rest string) *layout {
	blanks := rest[:len(rest)-len(strings.TrimLeft(rest, " \t\n"))]
	rule, _, _ := strings.Cut(rest[len(blanks):], "\n")
	rule = record.Trim(rule)
	if !isRule(rule) {
		return nil
	}
	names, dashes := strings.Fields(line), strings.Fields(rule)
	if len(names) != len(dashes) || len(names) < 2 || len(names) > maxColumns {
		return nil
	}
	columns := make([]column, len(names))
	spans := make([]span, len(names))
	from := 0
	for i, name := range names {
		var known bool
		columns[i], known = findColumn(name)
		if !known && len(name) >= len(dashes[i]) {
			columns[i], known = completeColumn(name)
		}
		if !known {
			columns[i] = column{name: name}
		}
		from += strings.IndexByte(rule[from:], '-')
		spans[i] = span{from, from + len(dashes[i])}
		from = spans[i].to
	}
	l := newLayout(columns, "")
	l.spans, l.indent = spans, len(blanks)-strings.LastIndexByte(blanks, '\n')-1
	if 2*l.unknownCount() >= len(columns) {
		return nil
	}
	return l
}

// cutFixed cuts line, which has no blanks around it, at the columns. Its first
// value may stand at either edge of its column, or follow empty ones.
func (c *cutter) cutFixed(l *layout, line string, indent int) bool {
	firstWord, _, _ := strings.Cut(line, " ")
	if c.cutShifted(l, line, indent-l.indent) || c.cutShifted(l, line, 0) {
		return true
	}
	// Any short note, such as "3 failed", would fit with its first word set to the right.
	looksLikeRow := l.isTimeless || mayHoldTime(line) || strings.Contains(line, "  ")
	return looksLikeRow && c.cutShifted(l, line, l.spans[0].to-len(firstWord))
}

// cutShifted cuts a line that starts at byte shift of its row.
func (c *cutter) cutShifted(l *layout, line string, shift int) bool {
	if shift < 0 {
		return false
	}
	within := func(at int) int { return min(max(at-shift, 0), len(line)) }
	c.values = c.values[:0]
	for i, span := range l.spans {
		cell := line[within(span.from):within(span.to)]
		if gap := span.to - shift; gap >= 0 && gap < len(line) && line[gap] != ' ' {
			word, _, _ := strings.Cut(line[within(span.from):], " ")
			if span.from < shift || len(word) <= len(cell) || !mayOverflow(l.columns[i].shape, word) {
				return false
			}
			cell, shift = word, shift-(len(word)-len(cell))
		}
		if strings.HasPrefix(cell, " ") && within(span.to) < span.to-shift {
			return false // The line stops within a value that is set to the right.
		}
		c.values = append(c.values, record.Trim(cell))
	}
	return shift+len(line) <= l.spans[len(l.spans)-1].to && (l.idAt < 0 || mayBeID(c.values[l.idAt]))
}

// mayBeID takes an id that is cut short, but not the start of a note such as "3 failed".
func mayBeID(cell string) bool { return slurm.CountDigits(cell) > 0 && !strings.Contains(cell, " ") }

// mayOverflow reports whether sacct prints a value in full though it is wider than its
// column, which moves the rest of the row to the right. It does so with numbers, and
// with a duration such as 12-03:04:05.
func mayOverflow(s shape, value string) bool {
	return s == shapeDuration && s.isProvenBy(value) || s == shapeQuantity && slurm.IsNumber(value)
}

// hasFixedID reports whether next has a job id in its place, unlike a footer
// such as "12 jobs".
func (l *layout) hasFixedID(next line) bool {
	text := next.text
	if l.idAt > 0 {
		text = record.Trim(text[min(max(l.spans[l.idAt].from+l.indent-next.indent, 0), len(text)):])
	}
	id, rest, _ := strings.Cut(text, " ")
	return shapeID.holds(strings.TrimSuffix(id, "+")) &&
		(l.idAt > 0 || next.indent > l.indent || strings.HasPrefix(rest, " ") || len(id) >= l.spans[0].to)
}

// uncut returns the field and value for a cell that sacct may have cut short
// with a plus sign. What cannot be completed is kept only in attrs.
func uncut(column column, span span, cell string) (slurm.Field, string) {
	prefix, isCut := strings.CutSuffix(cell, "+")
	if !isCut || len(cell) < span.to-span.from {
		return column.field, cell
	}
	switch column.field {
	case slurm.State:
		if state := slurm.CompleteState(prefix); state != "" {
			return slurm.State, state
		}
	case slurm.JobID, slurm.RawJobID:
		return column.field, completeStep(prefix, cell)
	case slurm.NodeList:
		const none = "None assigned"
		if len(prefix) >= len("None") && prefix == none[:min(len(prefix), len(none))] {
			return slurm.NodeList, none
		}
	}
	return slurm.Other, cell
}

func completeStep(prefix, cell string) string {
	if job, step, _ := strings.Cut(prefix, "."); step != "" {
		for _, name := range [...]string{"batch", "extern", "interactive"} {
			if strings.HasPrefix(name, step) {
				return job + "." + name
			}
		}
	}
	return cell
}
