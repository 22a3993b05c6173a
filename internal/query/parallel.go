package query

import (
	"context"
	"iter"
	"slices"
	"sync"
)

// task is work that any goroutine can do.
type task[Result any] func() (Result, error)

// runInOrder does tasks on some workers. It collects their results in the order of the
// tasks, on the caller's goroutine, and returns the first error in that order.
func runInOrder[Result any](ctx context.Context, workers int, tasks iter.Seq[task[Result]], collect func(Result) error) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	places := make(chan struct{}, workers)
	// Workers may get ahead of a slow task, but not far, as results take memory.
	var pending []*pendingTask[Result]
	for next := range tasks {
		if len(pending) == 2*workers {
			if err := pending[0].finish(collect); err != nil {
				return err
			}
			pending = slices.Delete(pending, 0, 1)
		}
		started := &pendingTask[Result]{done: make(chan struct{})}
		pending = append(pending, started)
		running.Go(func() { started.run(ctx, places, next) })
	}
	for i, rest := range pending {
		if err := rest.finish(collect); err != nil {
			return err
		}
		pending[i] = nil // Its result may be large.
	}
	return nil
}

// pendingTask is a task whose result has not been collected yet.
type pendingTask[Result any] struct {
	done   chan struct{}
	result Result
	err    error
}

// run waits for a place among the workers, and then does the task.
func (p *pendingTask[Result]) run(ctx context.Context, places chan struct{}, do task[Result]) {
	defer close(p.done)
	places <- struct{}{}
	defer func() { <-places }()
	p.err = ctx.Err()
	if p.err == nil {
		p.result, p.err = do()
	}
}

// finish waits until the task is done, and collects its result.
func (p *pendingTask[Result]) finish(collect func(Result) error) error {
	<-p.done
	if p.err != nil {
		return p.err
	}
	return collect(p.result)
}

// infallible adapts a collect function that cannot fail.
func infallible[Result any](collect func(Result)) func(Result) error {
	return func(result Result) error {
		collect(result)
		return nil
	}
}
