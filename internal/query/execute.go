package query

import (
	"context"
	"iter"
	"slices"
	"sync"
)

// AnyScan is a [Scan] of any types.
type AnyScan interface {
	parts() iter.Seq[part]
}

// part reads its rows, and returns the call that collects their result.
type part func() (collect func(), err error)

// Execute reads the parts of all scans on the source's workers, and collects
// their results in order, on the caller's goroutine. It returns the first error
// in that order.
func (s Source) Execute(ctx context.Context, scans ...AnyScan) error {
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	workers := make(chan struct{}, s.Workers)
	// Workers may get ahead of a slow part, but not far, as results take memory.
	var pending []*pendingPart
	maxPending := 2 * s.Workers
	for _, scan := range scans {
		for read := range scan.parts() {
			if len(pending) == maxPending {
				if err := pending[0].finish(); err != nil {
					return err
				}
				pending = slices.Delete(pending, 0, 1)
			}
			started := &pendingPart{done: make(chan struct{})}
			pending = append(pending, started)
			readers.Go(func() { started.read(ctx, workers, read) })
		}
	}
	for _, rest := range pending {
		if err := rest.finish(); err != nil {
			return err
		}
	}
	return nil
}

// pendingPart is a part whose result has not been collected yet.
type pendingPart struct {
	done    chan struct{}
	collect func()
	err     error
}

// read waits for a place among the workers, and then reads the part.
func (p *pendingPart) read(ctx context.Context, workers chan struct{}, read part) {
	defer close(p.done)
	workers <- struct{}{}
	defer func() { <-workers }()
	p.err = ctx.Err()
	if p.err == nil {
		p.collect, p.err = read()
	}
}

// finish waits until the part is read, and collects its result.
func (p *pendingPart) finish() error {
	<-p.done
	if p.err == nil {
		p.collect()
	}
	return p.err
}
