package extract

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// CopyStream copies standard input or a named pipe into a new file in dir, and returns that
// file's absolute path, for [File.CopyPath]. The caller deletes it. A nil stdin is [os.Stdin].
func CopyStream(ctx context.Context, streamPath string, stdin io.Reader, dir string) (string, error) {
	target, err := os.CreateTemp(dir, "stream-")
	if err != nil {
		return "", scratchError(err)
	}
	// Nothing can interrupt a read from a silent pipe, so that is left to a goroutine of its own.
	done := make(chan error, 1)
	go func() {
		err := readStream(scratchWriter{target}, streamPath, stdin)
		done <- errors.Join(err, scratchError(target.Close()))
	}()
	select {
	case <-ctx.Done():
		err = ctx.Err()
	case err = <-done:
	}
	if err != nil {
		os.Remove(target.Name())
		return "", err
	}
	// A task in another process may have another working directory.
	path, err := filepath.Abs(target.Name())
	return path, scratchError(err)
}

func readStream(target io.Writer, streamPath string, stdin io.Reader) error {
	source := stdin
	if streamPath != stdinPath {
		pipe, err := os.Open(streamPath)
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
