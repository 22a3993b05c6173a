package write

import (
	"context"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/jobrows"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
)

// changedTable is the file ranges of jobs or attempts whose rows change.
type changedTable struct {
	table  *schemas.Table
	ranges []*layout.FileRange
	folded []spill.Name
}

// findChanged compares the folded rows with the old rows of the same groups. Most
// jobs that are folded again come out as they were, and their files stay.
func findChanged(ctx context.Context, runner task.Runner, in Input) ([]changedTable, error) {
	tables := []changedTable{{table: schemas.Jobs.Table}, {table: schemas.Attempts.Table}}
	for i, rows := range []jobrows.Rows{in.Folded.Jobs, in.Folded.Attempts} {
		var files []load.File
		if !in.DropOld {
			files = in.Cluster.Files(tables[i].table)
		}
		ranges, err := layout.Of(files)
		if err != nil {
			return nil, err
		}
		if in.RewriteAll {
			ranges.SelectExisting(0, keys.LastDay)
			for day := range rows.Digests {
				ranges.Select(ranges.RangeOf(day))
			}
		} else if err := selectChanged(ctx, runner, tables[i].table, ranges, rows, in.Folded.Refolded); err != nil {
			return nil, err
		}
		tables[i].ranges, _ = ranges.Split()
		tables[i].folded = rows.Files
	}
	return tables, nil
}

func selectChanged(ctx context.Context, runner task.Runner, table *schemas.Table, ranges *layout.Layout, rows jobrows.Rows, refolded keys.Set) error {
	groups, err := layout.OldRowGroups(table, ranges.Ranges(), refolded.JobRanges())
	if err != nil {
		return err
	}
	tasks := make([]digestTask, len(groups))
	for i, group := range groups {
		tasks[i] = digestTask{oldRows{Table: table.Name, RowGroup: group, Refolded: refolded}}
	}
	digests, err := task.Wave(ctx, runner, tasks)
	if err != nil {
		return err
	}

	differences := map[*layout.FileRange]spill.Digest{}
	for i, group := range groups {
		differences[ranges.RangeOf(group.First)] -= digests[i]
	}
	for day, digest := range rows.Digests {
		differences[ranges.RangeOf(day)] += digest
	}
	for days, difference := range differences {
		if difference != 0 {
			ranges.Select(days)
		}
	}
	return nil
}

// oldRows is one row group of jobs or attempts.
type oldRows struct {
	Table    string
	RowGroup layout.OldRowGroup
	Refolded keys.Set
}

// scan visits the rows that query chooses. A stale row is one of a group that was folded again.
func (o oldRows) scan(ctx context.Context, query load.Query, visit func(key spill.Key, row schemas.Row, isStale bool)) error {
	table, refolded := tableNamed(o.Table), o.Refolded.Cursor()
	var job schemas.Job
	var attempt schemas.Attempt
	return o.RowGroup.Scan(ctx, table, query, func(row schemas.Row) (err error) {
		var key spill.Key
		if table == schemas.Jobs.Table {
			schemas.Jobs.Unpack(row, &job)
			key, err = keys.OfJob(&job)
		} else {
			schemas.Attempts.Unpack(row, &attempt)
			key, err = keys.OfAttempt(&attempt, o.RowGroup.First, o.RowGroup.Last)
		}
		if err == nil {
			visit(key, row, refolded.Holds(key.WithoutBucket()))
		}
		return err
	})
}

// tableNamed returns a table of the lake. Tasks are given names, since a table is known by its address.
func tableNamed(name string) *schemas.Table {
	for _, table := range schemas.Tables() {
		if table.Name == name {
			return table
		}
	}
	return nil
}

// digestTask returns the digest of the stale rows.
type digestTask struct{ Rows oldRows }

func (t digestTask) Do(ctx context.Context, _ *task.Worker) (digest spill.Digest, err error) {
	err = t.Rows.scan(ctx, load.Query{JobRanges: t.Rows.Refolded.JobRanges()}, func(_ spill.Key, row schemas.Row, isStale bool) {
		if isStale {
			digest += spill.DigestOf(row)
		}
	})
	return digest, err
}
