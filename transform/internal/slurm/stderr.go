package slurm

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// noTask is what Slurm puts into a path for the task of a job that is none.
const noTask = "4294967294"

// errorFile finds a job's error file, which some records give as a pattern such as slurm-%j.err.
type errorFile struct{ path, pattern string }

func (f *errorFile) add(e *schemas.Event) {
	switch {
	case e.StderrPath == "":
	case strings.Contains(e.StderrPath, noTask) && shapeOf(e) == rangeID:
		// No task of the range will write to that file.
	case strings.Contains(e.StderrPath, "%"):
		f.pattern = e.StderrPath
	default:
		f.path = e.StderrPath
	}
}

// pathFor prefers a path that Slurm expanded. In a pattern, what the job's row cannot tell stays as it is.
func (f *errorFile) pathFor(job *schemas.Job) string {
	// A backslash turns expansion off.
	if f.path != "" || f.pattern == "" || strings.Contains(f.pattern, `\`) {
		return cmp.Or(f.path, f.pattern)
	}
	var path strings.Builder
	for rest := f.pattern; ; {
		before, symbol, _ := strings.Cut(rest, "%")
		path.WriteString(before)
		digits := len(symbol) - len(strings.TrimLeft(symbol, "0123456789"))
		if digits == len(symbol) {
			return path.String() + rest[len(before):]
		}
		path.WriteString(cmp.Or(expandSymbol(symbol[digits], symbol[:digits], job), "%"+symbol[:digits+1]))
		rest = symbol[digits+1:]
	}
}

// expandSymbol returns what a letter of a pattern stands for, or "". Numbers are padded to the width.
func expandSymbol(letter byte, width string, job *schemas.Job) string {
	const widest = 10
	shape, parent, task := parseID(job.JobID)
	var number string
	switch {
	case letter == '%':
		return "%"
	case letter == 'u':
		return job.UserName
	case letter == 'x':
		return job.JobName
	case letter == 'A' && (shape == taskID || shape == rangeID):
		number = parent
	case letter == 'a' && shape == taskID:
		number = task
	case (letter == 'j' || letter == 'J' || letter == 'A') && shape == plainID:
		number = job.JobID
	case (letter == 'j' || letter == 'J' || letter == 'A') && shape != rangeID:
		number = job.RawJobID
	}
	if number == "" {
		return ""
	}
	digits, _ := strconv.Atoi(cmp.Or(width, "0")) // One that is too large to read gives the largest int.
	return strings.Repeat("0", max(0, min(digits, widest)-len(number))) + number
}
