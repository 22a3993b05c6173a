// Package rewrite is the step that writes the files which change into staging. It makes
// those of jobs and attempts from the folded rows and the stored ones that stay. Those of
// events come encoded from the merge.
package rewrite

import (
	"context"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/resolve"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

// Output is staged files, and the old files whose place they take.
type Output struct {
	Old []load.File
	New []load.StagedFile
	Changes
}

// Run stages the files. It removes the spill files of events and resolved.
func Run(ctx context.Context, c *work.Cluster, events layout.Rewrite, resolved *resolve.Output) (*Output, error) {
	out := new(Output)
	tables, err := readTables(ctx, c, resolved)
	if err != nil {
		return nil, err
	}
	folded, err := encode(ctx, c, tables, encodeSettings{}, &out.Changes)
	if err != nil {
		return nil, err
	}
	if isRebuilt(c) {
		folded.Old = slices.Concat(c.Files(schemas.Jobs.Table), c.Files(schemas.Attempts.Table))
	}
	all := layout.Rewrite{Old: slices.Concat(events.Old, folded.Old), New: slices.Concat(events.New, folded.New)}
	defer c.Runner.Spills.Remove(all.Spilled()...)
	out.Old = all.Old
	out.New, err = stageKind.Wave(ctx, c.Runner, &stageSettings{Staging: c.Staging()}, all.New)
	return out, err
}

// isRebuilt says that the stored jobs and attempts are not to be read, so that every row counts as new.
func isRebuilt(c *work.Cluster) bool { return len(c.Flaws()) > 0 }

// StaleFiles names the files, or else the months, of jobs and attempts that
// differ from the folded rows.
func StaleFiles(ctx context.Context, c *work.Cluster, resolved *resolve.Output) (names []string, _ error) {
	tables, err := readTables(ctx, c, resolved)
	if err != nil {
		return nil, err
	}
	if _, err := encode(ctx, c, tables, encodeSettings{OnlyCompares: true}, new(Changes)); err != nil {
		return nil, err
	}
	for _, table := range tables {
		for _, days := range table.files.Ranges() {
			switch {
			case !days.IsChanged:
			case len(days.Old) > 0:
				names = append(names, days.Old[0].Path)
			default:
				names = append(names, table.Name+" of "+days.First.Month().String())
			}
		}
	}
	return names, nil
}
