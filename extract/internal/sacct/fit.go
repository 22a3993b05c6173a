package sacct

import (
	"slices"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// maxSurplusFields is the most delimiters that a row's values can hold.
const maxSurplusFields = 10_000

// fit says whether a row's fields can be dealt out to its columns.
type fit uint8

const (
	fitsNot fit = iota
	fits
	fitsSeveralWays
	// fitsListsSeveralWays is two lists side by side that hold the delimiter,
	// which spoils every row of the dump.
	fitsListsSeveralWays
	// holdsRows is a row of several lines, some of which are rows by themselves.
	holdsRows
)

// fitter deals out the fields of a row that has more of them than columns.
//
// A reading gives each column one field, or several if its shape allows. The
// cell (c, s) of a grid stands for column c starting at field c+s, so that the
// columns before it took s surplus fields. Readings are paths through the grid.
//
// Under JobID|JobName|State, the row 7|a|b|FAILED has one surplus field. JobID cannot hold
// "7|a", nor State "b|FAILED", so the only path goes by (0,0), (1,0) and (2,1): the name is "a|b".
type fitter struct {
	layout *layout
	fields []string
	width  int
	// reached marks the cells on a path from the row's start, and viable those
	// that go on to its end.
	reached, viable []bool
	// pathsAreWords lets any word be a path, as in a dump that has been anonymised.
	pathsAreWords bool
	// pins are the counts that other columns of the row have settled.
	pins []pin
	// unsettled are the columns of free text on which the readings differ.
	unsettled []int
}

// holds reports whether text can be the whole value of a column.
func (f *fitter) holds(column int, text string) bool {
	for _, pin := range f.pins {
		if pin.column == column {
			return slurm.ParseCount(record.Trim(text)) == pin.count
		}
	}
	shape := f.layout.columns[column].shape
	return shape.holds(text) || shape == shapePath && f.pathsAreWords && shapeWord.holds(text)
}

func (f *fitter) field(column, surplus int) string { return f.fields[column+surplus] }

// reach fills reached, for readings with less than width surplus fields.
func (f *fitter) reach(l *layout, fields []string, width int) {
	f.layout = l
	f.fields = fields
	f.width = width
	f.reached = cleared(f.reached, (len(l.columns)+1)*width)
	f.reached[0] = true
	for c, column := range l.columns {
		here, next := f.reached[c*width:], f.reached[(c+1)*width:]
		spans := column.shape.spans(l.delimiter)
		open := false
		alive := false
		for s := 0; s < width && c+s < len(fields); s++ {
			if !open && !here[s] {
				continue
			}
			text := f.field(c, s)
			open = open && column.shape.continuesWith(text)
			next[s] = open || here[s] && f.holds(c, text)
			open = open || spans && here[s] && column.shape.startsWith(text)
			alive = alive || next[s]
		}
		if !alive {
			return
		}
	}
}

// prune fills viable, going back from the row's end.
func (f *fitter) prune() {
	l, width := f.layout, f.width
	f.viable = cleared(f.viable, len(f.reached))
	f.viable[len(f.viable)-1] = true
	for c := len(l.columns) - 1; c >= 0; c-- {
		shape := l.columns[c].shape
		here := f.viable[c*width:]
		next := f.viable[(c+1)*width:]
		spans, open := shape.spans(l.delimiter), false
		for s := width - 1; s >= 0; s-- {
			if !open && !next[s] {
				continue
			}
			text := f.field(c, s)
			here[s] = f.reached[c*width+s] && (next[s] && f.holds(c, text) || open && shape.startsWith(text))
			open = spans && shape.continuesWith(text)
		}
	}
}

func cleared(cells []bool, length int) []bool {
	cells = slices.Grow(cells[:0], length)[:length]
	clear(cells)
	return cells
}

// starts returns the least and most surplus before a column in any reading.
func (f *fitter) starts(column int) (least, most int) {
	cells := f.viable[column*f.width : (column+1)*f.width]
	most = len(cells) - 1
	for !cells[most] {
		most--
	}
	return slices.Index(cells, true), most
}

// deal finds the readings in which every value has its column's shape. If they
// agree on the typed columns other than free text, it calls take with each
// column's range of fields.
func (f *fitter) deal(l *layout, fields []string, take func(from, to int)) fit {
	surplus := len(fields) - len(l.columns)
	f.pathsAreWords = false
	f.pins = f.pins[:0]
	f.unsettled = f.unsettled[:0]
	if surplus < 0 || surplus > maxSurplusFields || l.idAt >= 0 && !hasID(l, fields[:l.idAt+surplus+1]) {
		return fitsNot
	}
	if !f.read(l, fields) {
		f.pathsAreWords = l.hasAny(slurm.WorkDir)
		if !f.pathsAreWords || !f.read(l, fields) {
			return fitsNot
		}
	}
	result := f.compareReadings()
	if result == fitsSeveralWays && f.pinCounts() && f.read(l, fields) {
		result = f.compareReadings()
	}
	if result != fits {
		return result
	}
	for c := range l.columns {
		before, _ := f.starts(c)
		after, _ := f.starts(c + 1)
		take(c+before, c+1+after)
	}
	return fits
}

// read marks the cells of all readings, and reports whether there is one.
func (f *fitter) read(l *layout, fields []string) bool {
	f.reach(l, fields, len(fields)-len(l.columns)+1)
	if !f.reached[len(f.reached)-1] {
		return false
	}
	f.prune()
	return true
}

func (f *fitter) compareReadings() fit {
	f.unsettled = f.unsettled[:0]
	for c, column := range f.layout.columns {
		switch {
		case column.field == slurm.Other || f.agreeOn(c):
		// A row's hours are worth more than these figures.
		case column.shape.isFreeText(), column.field == slurm.Reason, column.field == slurm.Energy:
			f.unsettled = append(f.unsettled, c)
		case f.partsLists():
			return fitsListsSeveralWays
		default:
			return fitsSeveralWays
		}
	}
	return fits
}

// hasID spares the grid to text that has no job id at or after its place.
func hasID(l *layout, fields []string) bool {
	return l.idAt < len(fields) && slices.ContainsFunc(fields[l.idAt:], shapeID.holds)
}

func (f *fitter) agreeOn(column int) bool {
	least, most := f.starts(column)
	leastAfter, mostAfter := f.starts(column + 1)
	if least == most && leastAfter == mostAfter {
		return true
	}
	if f.layout.columns[column].shape.spans(f.layout.delimiter) {
		return false
	}
	for s := least; s <= most; s++ {
		if f.viable[column*f.width+s] && f.field(column, s) != f.field(column, least) {
			return false
		}
	}
	return true
}

// partsLists reports whether the border between two TRES lists is in doubt.
func (f *fitter) partsLists() bool {
	columns := f.layout.columns
	for c := 1; c < len(columns); c++ {
		if least, most := f.starts(c); least != most && columns[c-1].shape == shapeTRES && columns[c].shape == shapeTRES {
			return true
		}
	}
	return false
}

// brokenColumn returns the last column of free text in which the fields can stop
// short of a whole row, or -1.
func (f *fitter) brokenColumn(l *layout, fields []string) int {
	if len(fields) < 2 || len(fields) > maxSurplusFields {
		return -1
	}
	f.pathsAreWords, f.pins = false, f.pins[:0]
	f.reach(l, fields, len(fields))
	for c := min(len(fields), len(l.columns)) - 1; c >= 0; c-- {
		if l.columns[c].shape.isFreeText() && f.reached[(c+1)*f.width+len(fields)-1-c] {
			return c
		}
	}
	return -1
}
