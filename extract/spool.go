package extract

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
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

// Keep copies a stream into SpoolDir, and returns its File with CopyPath set. Any
// Reader, also in another process, can then read that File until this Reader is
// closed. Other files are returned as they are.
func (r *Reader) Keep(ctx context.Context, file File) (File, error) {
	if !file.Stream || file.CopyPath != "" {
		return file, nil
	}
	copied, err := r.startSpool(file.Path)
	if err != nil {
		return file, err
	}
	select {
	case <-ctx.Done():
		return file, ctx.Err()
	case <-copied.done:
	}
	if copied.err != nil {
		return file, copied.err
	}
	// Another process may have another working directory.
	file.CopyPath, err = filepath.Abs(copied.path)
	return file, scratchError(err)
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
		return nil, scratchError(err)
	}
	copied := &spool{done: make(chan struct{}), path: target.Name()}
	if r.spools == nil {
		r.spools = map[string]*spool{}
	}
	r.spools[stream] = copied
	go func() {
		defer close(copied.done)
		copied.err = errors.Join(r.copyStream(scratchWriter{target}, stream), scratchError(target.Close()))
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
