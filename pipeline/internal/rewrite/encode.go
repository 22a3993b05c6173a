package rewrite

import (
	"context"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

type encodeSettings struct {
	// Rows holds the folded and the stored rows, by table.
	Rows map[string][]spill.Name
	// OnlyCompares finds out what has changed, and encodes nothing.
	OnlyCompares bool
}

type encodeResult struct {
	Encoded layout.Encoded
	Changes Changes
}

var encodeKind = task.Define("rewrite", "encode", (*encodeSettings).encode)

// encode makes the files of jobs and attempts that change, and adds to changes what differs in them.
func encode(ctx context.Context, c *work.Cluster, tables []*foldedTable, shared encodeSettings, changes *Changes) (layout.Rewrite, error) {
	shared.Rows = map[string][]spill.Name{}
	var rowGroups []layout.NewRowGroup
	for _, table := range tables {
		defer c.Runner.Spills.Remove(table.rows...)
		shared.Rows[table.Name] = table.rows
		rows, err := c.Runner.Spills.Open(table.rows...)
		if err != nil {
			return layout.Rewrite{}, err
		}
		selected, _ := table.files.Split()
		rowGroups = append(rowGroups, layout.NewRowGroups(table.Table, selected, rows, c.Runner.Sizes.RowGroupBytes)...)
	}
	results, err := encodeKind.Wave(ctx, c.Runner, &shared, rowGroups)
	if err != nil {
		return layout.Rewrite{}, err
	}
	encoded := make([]layout.Encoded, len(results))
	for i, result := range results {
		encoded[i] = result.Encoded
		changes.add(result.Changes)
	}
	return layout.RewriteOf(c.Runner.Spills, rowGroups, encoded), nil
}

// encode makes one row group from the folded rows and the stored ones that are not stale.
func (s *encodeSettings) encode(_ context.Context, worker *task.Worker, rowGroup layout.NewRowGroup) (result encodeResult, _ error) {
	rows, err := worker.Spills.Open(s.Rows[rowGroup.Table]...)
	if err != nil {
		return result, err
	}
	groups, err := worker.Loader.Load(rows, spill.Selection{Keys: rowGroup.Keys, AcrossBuckets: true})
	if err != nil {
		return result, err
	}
	var counter changeCounter
	count := counter.noteAttempt
	if rowGroup.Table == schemas.Jobs.Name {
		count = counter.noteJob
	}
	differ := differ{note: func(row schemas.Row, isAdded bool) {
		result.Encoded.IsChanged = true
		count(row, isAdded)
	}}
	result.Encoded.RowGroup, err = worker.Encode(layout.TableNamed(rowGroup.Table), func(encoder *load.Encoder) {
		for entries := range groups {
			differ.compare(entries)
			for _, entry := range entries {
				if entry.Kind != spill.Stale && !s.OnlyCompares {
					encoder.Append(entry.Row)
				}
			}
		}
	})
	result.Changes = counter.Changes
	return result, err
}

// differ finds the rows that have changed. Most jobs that are folded again come out as they were.
type differ struct {
	// note is told of each folded row that equals no stale one, and the reverse.
	note func(row schemas.Row, isAdded bool)

	stale  []schemas.Row
	isKept []bool
}

// compare takes the rows of one group.
func (d *differ) compare(entries []spill.Entry) {
	d.stale, d.isKept = d.stale[:0], d.isKept[:0]
	for _, entry := range entries {
		if entry.Kind == spill.Stale {
			d.stale = append(d.stale, entry.Row)
			d.isKept = append(d.isKept, false)
		}
	}
	slices.Sort(d.stale)
	for _, entry := range entries {
		if entry.Kind != spill.Folded {
			continue
		}
		if at, isSame := slices.BinarySearch(d.stale, entry.Row); isSame {
			d.isKept[at] = true
		} else {
			d.note(entry.Row, true)
		}
	}
	for i, row := range d.stale {
		if !d.isKept[i] {
			d.note(row, false)
		}
	}
}
