package sacct

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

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
	if best == nil || !best.isSacct() && !best.isUsageTable() && !best.isSideTable() {
		return nil
	}
	best.header = strings.Clone(line)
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

// isUsageTable reports whether the columns are a job's id and what it used. sstat
// prints the same, so such a table does not make a log of its file.
func (l *layout) isUsageTable() bool {
	return l.idAt >= 0 && 3*l.unknownCount() < len(l.columns) &&
		l.hasAny(slurm.MaxRSS, slurm.TotalCPU, slurm.UserCPU, slurm.UsageIn, slurm.Elapsed, slurm.State)
}

// isSideTable reports whether the columns are sacct's or sstat's, but have neither
// an id nor a time. Such a table has no records, and ends the one above it.
func (l *layout) isSideTable() bool {
	return l.idAt < 0 && l.isTimeless && (l.spans != nil || 3*l.unknownCount() < len(l.columns))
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
