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
	maxDelimiterBytes = 16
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
}

func newLayout(columns []column, delimiter string) *layout {
	l := &layout{columns: columns, delimiter: delimiter}
	for i, column := range columns {
		columns[i].name = record.Lasting(column.name)
	}
	l.idAt = l.indexOf(slurm.JobID)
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
		return errors.New("there is no time column: add Submit, Start and End to sacct's --format")
	case l.delimiter == ":" || l.delimiter == "-" || l.delimiter == ".":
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
		var ok bool
		columns[i], ok = completeColumn(name)
		if !ok {
			return nil, fmt.Errorf("%q is not one of sacct's columns: see sacct --helpformat", name)
		}
	}
	return columns, nil
}

// parseHeader returns the layout that line is the header of, or nil. rest is the
// text after that line.
func parseHeader(line, rest string) *layout {
	after, ok := afterKnownName(line)
	if !ok {
		return nil
	}
	best := parseFixedHeader(line, rest)
	if best == nil {
		best = parseDelimitedHeader(line, after)
	}
	if best == nil || !best.isSacct() {
		return nil
	}
	best.header = line
	return best
}

// isSacct asks more of a header that lacks the id or the times, since it fails
// its file, and other tables have a JobID or a Start too.
func (l *layout) isSacct() bool {
	namesJob := l.idAt >= 0
	if namesJob == l.hasTime() {
		return namesJob
	}
	return len(l.columns) >= 3 && l.unknownCount() == 0 &&
		l.hasAny(slurm.JobName, slurm.Partition, slurm.Elapsed, slurm.State, slurm.ExitCode)
}

// afterKnownName returns what follows the first of line's three leading words
// that names a column. It turns nearly every other line down in a few bytes.
func afterKnownName(line string) (after string, ok bool) {
	const wordsTried = 3
	at := 0
	for range wordsTried {
		for ; at < len(line) && !isLetter(line[at]); at++ {
			if line[at]-'0' <= 9 {
				return "", false
			}
		}
		from := at
		for at < len(line) && isLetter(line[at]) {
			at++
		}
		if _, known := findColumn(line[from:at]); known {
			return line[at:], !strings.Contains(line, "=") && len(line) < maxColumns*32
		}
	}
	return "", false
}

func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }

// parseDelimitedHeader tries each start of after, the text behind a known name,
// as the delimiter, and keeps the one that yields most known names.
func parseDelimitedHeader(line, after string) (best *layout) {
	line = strings.TrimLeft(line, "# ")
	quoted := strings.Count(line[:len(line)-len(after)], `"`)%2 == 1
	if quoted {
		after = strings.TrimPrefix(after, `"`)
	}
	if unpadded := strings.TrimLeft(after, " "); unpadded != "" && !isLetter(unpadded[0]) {
		after = unpadded
	}
	bestScore := 1
	for length := 1; length <= min(len(after), maxDelimiterBytes); length++ {
		candidate := splitHeader(line, after[:length])
		if candidate == nil {
			continue
		}
		candidate.quoted = quoted
		unknown := candidate.unknownCount()
		known := len(candidate.columns) - unknown - candidate.count(func(c column) bool { return c.shape == shapeEmpty })
		// Blanks also part the words of prose, and the columns of squeue.
		if known-unknown > bestScore && (unknown == 0 || after[0] != ' ') {
			best, bestScore = candidate, known-unknown
			if unknown == 0 {
				break
			}
		}
	}
	return best
}

func splitHeader(line, delimiter string) *layout {
	count := strings.Count(line, delimiter) + 1
	if count > maxColumns || record.Trim(delimiter) == "" && delimiter[0] == ' ' && strings.Contains(line, delimiter+" ") {
		return nil
	}
	columns := make([]column, 0, count)
	for name := range strings.SplitSeq(line, delimiter) {
		name = record.Trim(name)
		if len(name) > 1 && name[0] == '"' && name[len(name)-1] == '"' {
			name = name[1 : len(name)-1]
		}
		found, known := findColumn(name)
		switch {
		case name == "":
			found = column{shape: shapeEmpty}
		case !known:
			found = column{name: name}
		}
		columns = append(columns, found)
	}
	return newLayout(columns, delimiter)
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
