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

// Task describes work whose result has the type R. Package gob must be able to
// carry both, and its type must be given to [Register]. The tasks of a wave
// may point to the same data, and only read it.
type Task[R any] interface {
	Do(ctx context.Context, worker *Worker) (R, error)
}

// Runner runs tasks on goroutines, or else in other processes.
type Runner struct {
	Spills     *spill.Store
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

// Width returns how many tasks can run at once.
func (r Runner) Width() int {
	if r.Spread != nil {
		return r.Spread.MaxParts
	}
	return r.Workers
}

// Wave runs the tasks, starting them in order, and returns their results in
// that order. It stops at the first error.
func Wave[T Task[R], R any](ctx context.Context, runner Runner, tasks []T) ([]R, error) {
	if runner.Spread != nil {
		return spreadWave(ctx, runner, tasks)
	}
	results := make([]R, len(tasks))
	var started atomic.Int64
	var spare spareCores
	spare.add(runner.Workers - min(runner.Workers, len(tasks)))

	group, groupCtx := errgroup.WithContext(ctx)
	for range min(runner.Workers, len(tasks)) {
		group.Go(func() (err error) {
			defer spare.add(1)
			worker := &Worker{Spills: runner.Spills, Disk: runner.Disk, Share: spare.share, ReportRead: runner.ReportRead}
			for err == nil && groupCtx.Err() == nil {
				i := int(started.Add(1)) - 1
				switch {
				case i >= len(tasks):
					return nil
				case runner.Isolate:
					results[i], err = doIsolated(groupCtx, worker, tasks[i])
				default:
					results[i], err = tasks[i].Do(groupCtx, worker)
				}
			}
			return err
		})
	}
	err := group.Wait()
	spare.pieces.Wait()
	return results, cmp.Or(err, ctx.Err())
}

func doIsolated[T Task[R], R any](ctx context.Context, worker *Worker, task T) (result R, err error) {
	if _, err := kindNamed(kindName[T]()); err != nil {
		return result, err
	}
	received, err := throughBytes(task)
	if err != nil {
		return result, err
	}
	result, err = received.Do(ctx, &Worker{Spills: worker.Spills.Reopened(), Disk: worker.Disk, Share: worker.Share, ReportRead: worker.ReportRead})
	if err != nil {
		return result, err
	}
	return throughBytes(result)
}
