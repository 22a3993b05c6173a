package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// spool is the copy of a stream. err may be read once done is closed.
type spool struct {
	done chan struct{}
	path string
	err  error
}

// Close deletes the copies of streams.
func (r *Reader) Close() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var failures []error
	for _, copied := range r.spools {
		if err := os.Remove(copied.path); err != nil && !errors.Is(err, os.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	r.spools = nil
	return errors.Join(failures...)
}

func (r *Reader) openSpool(ctx context.Context, stream string) (*os.File, error) {
	copied, err := r.startSpool(stream)
	if err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-copied.done:
	}
	if copied.err != nil {
		return nil, copied.err
	}
	return os.Open(copied.path)
}

// startSpool copies on a goroutine of its own, because nothing can interrupt a
// read from a silent pipe.
func (r *Reader) startSpool(stream string) (*spool, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if copied := r.spools[stream]; copied != nil {
		return copied, nil
	}
	target, err := os.CreateTemp(r.SpoolDir, "stream-")
	if err != nil {
		// A missing SpoolDir must not read as a stream that has vanished.
		return nil, fmt.Errorf("cannot keep a copy of the stream: %s", err.Error())
	}
	copied := &spool{done: make(chan struct{}), path: target.Name()}
	if r.spools == nil {
		r.spools = map[string]*spool{}
	}
	r.spools[stream] = copied
	go func() {
		defer close(copied.done)
		copied.err = errors.Join(r.copyStream(target, stream), target.Close())
	}()
	return copied, nil
}

func (r *Reader) copyStream(target io.Writer, stream string) error {
	source := r.Stdin
	if stream != stdinPath {
		pipe, err := os.Open(stream)
		if err != nil {
			return err
		}
		defer pipe.Close()
		source = pipe
	} else if source == nil {
		source = os.Stdin
	}
	_, err := io.Copy(target, source)
	return err
}
