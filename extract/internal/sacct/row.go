package sacct

import (
	"bufio"
	"encoding/csv"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// row cuts the text of a row into one value for each column.
type row struct {
	// fields is the text between delimiters.
	fields []string
	values []string
	fitter fitter

	source   strings.Reader
	buffered *bufio.Reader
	csv      *csv.Reader
}

// cut takes a row of one line at its word if it has as many fields as columns.
// That is quick, and lets it have values that cannot be read.
func (r *row) cut(l *layout, line string, indent int) fit {
	if l.spans != nil {
		if r.cutFixed(l, line, indent) {
			return fits
		}
		return fitsNot
	}
	unquoted := r.split(l, line)
	if len(r.fields) != len(l.columns) {
		return r.deal(l, line, unquoted)
	}
	r.values = r.values[:0]
	for _, field := range r.fields {
		r.values = append(r.values, record.Trim(field))
	}
	if slurm.CountDigits(r.values[l.idAt]) == 0 {
		return fitsNot
	}
	return fits
}

// cutStrictly takes a row only if every value has its column's shape.
func (r *row) cutStrictly(l *layout, text string) fit {
	if l.spans != nil {
		return r.cut(l, text, 0)
	}
	return r.deal(l, text, r.split(l, text))
}

func (r *row) deal(l *layout, text string, unquoted bool) fit {
	if unquoted && len(r.fields) > len(l.columns) {
		return fitsNot
	}
	r.values = r.values[:0]
	at := 0
	return r.fitter.deal(l, r.fields, func(from, to int) {
		value := r.fields[from]
		length := (to - from - 1) * len(l.delimiter)
		for _, field := range r.fields[from:to] {
			length += len(field)
		}
		if to > from+1 {
			value = text[at : at+length]
		}
		r.values, at = append(r.values, record.Trim(value)), at+length+len(l.delimiter)
	})
}

// split fills fields, and reports whether it took CSV quotes off them.
func (r *row) split(l *layout, text string) (unquoted bool) {
	r.fields = splitInto(r.fields[:0], text, l.delimiter)
	// sacct's own rows may have quotes, as part of their values.
	if len(l.delimiter) == 1 && (l.quoted || l.delimiter != "|" || len(r.fields) != len(l.columns)) && r.hasQuotedField(text) {
		if fields := r.readCSV(text, l.delimiter[0]); fields != nil {
			r.fields, unquoted = append(r.fields[:0], fields...), true
		}
	}
	return unquoted
}

func (r *row) hasQuotedField(text string) bool {
	if !strings.Contains(text, `"`) {
		return false
	}
	for _, field := range r.fields {
		if strings.HasPrefix(field, `"`) {
			return true
		}
	}
	return false
}

func splitInto(fields []string, text, delimiter string) []string {
	if len(delimiter) > 1 {
		for field := range strings.SplitSeq(text, delimiter) {
			fields = append(fields, field)
		}
		return fields
	}
	// Fields are too short for IndexByte to pay.
	from, separator := 0, delimiter[0]
	for i := range len(text) {
		if text[i] == separator {
			fields, from = append(fields, text[from:i]), i+1
		}
	}
	return append(fields, text[from:])
}

// readCSV returns the fields of text, or nil if it is not one row of CSV.
func (r *row) readCSV(text string, comma byte) []string {
	if r.csv == nil {
		r.buffered = bufio.NewReader(nil)
		r.csv = csv.NewReader(r.buffered)
		r.csv.FieldsPerRecord, r.csv.ReuseRecord = -1, true
	}
	r.source.Reset(text)
	r.buffered.Reset(&r.source)
	r.csv.Comma = rune(comma)
	fields, err := r.csv.Read()
	if err != nil || r.source.Len()+r.buffered.Buffered() > 0 {
		return nil
	}
	return fields
}

// isShifted reports whether values stand in the wrong columns, as when a row
// lost a field and its name gained one: several do not have their column's
// shape, and one of those is plainly a neighbour's.
func (r *row) isShifted(l *layout) bool {
	const reach = 2
	misfits, misplaced := 0, false
	for i, column := range l.columns {
		value := r.values[i]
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
func (r *row) resemblesRow(l *layout, line string) bool {
	if strings.HasPrefix(line, "#") || !strings.ContainsAny(line, "0123456789") {
		return false
	}
	if l.spans != nil {
		first, rest, _ := strings.Cut(line, " ")
		return shapeID.holds(first) && (strings.HasPrefix(rest, " ") || strings.Contains(rest, ":")) ||
			l.idAt > 0 && isPlainlySacct(line)
	}
	r.split(l, line)
	filled := 0
	for _, field := range r.fields {
		if record.Trim(field) != "" {
			filled++
		}
	}
	hasID := l.idAt < len(r.fields) && shapeID.holds(record.Trim(r.fields[l.idAt]))
	return hasID && len(r.fields) > 1 && l.delimiter != " " || filled > 2 && 2*len(r.fields) >= len(l.columns)
}
