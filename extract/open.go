package extract

import (
	"errors"
	"io"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// openFile is a file that is open for reading. An [os.File] would be offered to the poller
// and given a finalizer, which an archive of many small logs pays for each of them.
type openFile struct {
	path       string
	descriptor int

	sizeBytes int64
	modified  time.Time
	isRegular bool
}

func open(file File) (*openFile, error) {
	if file.Stream {
		opened, err := openPath(file.CopyPath)
		return opened, scratchError(err)
	}
	return openPath(file.Path)
}

func openPath(path string) (*openFile, error) {
	f := &openFile{path: path}
	err := f.call("open", func() (err error) {
		// Without O_NONBLOCK, a pipe that has taken the file's place would hang the run.
		f.descriptor, err = unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if err := f.call("stat", func() error { return unix.Fstat(f.descriptor, &stat) }); err != nil {
		f.close()
		return nil, err
	}
	f.sizeBytes, f.modified = stat.Size, time.Unix(stat.Mtim.Unix())
	f.isRegular = stat.Mode&unix.S_IFMT == unix.S_IFREG
	return f, nil
}

// ReadAt fills buffer, or gives an error.
func (f *openFile) ReadAt(buffer []byte, offsetBytes int64) (filled int, err error) {
	for filled < len(buffer) {
		var count int
		err = f.call("read", func() (err error) {
			count, err = unix.Pread(f.descriptor, buffer[filled:], offsetBytes+int64(filled))
			return err
		})
		if err != nil {
			return filled, err
		}
		if count == 0 {
			return filled, io.EOF
		}
		filled += count
	}
	return filled, nil
}

// close must wait for the last read, since the next file may get the same descriptor.
func (f *openFile) close() { _ = unix.Close(f.descriptor) } // Nothing was written.

// call makes a system call, and words its error as package os does.
func (f *openFile) call(name string, systemCall func() error) error {
	if err := uninterrupted(systemCall); err != nil {
		return &fs.PathError{Op: name, Path: f.path, Err: err}
	}
	return nil
}

// uninterrupted repeats a system call that a signal has interrupted.
func uninterrupted(systemCall func() error) error {
	for {
		if err := systemCall(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
