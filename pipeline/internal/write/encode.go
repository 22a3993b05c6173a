package write

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/jobrows"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
)

// The tags of old rows.
const (
	keptTag = jobrows.RowTag + 1 + iota
	staleTag
)

// encode makes the row groups of a table's changed files, and adds to changes what differs in them.
func encode(ctx context.Context, runner task.Runner, changed changedTable, in Input, changes *Changes) (layout.Rewrite, error) {
	rewrite := layout.Rewrite{Table: changed.table}
	old, err := readOld(ctx, runner, changed, in.Folded.Refolded)
	if err != nil {
		return rewrite, err
	}
	rows := slices.Concat(old, changed.folded)
	defer runner.Spills.Remove(rows...)
	set, err := runner.Spills.Open(rows...)
	if err != nil {
		return rewrite, err
	}

	groups := layout.NewRowGroups(changed.ranges, set, in.Sizes.RowGroupBytes)
	tasks := make([]encodeTask, len(groups))
	for i, group := range groups {
		tasks[i] = encodeTask{Table: changed.table.Name, Rows: rows, Keys: group.Keys}
	}
	results, err := task.Wave(ctx, runner, tasks)
	for i, result := range results {
		rewrite.Add(groups[i], result.RowGroup)
		changes.add(result.Changes)
	}
	return rewrite, err
}

func readOld(ctx context.Context, runner task.Runner, changed changedTable, refolded keys.Set) ([]spill.Name, error) {
	groups, err := layout.OldRowGroups(changed.table, changed.ranges, nil)
	if err != nil {
		return nil, err
	}
	tasks := make([]readTask, len(groups))
	for i, group := range groups {
		tasks[i] = readTask{oldRows{Table: changed.table.Name, RowGroup: group, Refolded: refolded}}
	}
	return task.Wave(ctx, runner, tasks)
}

// readTask copies old rows to a spill file.
type readTask struct{ Rows oldRows }

func (t readTask) Do(ctx context.Context, worker *task.Worker) (spill.Name, error) {
	old := worker.Spills.NewWriter()
	err := t.Rows.scan(ctx, load.Query{}, func(key spill.Key, row schemas.Row, isStale bool) {
		if isStale {
			old.Add(key, staleTag, row)
		} else {
			old.Add(key, keptTag, row)
		}
	})
	name, closeErr := old.Close()
	return name, cmp.Or(err, closeErr)
}

// encodeTask makes one row group from the folded and the kept rows in Keys.
type encodeTask struct {
	Table string
	Rows  []spill.Name
	Keys  spill.Range
}

type encodeResult struct {
	RowGroup spill.Name
	Changes  Changes
}

func (t encodeTask) Do(_ context.Context, worker *task.Worker) (result encodeResult, err error) {
	set, err := worker.Spills.Open(t.Rows...)
	if err != nil {
		return result, err
	}
	groups, err := worker.Loader.Load(set, spill.Selection{Keys: t.Keys, AcrossBuckets: true})
	if err != nil {
		return result, err
	}
	table, counter := tableNamed(t.Table), new(changeCounter)
	note := counter.noteAttempt
	if table == schemas.Jobs.Table {
		note = counter.noteJob
	}
	result.RowGroup, err = worker.Encode(table, func(rows *load.Encoder) { appendCurrent(groups, rows, note) })
	result.Changes = counter.Changes
	return result, err
}

// appendCurrent appends all rows but the stale ones. It calls note for each
// folded row that equals no stale one, and the reverse.
func appendCurrent(groups iter.Seq[[]spill.Entry], rows *load.Encoder, note func(row schemas.Row, isAdded bool)) {
	var stale []schemas.Row
	var isKept []bool
	for entries := range groups {
		stale, isKept = stale[:0], isKept[:0]
		for _, entry := range entries {
			if entry.Tag == staleTag {
				stale, isKept = append(stale, entry.Row), append(isKept, false)
			}
		}
		slices.Sort(stale)
		for _, entry := range entries {
			if entry.Tag != staleTag {
				rows.Append(entry.Row)
			}
			switch at, isSame := slices.BinarySearch(stale, entry.Row); {
			case entry.Tag != jobrows.RowTag:
			case isSame:
				isKept[at] = true
			default:
				note(entry.Row, true)
			}
		}
		for i, row := range stale {
			if !isKept[i] {
				note(row, false)
			}
		}
	}
}
