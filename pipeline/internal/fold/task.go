package fold

import (
	"cmp"
	"context"

	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// RowTag is the tag of every folded row.
const RowTag = 1

// foldTask folds the needed groups in Keys.
type foldTask struct {
	Settings *foldSettings
	Keys     spill.Range
	// Of a Linked group, only the events that were regrouped count.
	Needed, Linked keys.Set
}

type foldSettings struct {
	Events  []spill.Name
	Cluster string
	Sizes   task.Sizes
	// Refolded holds the groups whose jobs are kept. Others may lack events.
	Refolded keys.Set
}

type foldResult struct {
	Jobs, Attempts Rows
	Warnings       []string
	Refusals       []catalog.Refusal
}

// folding is a task at work.
type folding struct {
	refolded       keys.Cursor
	jobs, attempts rowWriter
	warnings       []string
	// These are the month of the last job, which is nearly always that of the next.
	firstDay, lastDay calendar.Day
	err               error
}

func (t foldTask) Do(ctx context.Context, worker *task.Worker) (foldResult, error) {
	f := &folding{refolded: t.Settings.Refolded.Cursor(), jobs: newRowWriter(worker.Spills), attempts: newRowWriter(worker.Spills), lastDay: -1}
	folder, emit := transform.Folder{Cluster: t.Settings.Cluster}, f.add
	addGroup := func(group transform.Group, events []*schemas.Event, labels []uint64) {
		folder.AddGroup(group, events, labels, emit)
	}
	refusals, err := t.eachFamily(ctx, worker, addGroup, func() { folder.EndFamily(emit) })

	jobs, jobsErr := f.jobs.close()
	attempts, attemptsErr := f.attempts.close()
	return foldResult{Jobs: jobs, Attempts: attempts, Warnings: f.warnings, Refusals: refusals}, cmp.Or(err, folder.Err(), f.err, jobsErr, attemptsErr)
}

// eachFamily passes on the task's groups in order, as a [transform.Folder] takes them.
func (t foldTask) eachFamily(ctx context.Context, worker *task.Worker,
	addGroup func(transform.Group, []*schemas.Event, []uint64), endFamily func(),
) ([]catalog.Refusal, error) {
	needed, linked := t.Needed.Cursor(), t.Linked.Cursor()
	selection := spill.Selection{Keys: t.Keys, Skip: func(entry spill.Entry) bool {
		return !needed.Holds(entry.Key) || entry.Tag == 0 && linked.Holds(entry.Key)
	}}
	var family spill.Range
	var first, later unpacked
	defer endFamily()
	return eachGroup(ctx, worker, t.Settings.Events, t.Settings.Sizes, selection, func(entries []spill.Entry) {
		group, events := keys.Group(entries[0].Key), &later
		if !family.Holds(entries[0].Key) {
			endFamily()
			family, events = keys.Family(group), &first
		}
		events.fill(entries)
		addGroup(group, events.events, events.labels)
	})
}

func (f *folding) add(result *transform.Result) {
	key, err := keys.OfJob(&result.Job)
	f.err = cmp.Or(f.err, err)
	if !f.refolded.Holds(key.WithoutBucket()) {
		return
	}
	f.jobs.note(key, spill.Pack(f.jobs.Writer, key, RowTag, schemas.Jobs, &result.Job))
	if day := keys.Day(key); day < f.firstDay || day > f.lastDay {
		f.firstDay, f.lastDay = day.Month().FirstDay(), day.Month().LastDay()
	}
	for i := range result.Attempts {
		key, err := keys.OfAttempt(&result.Attempts[i], f.firstDay, f.lastDay)
		f.err = cmp.Or(f.err, err)
		f.attempts.note(key, spill.Pack(f.attempts.Writer, key, RowTag, schemas.Attempts, &result.Attempts[i]))
	}
	f.warnings = append(f.warnings, result.Warnings...)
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
