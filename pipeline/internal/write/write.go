// Package write is the stage that writes the new files of events, jobs and
// attempts into staging. The row groups of events come encoded from the merge.
// Those of jobs and attempts it makes from the folded rows and the old ones.
package write

import (
	"context"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/fold"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/task"
)

// Input says what to write.
type Input struct {
	Cluster *load.Cluster
	// Run removes the spill files of Events and Folded.
	Events layout.Rewrite
	Folded *fold.Output
	// RewriteAll writes all files of jobs and attempts again. With DropOld it does
	// not read the old ones, and so every row counts as new.
	RewriteAll, DropOld bool
	Sizes               task.Sizes
}

// Output is the staged files.
type Output struct {
	Tables []Replacement
	Changes
}

// Replacement is staged files, and the old files of their table whose place they take.
type Replacement struct {
	Old []load.File
	New []load.StagedFile
}

// Run stages the files.
func Run(ctx context.Context, runner task.Runner, in Input) (*Output, error) {
	tables, err := findChanged(ctx, runner, in)
	if err != nil {
		return nil, err
	}
	out, rewrites := new(Output), []layout.Rewrite{in.Events}
	for _, changed := range tables {
		rewrite, err := encode(ctx, runner, changed, in, &out.Changes)
		if err != nil {
			return nil, err
		}
		if in.DropOld {
			rewrite.Old = in.Cluster.Files(changed.table)
		}
		rewrites = append(rewrites, rewrite)
	}
	out.Tables, err = stage(ctx, runner, in.Cluster.Staging(), rewrites)
	return out, err
}

// StaleFiles names the files, or else the months, of jobs and attempts that
// differ from the folded rows.
func StaleFiles(ctx context.Context, runner task.Runner, cluster *load.Cluster, folded *fold.Output) (names []string, err error) {
	tables, err := findChanged(ctx, runner, Input{Cluster: cluster, Folded: folded})
	for _, changed := range tables {
		for _, days := range changed.ranges {
			if len(days.Old) > 0 {
				names = append(names, days.Old[0].Path)
			} else {
				names = append(names, changed.table.Name+" of "+days.First.Month().String())
			}
		}
	}
	return names, err
}
