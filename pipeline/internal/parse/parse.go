// Package parse is the stage that turns files into spill files of events, rows of
// capacity and rejects. Its tasks find what is new in each file, each knowing only the
// catalog. What one file means for another is settled when all have finished.
package parse

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/task"
)

// Input says what to parse, and how.
type Input struct {
	Files   plan.Files
	Request plan.Request
	// FoundAt is when the search for the files began.
	FoundAt      time.Time
	Catalog      *catalog.Catalog
	Cluster      string
	SacctColumns []string
	Slurm        SlurmChoice
	Policy       policy.Rules
}

// openedFile is a file with the latest result of a task that opened it.
type openedFile struct {
	file   *extract.File
	result *fileResult
}

// Run parses the files, and enters what it found in the catalog.
func Run(ctx context.Context, runner task.Runner, in Input) (*Output, error) {
	out := &Output{Zones: map[string]int{}, Before: in.Catalog.Index()}
	shared := &settings{
		Request: in.Request, SacctColumns: in.SacctColumns, SortsClusters: in.Slurm.Sorted != "", Known: out.Before,
		Hints: hints{OnlySlurmCluster: firstSlurmFilter(in)}, Policy: in.Policy, foundAt: in.FoundAt,
	}
	files, err := out.runWave(ctx, runner, shared, in.Files.Batches)
	if err != nil {
		return nil, err
	}

	// Nearly always there are no files to read again.
	for {
		named := findSlurmClusters(files, in)
		if in.Slurm.MaySort && len(named.whole) > 1 && !named.hasUnnamed {
			return &Output{SlurmClusters: named.whole, MustSort: true}, nil
		}
		held, only, err := named.choose(in, shared.Hints.OnlySlurmCluster)
		if err != nil {
			return nil, err
		}
		hints, stale := shared.Hints.updated(files, only)
		if len(stale) == 0 {
			out.SlurmClusters, in.Catalog.SlurmCluster = named.whole, held
			enter(files, in, out)
			return out, nil
		}
		shared = new(*shared)
		shared.Hints = hints
		if err := out.readAgain(ctx, runner, shared, files, stale); err != nil {
			return nil, err
		}
	}
}

func (o *Output) readAgain(
	ctx context.Context, runner task.Runner, shared *settings, files []openedFile, positions []int,
) error {
	again := make([]extract.File, len(positions))
	for i, position := range positions {
		again[i] = *files[position].file
	}
	opened, err := o.runWave(ctx, runner, shared, slices.Collect(slices.Chunk(again, len(again)/runner.Width()+1)))
	for i := range opened {
		files[positions[i]] = opened[i]
	}
	return err
}

func (o *Output) runWave(
	ctx context.Context, runner task.Runner, shared *settings, batches [][]extract.File,
) ([]openedFile, error) {
	isUnsettled := func(file extract.File) bool { return !hasReliableStamp(&file, shared.foundAt) }
	tasks, fileCount := make([]parseTask, len(batches)), 0
	for i, batch := range batches {
		tasks[i] = parseTask{Number: len(o.Sources) + i, Files: batch}
		fileCount += len(batch)
		if slices.ContainsFunc(batch, isUnsettled) {
			tasks[i].FoundAtNanos = shared.foundAt.UnixNano()
		}
	}
	results, err := parseKind.Wave(ctx, runner, shared, tasks)
	if err != nil {
		return nil, err
	}
	files, groups := make([]openedFile, 0, fileCount), make([]GroupIndex, len(results))
	for i, result := range results {
		if len(result.Files) != len(batches[i]) {
			return nil, fmt.Errorf("a task gave results for %d of its %d files", len(result.Files), len(batches[i]))
		}
		o.Events = append(o.Events, result.Events...)
		o.Capacity = append(o.Capacity, result.Capacity...)
		o.Rejects = append(o.Rejects, result.Rejects...)
		o.Sources = append(o.Sources, make([]Source, result.Passes))
		groups[i] = result.Groups
		for k := range result.Files {
			files = append(files, openedFile{&batches[i][k], &result.Files[k]})
		}
	}
	o.Groups.add(groups)
	return files, nil
}
