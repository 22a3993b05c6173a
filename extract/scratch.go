package extract

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// ErrScratch is wrapped by every error that comes from a scratch folder, such as
// a full disk. It says nothing against the file that was being read.
var ErrScratch = errors.New("cannot keep a copy in the scratch folder")

func scratchError(cause error) error {
	switch {
	case cause == nil:
		return nil
	case errors.Is(cause, fs.ErrNotExist):
		// A missing folder or copy must not read as an input that has vanished.
		return fmt.Errorf("%w: %s", ErrScratch, cause.Error())
	default:
		return fmt.Errorf("%w: %w", ErrScratch, cause)
	}
}

// scratchWriter tells a failure to write a copy from one to read its source.
type scratchWriter struct{ file io.Writer }

func (w scratchWriter) Write(data []byte) (int, error) {
	written, err := w.file.Write(data)
	return written, scratchError(err)
}

// scratchFile keeps what a stream gives. It has no name, so it is freed when it is closed, even by a crash.
type scratchFile struct {
	dir    string
	file   *os.File
	buffer []byte
}

// extend adds one read of stream to the file, and returns what that read did.
func (s *scratchFile) extend(stream io.Reader) (int, error) {
	if s.file == nil {
		if err := s.create(); err != nil {
			return 0, scratchError(err)
		}
	}
	count, readErr := stream.Read(s.buffer)
	if _, err := s.file.Write(s.buffer[:count]); err != nil {
		return 0, scratchError(err)
	}
	return count, readErr
}

func (s *scratchFile) create() (err error) {
	const bufferBytes = 128 << 10
	s.buffer = make([]byte, bufferBytes)
	s.file, err = os.CreateTemp(s.dir, "unpacked-")
	if err != nil {
		return err
	}
	return os.Remove(s.file.Name())
}

func (s *scratchFile) close() {
	if s.file != nil {
		s.file.Close()
	}
}
