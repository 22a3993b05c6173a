package sacct

import (
	"bufio"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// cutter cuts the text of a row into one value for each column.
type cutter struct {
	// fields is the text between delimiters.
	fields []string
	values []string
	// unsettled are the columns whose values may have parts of their neighbours'.
	unsettled []int
	fitter    fitter

	source   strings.Reader
	buffered *bufio.Reader
	csv      *csv.Reader
}

// cut takes a row of one line at its word if it has as many fields as columns.
// That is quick, and lets it have values that cannot be read.
func (c *cutter) cut(l *layout, line string, indent int) fit {
	c.unsettled = nil
	if l.spans != nil {
		if c.cutFixed(l, line, indent) {
			return fits
		}
		return fitsNot
	}
	unquoted := c.split(l, line)
	if len(c.fields) != len(l.columns) {
		return c.deal(l, line, unquoted)
	}
	c.values, c.fields = c.fields, c.values
	if strings.ContainsRune(line, ' ') || strings.ContainsRune(line, '\t') {
		for i, value := range c.values {
			c.values[i] = record.Trim(value)
		}
	}
	if slurm.CountDigits(c.values[l.idAt]) == 0 {
		return fitsNot
	}
	return fits
}

// cutStrictly takes a row only if every value has its column's shape.
func (c *cutter) cutStrictly(l *layout, text string) fit {
	if l.spans != nil {
		return c.cut(l, text, 0)
	}
	return c.deal(l, text, c.split(l, text))
}

func (c *cutter) deal(l *layout, text string, unquoted bool) fit {
	if unquoted && len(c.fields) > len(l.columns) {
		return fitsNot
	}
	c.values = c.values[:0]
	at := 0
	result := c.fitter.deal(l, c.fields, func(from, to int) {
		value := c.fields[from]
		length := (to - from - 1) * len(l.delimiter)
		for _, field := range c.fields[from:to] {
			length += len(field)
		}
		if to > from+1 {
			value = text[at : at+length]
		}
		c.values, at = append(c.values, record.Trim(value)), at+length+len(l.delimiter)
	})
	c.unsettled = c.fitter.unsettled
	return result
}

// split fills fields, and reports whether it took CSV quotes off them.
func (c *cutter) split(l *layout, text string) (unquoted bool) {
	c.fields = splitInto(c.fields[:0], text, l.delimiter)
	// sacct's own rows may have quotes, as part of their values.
	mayBeCSV := l.quoted || l.delimiter != "|" || len(c.fields) != len(l.columns)
	if len(l.delimiter) == 1 && mayBeCSV && c.hasQuotedField(text) {
		if fields := c.readCSV(text, l.delimiter[0]); fields != nil {
			c.fields, unquoted = append(c.fields[:0], fields...), true
		}
	}
	return unquoted
}

func (c *cutter) hasQuotedField(text string) bool {
	if !strings.Contains(text, `"`) {
		return false
	}
	for _, field := range c.fields {
		if strings.HasPrefix(field, `"`) {
			return true
		}
	}
	return false
}

func splitInto(fields []string, text, delimiter string) []string {
	if len(delimiter) == 1 {
		return record.AppendFields(fields, text, delimiter[0])
	}
	return slices.AppendSeq(fields, strings.SplitSeq(text, delimiter))
}

// readCSV returns the fields of text, or nil if it is not one row of CSV.
func (c *cutter) readCSV(text string, comma byte) []string {
	if c.csv == nil {
		c.buffered = bufio.NewReader(nil)
		c.csv = csv.NewReader(c.buffered)
		c.csv.FieldsPerRecord, c.csv.ReuseRecord = -1, true
	}
	c.source.Reset(text)
	c.buffered.Reset(&c.source)
	c.csv.Comma = rune(comma)
	fields, err := c.csv.Read()
	if err != nil || c.source.Len()+c.buffered.Buffered() > 0 {
		return nil
	}
	return fields
}

// isShifted reports whether values stand in the wrong columns, as when a row
// lost a field and its name gained one: several do not have their column's
// shape, and one of those is plainly a neighbour's.
func (c *cutter) isShifted(l *layout) bool {
	const reach = 2
	misfits, misplaced := 0, false
	for i, column := range l.columns {
		value := c.values[i]
		if column.shape.holds(value) || l.spans != nil {
			continue
		}
		misfits++
		for _, near := range l.columns[max(i-reach, 0):min(i+reach+1, len(l.columns))] {
			misplaced = misplaced || near.shape != shapeID && near.shape.isProvenBy(value)
		}
	}
	return misfits > 1 && misplaced
}

// resemblesRow tells a row that does not fit from a title, comment or footer.
func (c *cutter) resemblesRow(l *layout, next line) bool {
	if strings.HasPrefix(next.text, "#") || !strings.ContainsAny(next.text, "0123456789") {
		return false
	}
	if l.spans != nil {
		return l.hasFixedID(next) || hasSacctFields(strings.FieldsSeq(next.text), false)
	}
	c.split(l, next.text)
	filled := 0
	for _, field := range c.fields {
		if record.Trim(field) != "" {
			filled++
		}
	}
	idInPlace := l.idAt < len(c.fields) && shapeID.holds(record.Trim(c.fields[l.idAt]))
	return idInPlace && len(c.fields) > 1 && l.delimiter != " " || filled > 2 && 2*len(c.fields) >= len(l.columns)
}
