// Package jobrows puts folded jobs and attempts into spill files for the write
// stage. The fold stage does so, and the merge for the jobs that it folds itself.
package jobrows

import (
	"cmp"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// RowTag is the tag of every folded row.
const RowTag = 1

// Tables is folded jobs, with their attempts and the fold's warnings about them.
type Tables struct {
	Jobs, Attempts Rows
	Warnings       []string
}

// Add adds other jobs.
func (t *Tables) Add(other Tables) {
	t.Jobs.add(other.Jobs)
	t.Attempts.add(other.Attempts)
	t.Warnings = append(t.Warnings, other.Warnings...)
}

// Rows is the folded rows of one table, keyed by package keys.
type Rows struct {
	Files []spill.Name
	// Digests sums up the rows of each day.
	Digests map[calendar.Day]spill.Digest
}

func (r *Rows) add(other Rows) {
	if r.Digests == nil {
		r.Digests = map[calendar.Day]spill.Digest{}
	}
	r.Files = append(r.Files, other.Files...)
	for day, digest := range other.Digests {
		r.Digests[day] += digest
	}
}

// Writer writes one task's [Tables]. It must be closed.
type Writer struct {
	wanted         keys.Cursor
	jobs, attempts rowWriter
	warnings       []string
	// These are the month of the last job, which is nearly always that of the next.
	firstDay, lastDay calendar.Day
	err               error
}

// NewWriter returns a writer that keeps only the jobs of the wanted groups.
func NewWriter(spills *spill.Store, wanted keys.Set) *Writer {
	return &Writer{wanted: wanted.Cursor(), jobs: newRowWriter(spills), attempts: newRowWriter(spills), lastDay: -1}
}

// Add takes a job from a [transform.Folder]. An error shows in Close.
func (w *Writer) Add(result *transform.Result) {
	key, err := keys.OfJob(&result.Job)
	w.err = cmp.Or(w.err, err)
	if !w.wanted.Holds(key.WithoutBucket()) {
		return
	}
	w.jobs.note(key, spill.Pack(w.jobs.Writer, key, RowTag, schemas.Jobs, &result.Job))
	if day := keys.Day(key); day < w.firstDay || day > w.lastDay {
		w.firstDay, w.lastDay = day.Month().FirstDay(), day.Month().LastDay()
	}
	for i := range result.Attempts {
		key, err := keys.OfAttempt(&result.Attempts[i], w.firstDay, w.lastDay)
		w.err = cmp.Or(w.err, err)
		w.attempts.note(key, spill.Pack(w.attempts.Writer, key, RowTag, schemas.Attempts, &result.Attempts[i]))
	}
	w.warnings = append(w.warnings, result.Warnings...)
}

// Close ends the files.
func (w *Writer) Close() (Tables, error) {
	jobs, jobsErr := w.jobs.close()
	attempts, attemptsErr := w.attempts.close()
	return Tables{Jobs: jobs, Attempts: attempts, Warnings: w.warnings}, cmp.Or(w.err, jobsErr, attemptsErr)
}

// rowWriter writes one task's part of [Rows].
type rowWriter struct {
	*spill.Writer
	digests map[calendar.Day]spill.Digest
}

func newRowWriter(spills *spill.Store) rowWriter {
	return rowWriter{spills.NewWriter(), map[calendar.Day]spill.Digest{}}
}

func (w rowWriter) note(key spill.Key, row schemas.Row) {
	w.digests[keys.Day(key)] += spill.DigestOf(row)
}

func (w rowWriter) close() (Rows, error) {
	name, err := w.Close()
	return Rows{Files: []spill.Name{name}, Digests: w.digests}, err
}
