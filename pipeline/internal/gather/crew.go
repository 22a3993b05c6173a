package gather

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/pipeline/internal/catalog"
)

// crew is the pool that reads files. A worker that finds no file left helps
// the others with the pieces of theirs, so one large file keeps all busy.
type crew struct {
	pieces  chan func()
	helpers atomic.Int32
}

// run calls read for each of count files.
func (c *crew) run(ctx context.Context, workers, count int, read func(context.Context, *catalog.Fingerprint, int) error) error {
	c.pieces = make(chan func(), workers)
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range workers {
		group.Go(func() (err error) {
			var fingerprint catalog.Fingerprint
			for i := taken.Add(1) - 1; i < int64(count) && err == nil; i = taken.Add(1) - 1 {
				err = read(ctx, &fingerprint, int(i))
			}
			if int(c.helpers.Add(1)) == workers {
				close(c.pieces)
			}
			for piece := range c.pieces {
				piece()
			}
			return err
		})
	}
	return group.Wait()
}

// share has a helper do piece, or does it now if none has room.
func (c *crew) share(piece func()) {
	if c.helpers.Load() > 0 {
		select {
		case c.pieces <- piece:
			return
		default:
		}
	}
	piece()
}

// meter reports progress through one file. Parsers count decompressed text, so
// it stops at the size of the file as stored.
type meter struct {
	advance   func(sizeBytes int64)
	leftBytes atomic.Int64
}

func (m *meter) add(sizeBytes int64) {
	if done := sizeBytes + min(m.leftBytes.Add(-sizeBytes), 0); done > 0 {
		m.advance(done)
	}
}
