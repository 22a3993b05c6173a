package extract

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// ErrScratch is wrapped by every error that comes from [Reader.SpoolDir], such as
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

// restCopy keeps what source gives in a file, so that content is decompressed
// once however many passes read it.
type restCopy struct {
	dir    string
	source io.Reader
	// end is io.EOF or the error that ended the copy, and nil if there is more.
	end error

	file      *os.File
	sizeBytes int64
}

// extend reads on from source, into both buffer and the file.
func (c *restCopy) extend(buffer []byte) (int, error) {
	if c.end != nil {
		return 0, c.end
	}
	read, err := c.source.Read(buffer)
	c.end = err
	if err := c.write(buffer[:read]); err != nil {
		read, c.end = 0, scratchError(err)
	}
	c.sizeBytes += int64(read)
	return read, c.end
}

func (c *restCopy) write(data []byte) error {
	if c.file == nil {
		file, err := os.CreateTemp(c.dir, "unpacked-")
		if err != nil {
			return err
		}
		c.file = file
		// A file without a name is freed when it is closed, even by a crash.
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	_, err := c.file.Write(data)
	return err
}

func (c *restCopy) close() {
	if c.file != nil {
		c.file.Close()
	}
}

// restReader is one pass: it reads what earlier passes copied, and then copies on.
type restReader struct {
	*restCopy
	offsetBytes int64
}

func (r *restReader) Read(buffer []byte) (read int, err error) {
	if copiedBytes := r.sizeBytes - r.offsetBytes; copiedBytes > 0 {
		read, err = r.file.ReadAt(buffer[:min(int64(len(buffer)), copiedBytes)], r.offsetBytes)
		if errors.Is(err, io.EOF) {
			err = errors.New("the copy is shorter than what was written to it")
		}
		err = scratchError(err)
	} else {
		read, err = r.extend(buffer)
	}
	r.offsetBytes += int64(read)
	return read, err
}
