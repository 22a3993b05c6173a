package update

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
)

// Tags of the rows of jobs and attempts.
const (
	keptTag   = iota // an old row of a job that is not touched
	staleTag         // an old row of a job that was folded again
	foldedTag        // a row from the fold
)

// replaceFolded puts the folded rows in place of the touched jobs' old ones.
func (u *update) replaceFolded(ctx context.Context) (err error) {
	u.outcome.JobsUpdated, err = u.replaceRows(ctx, schemas.Jobs.Table, u.jobs, func(row schemas.Row, _ *region) uint64 {
		var job schemas.Job
		schemas.Jobs.Unpack(row, &job)
		return jobKey(&job)
	})
	if err != nil {
		return err
	}
	_, err = u.replaceRows(ctx, schemas.Attempts.Table, u.attempts, func(row schemas.Row, r *region) uint64 {
		var attempt schemas.Attempt
		schemas.Attempts.Unpack(row, &attempt)
		return attemptKey(&attempt, r.first, r.last)
	})
	return err
}

// replaceRows does that for one table, and returns how many rows are new or changed.
func (u *update) replaceRows(ctx context.Context, table *schemas.Table, folded *shuffle.Shuffle,
	keyOf func(schemas.Row, *region) uint64,
) (int64, error) {
	files := u.Cluster.Files(table)
	if u.Rewrite {
		u.commit.Replace(table, files, nil, true)
		files = nil
	}
	regions, err := layoutOf(files)
	if err != nil {
		return 0, err
	}
	if err := u.selectStale(ctx, table, regions, keyOf); err != nil {
		return 0, err
	}
	for day := range (shuffle.Set{folded}).Groups() {
		regions.selectDay(calendar.Day(day))
	}
	selected, _ := regions.split()

	old, err := u.pour(ctx, table, selected, func(_ *worker, r *region, row schemas.Row, to *shuffle.Writer) {
		if key := keyOf(row, r); u.isTouched(key & familyMask) {
			to.Add(key, staleTag, row)
		} else {
			to.Add(key, keptTag, row)
		}
	})
	if err != nil {
		return 0, err
	}
	defer old.Close()
	var updated atomic.Int64
	err = u.run(ctx, rewrite{
		table: table, regions: selected, rows: shuffle.Set{old, folded}, rowsMove: true,
		combine: func(_ *worker, _ shuffle.Range, families iter.Seq[[]shuffle.Entry], rows *load.Encoder) bool {
			added, removed := combineFolded(families, rows)
			updated.Add(int64(added))
			return added+removed > 0
		},
	})
	u.noteStale(table, selected)
	return updated.Load(), err
}

// selectStale selects the regions that hold rows of touched jobs.
func (u *update) selectStale(ctx context.Context, table *schemas.Table, regions layout, keyOf func(schemas.Row, *region) uint64) error {
	query := load.Query{Columns: idColumns, JobNumbers: jobNumbers(u.touched)}
	return u.each(ctx, len(regions), func(ctx context.Context, _ *worker, i int) error {
		r := regions[i]
		if r.selected = u.Refold; r.selected {
			return nil
		}
		return scan(ctx, table, r.old[0], query, func(row schemas.Row) {
			r.selected = r.selected || u.isTouched(keyOf(row, r)&familyMask)
		})
	})
}

// combineFolded appends all rows but the stale ones. It counts the folded rows
// that equal no stale row, and the stale rows that equal no folded one.
func combineFolded(families iter.Seq[[]shuffle.Entry], rows *load.Encoder) (added, removed int) {
	var stale []schemas.Row
	for entries := range families {
		stale = stale[:0]
		for _, entry := range entries {
			if entry.Tag == staleTag {
				stale = append(stale, entry.Row)
			}
		}
		slices.Sort(stale)
		removed += len(stale)
		for _, entry := range entries {
			if entry.Tag != staleTag {
				rows.Append(entry.Row)
			}
			if entry.Tag != foldedTag {
				continue
			}
			if _, same := slices.BinarySearch(stale, entry.Row); same {
				removed--
			} else {
				added++
			}
		}
	}
	return added, removed
}

func (u *update) noteStale(table *schemas.Table, regions layout) {
	for _, r := range regions {
		switch {
		case !r.changed.Load():
		case len(r.old) > 0:
			u.outcome.StaleFiles = append(u.outcome.StaleFiles, r.old[0].Path)
		default:
			u.outcome.StaleFiles = append(u.outcome.StaleFiles, table.Name+" of "+r.first.Month().String())
		}
	}
}
