package sacct

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

const (
	maxColumns        = 1000
	maxDelimiterBytes = 64
	// passOver stands among the user's names for a column that is not read.
	passOver = "-"

	addTimes = "add Submit, Start and End to sacct's --format, as in: " +
		"sacct -P -D -S 2025-01-01 --format=JobID,User,Account,Partition,State,Submit,Start,End,Elapsed,AllocTRES,TotalCPU,MaxRSS"
)

// layout says how the rows of one dump are written. It never changes.
type layout struct {
	columns   []column
	delimiter string
	// header is the line that gave the layout, or "".
	header string
	// spans replace the delimiter in a dump of fixed width.
	spans []span
	// indent is the blanks before each row of such a dump.
	indent int
	// quoted says that the header has quotes, so the dump was saved as CSV.
	quoted bool
	utc    bool
	// idAt is the index of the column that names the job.
	idAt int
	// isTimeless says that no column has a time, so that other records must date the rows.
	isTimeless bool
}

func newLayout(columns []column, delimiter string) *layout {
	// A layout outlasts the text that it was found in.
	l := &layout{columns: columns, delimiter: strings.Clone(delimiter)}
	for i, column := range columns {
		columns[i].name = strings.Clone(record.Lasting(column.name))
	}
	l.idAt, l.isTimeless = l.indexOf(slurm.JobID), !l.hasTime()
	if l.idAt < 0 {
		l.idAt = l.indexOf(slurm.RawJobID)
	}
	return l
}

func (l *layout) indexOf(field slurm.Field) int {
	return slices.IndexFunc(l.columns, func(c column) bool { return c.field == field })
}

func (l *layout) hasAny(fields ...slurm.Field) bool {
	return slices.ContainsFunc(l.columns, func(c column) bool { return slices.Contains(fields, c.field) })
}

func (l *layout) hasTime() bool { return l.hasAny(slurm.Submit, slurm.Start, slurm.End) }

// check says what a layout lacks for its rows to be events.
func (l *layout) check() error {
	switch {
	case l.idAt < 0:
		return errors.New("there is no JobID column: add it to sacct's --format")
	case !l.hasTime():
		return errors.New("there is no time column: " + addTimes)
	}
	return l.checkDelimiter()
}

func (l *layout) checkDelimiter() error {
	if l.delimiter == ":" || l.delimiter == "-" || l.delimiter == "." {
		return fmt.Errorf("the delimiter %q is also inside times and ids, so the columns cannot be told apart: "+
			"dump again with -P and no --delimiter", l.delimiter)
	}
	return nil
}

// CheckColumns reports whether names, as in sacct's --format, can describe a
// dump that has no header.
func CheckColumns(names []string) error {
	columns, err := namedColumns(names)
	if err != nil {
		return err
	}
	return newLayout(columns, "").check()
}

func namedColumns(names []string) ([]column, error) {
	if len(names) > maxColumns {
		return nil, fmt.Errorf("there are more than %d columns", maxColumns)
	}
	columns := make([]column, len(names))
	for i, name := range names {
		name, _, _ = strings.Cut(record.Trim(name), "%")
		if name == passOver {
			columns[i] = column{shape: shapeName} // It may hold anything.
			continue
		}
		var ok bool
		columns[i], ok = completeColumn(name)
		if !ok {
			return nil, fmt.Errorf("%q is not one of sacct's columns: see sacct --helpformat, or give - to pass over a column", name)
		}
	}
	return columns, nil
}

// renamed returns the layout of a header with the user's names for its columns, if
// some of its own are not sacct's and none of the rest speaks against them.
func (l *layout) renamed(names []string) *layout {
	if len(names) != len(l.columns) || l.unknownCount() == 0 {
		return l
	}
	columns, err := namedColumns(names)
	if err != nil {
		return l
	}
	for i, own := range l.columns {
		if _, known := findColumn(own.name); known && columns[i].name != "" && columns[i].field != own.field {
			return l
		}
	}
	named := newLayout(columns, l.delimiter)
	named.header = l.header
	named.spans = l.spans
	named.indent = l.indent
	named.quoted = l.quoted
	return named
}

func (l *layout) count(matches func(column) bool) (count int) {
	for _, column := range l.columns {
		if matches(column) {
			count++
		}
	}
	return count
}

func (l *layout) unknownCount() int {
	return l.count(func(c column) bool {
		if c.shape != shapeWord || c.field != slurm.Other {
			return false
		}
		_, known := findColumn(c.name)
		return !known
	})
}

// endsInProse reports whether lines after a whole row may go on with its last value.
func (l *layout) endsInProse() bool {
	return l.spans == nil && l.columns[len(l.columns)-1].shape == shapeProse
}
