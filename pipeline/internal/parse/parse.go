// Package parse is the stage that turns files into spill files of events and
// rejects. Its tasks find what is new in each file, each knowing only the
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
	"github.com/joblake/joblake/pipeline/internal/spill"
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
			out.enter(files, in)
			return out, nil
		}
		shared = new(*shared)
		shared.Hints = hints
		if err := out.readAgain(ctx, runner, shared, files, stale); err != nil {
			return nil, err
		}
	}
}

func (o *Output) readAgain(ctx context.Context, runner task.Runner, shared *settings, files []openedFile, positions []int) error {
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

func (o *Output) runWave(ctx context.Context, runner task.Runner, shared *settings, batches [][]extract.File) ([]openedFile, error) {
	tasks, fileCount := make([]parseTask, len(batches)), 0
	for i, batch := range batches {
		tasks[i], fileCount = parseTask{Number: len(o.Sources) + i, Files: batch}, fileCount+len(batch)
		if slices.ContainsFunc(batch, func(file extract.File) bool { return !hasReliableStamp(&file, shared.foundAt) }) {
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
		o.Events, o.Rejects = append(o.Events, result.Events...), append(o.Rejects, result.Rejects...)
		o.Sources, groups[i] = append(o.Sources, make([]Source, result.Passes)), result.Groups
		for k := range result.Files {
			files = append(files, openedFile{&batches[i][k], &result.Files[k]})
		}
	}
	o.Groups.add(groups)
	return files, nil
}

// Pass numbers one pass of a parser over one log. It is the number of the entries
// that the pass gave, and is never 0.
type Pass uint64

const passesPerTask = 1 << 32

func passNumber(taskNumber, inTask int) Pass { return Pass((taskNumber+1)*passesPerTask + inTask) }

func (p Pass) entry(key spill.Key) spill.Entry {
	return spill.Entry{Key: key, Kind: spill.Parsed, Number: uint64(p)}
}

// Source is the log that a pass was over.
type Source struct{ ID, Format, Path string }

// Sources holds the source of each pass, by task. Rows of a pass that has none
// must be dropped: it failed halfway, was repeated, or was over a copy.
type Sources [][]Source

// Of returns a pass's source, whose ID is empty if there is none.
func (s Sources) Of(pass Pass) *Source { return &s[pass/passesPerTask-1][pass%passesPerTask] }

// rejectKey keeps the rejects of each log together and in order.
func rejectKey(pass Pass, line int64) spill.Key {
	return spill.Key{High: uint64(pass), Low: uint64(line)}
}
