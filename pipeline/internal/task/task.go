// Package task runs the waves of a run. A task is a plain description of some
// work. It gives a plain result and spill files, and knows nothing of the other
// tasks, so any goroutine or process can run it.
package task

import (
	"cmp"
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/spread"
)

// Kind is a kind of task. The tasks of a wave share settings of the type S, which they
// only read. Each is described by a T and gives an R. Package gob must be able to carry all three.
type Kind[S, T, R any] struct {
	step, name string
	do         func(shared *S, ctx context.Context, worker *Worker, task T) (R, error)
	answers    []error
}

// Define returns a kind of task, and lets other processes run it. Call it for a variable of the package:
//
//	var linkKind = task.Define("resolve", "link", (*linkSettings).follow)
//
// step is shown to users, and name must be unique. answers are the errors that are no
// failure to be tried again, but an answer that the caller of [Kind.Wave] tests for.
func Define[S, T, R any](step, name string, do func(*S, context.Context, *Worker, T) (R, error), answers ...error) *Kind[S, T, R] {
	kind := &Kind[S, T, R]{step: step, name: name, do: do, answers: answers}
	servers[name] = kind.serve
	return kind
}

// Runner runs tasks on goroutines, or else in other processes.
type Runner struct {
	Spills     *spill.Store
	Sizes      Sizes
	Disk       load.Disk
	ReportRead func(sizeBytes int64)
	Workers    int
	// Isolate sends each description and result through bytes, and lets no task
	// find another's rows in memory, as if each were a process.
	Isolate bool
	// Spread, if set, has other processes run the tasks. A result of an earlier run
	// is kept if its task and its LakeStamp, which stands for all that a task may
	// read of the lake, are the same.
	Spread    *spread.Coordinator
	LakeStamp string
}

// Here returns a runner that does not spread, for work that takes less time than a queue.
func (r Runner) Here() Runner {
	r.Spread = nil
	return r
}

// Width returns how many tasks can run at once.
func (r Runner) Width() int {
	if r.Spread != nil {
		return r.Spread.MaxParts
	}
	return r.Workers
}

// Wave runs the tasks, starting them in order, and returns their results in
// that order. It stops at the first error.
func (k *Kind[S, T, R]) Wave(ctx context.Context, runner Runner, shared *S, tasks []T) ([]R, error) {
	if runner.Spread != nil {
		return k.spreadWave(ctx, runner, shared, tasks)
	}
	do := k.do
	if runner.Isolate {
		do = k.doIsolated
	}
	results := make([]R, len(tasks))
	busyWorkers := min(runner.Workers, len(tasks))
	var started atomic.Int64
	var spare spareCores
	spare.add(runner.Workers - busyWorkers)
	group, groupCtx := errgroup.WithContext(ctx)
	for range busyWorkers {
		group.Go(func() (err error) {
			defer spare.add(1)
			worker := &Worker{Spills: runner.Spills, Sizes: runner.Sizes, Disk: runner.Disk, Share: spare.share, ReportRead: runner.ReportRead}
			worker.buffers = idleBuffers.Get().(*buffers)
			defer idleBuffers.Put(worker.buffers)
			for err == nil && groupCtx.Err() == nil {
				i := int(started.Add(1)) - 1
				if i >= len(tasks) {
					break
				}
				results[i], err = do(shared, groupCtx, worker, tasks[i])
			}
			return err
		})
	}
	err := group.Wait()
	spare.pieces.Wait()
	return results, cmp.Or(err, ctx.Err())
}

func (k *Kind[S, T, R]) doIsolated(shared *S, ctx context.Context, worker *Worker, task T) (result R, err error) { //nolint:revive // It stands in for a method of S.
	shared, sharedErr := throughBytes(shared)
	task, taskErr := throughBytes(task)
	if err := cmp.Or(sharedErr, taskErr); err != nil {
		return result, err
	}
	isolated := *worker
	isolated.Spills = worker.Spills.Reopened()
	if result, err = k.do(shared, ctx, &isolated, task); err != nil {
		return result, err
	}
	return throughBytes(result)
}
