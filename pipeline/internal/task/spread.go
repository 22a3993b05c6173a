package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/joblake/joblake/pipeline/internal/spread"
)

// fileTask is a task that reads files of the archive. Its share of a wave's work
// follows their size, and its process must see them all.
type fileTask interface{ Inputs() []spread.File }

// spreadWave has other processes run the tasks whose results no earlier run has left.
func (k *Kind[S, T, R]) spreadWave(ctx context.Context, runner Runner, shared *S, tasks []T) ([]R, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	sent := common[S]{Sizes: runner.Sizes, Settings: shared}
	keys, err := keysOf(runner.LakeStamp, sent, tasks)
	if err != nil {
		return nil, err
	}
	collected := collection[R]{results: make([]R, len(tasks)), missing: map[spread.Key][]int{}}
	for position, key := range keys {
		collected.missing[key] = append(collected.missing[key], position)
	}
	runner.Spread.Kept(k.name, func(result spread.Result) bool {
		missing := len(collected.missing)
		_, _ = collected.add(result) // What cannot be read is done again.
		return len(collected.missing) < missing
	})
	if len(collected.missing) == 0 {
		return collected.results, nil
	}

	var undone []int
	for position, key := range keys {
		if collected.missing[key] != nil {
			undone = append(undone, position)
		}
	}
	wave := spread.Wave{Stage: k.step, Kind: k.name}
	wave.Common, err = encode(sent)
	if err != nil {
		return nil, err
	}
	for _, positions := range divide(tasks, undone, runner.Spread.MaxParts) {
		part, partTasks := spread.Part{}, make([]T, len(positions))
		for i, position := range positions {
			partTasks[i] = tasks[position]
			part.Keys = append(part.Keys, keys[position])
			part.Inputs = append(part.Inputs, inputsOf(tasks[position])...)
		}
		part.Tasks, err = encode(partTasks)
		if err != nil {
			return nil, err
		}
		wave.Parts = append(wave.Parts, part)
	}
	results, err := runner.Spread.Run(ctx, wave)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		answer, err := collected.add(result)
		if err != nil {
			return nil, err
		}
		if answer > 0 {
			return nil, k.answers[answer-1]
		}
	}
	if len(collected.missing) > 0 {
		return nil, fmt.Errorf("the %s tasks left %d of their results out", k.step, len(collected.missing))
	}
	return collected.results, nil
}

// collection puts the results of parts in the order of the tasks.
type collection[R any] struct {
	results []R
	// missing gives the positions of the tasks that have no result yet.
	missing map[spread.Key][]int
}

func (c *collection[R]) add(result spread.Result) (answer int, err error) {
	output, err := decode[partOutput[R]](result.Output)
	if err != nil || len(output.Results) != len(result.Keys) {
		return output.Answer, err
	}
	for i, key := range result.Keys {
		// Even equal tasks get a result each, since each result's files have one owner.
		positions := c.missing[key]
		if len(positions) > 0 {
			c.results[positions[0]], c.missing[key] = output.Results[i], positions[1:]
		}
		if len(positions) == 1 {
			delete(c.missing, key)
		}
	}
	return 0, nil
}

func inputsOf(task any) []spread.File {
	if reader, ok := task.(fileTask); ok {
		return reader.Inputs()
	}
	return nil
}

// OpeningCostBytes says that opening a file costs about as much as parsing this many bytes.
const OpeningCostBytes = 4 << 10

// divide shares the tasks at the given positions between at most count parts.
// The costliest task goes first, each to the part that has least so far. Tasks
// that read no files count as equal, and so are dealt out in turn.
func divide[T any](tasks []T, positions []int, count int) [][]int {
	costs := make([]int64, len(tasks))
	for _, position := range positions {
		costs[position] = 1
		for _, file := range inputsOf(tasks[position]) {
			costs[position] += file.SizeBytes + OpeningCostBytes
		}
	}
	slices.SortStableFunc(positions, func(a, b int) int { return cmp.Compare(costs[b], costs[a]) })
	parts := make([][]int, min(count, len(positions)))
	loads := make([]int64, len(parts))
	for _, position := range positions {
		least := slices.Index(loads, slices.Min(loads))
		parts[least], loads[least] = append(parts[least], position), loads[least]+costs[position]
	}
	return parts
}
