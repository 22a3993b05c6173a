package query

import (
	"bufio"
	"fmt"
	"os"

	"github.com/joblake/joblake/schemas"
)

// overflow is a temporary file for the rows of a long list while it is sorted. Its zero value
// is ready to use, and makes the file only for the first row.
type overflow struct {
	file      *os.File
	out       *bufio.Writer
	sizeBytes int64
}

// extent is where a row lies in an overflow.
type extent struct{ offset, sizeBytes int64 }

func (o *overflow) add(row schemas.Row) (_ extent, err error) {
	if o.file == nil {
		if o.file, err = os.CreateTemp("", "etl-"); err != nil {
			return extent{}, overflowError(err)
		}
		// Without a name it goes with the process, however that ends.
		if err := os.Remove(o.file.Name()); err != nil {
			return extent{}, overflowError(err)
		}
		o.out = bufio.NewWriter(o.file)
	}
	at := extent{o.sizeBytes, int64(len(row))}
	o.sizeBytes += at.sizeBytes
	_, err = o.out.WriteString(string(row))
	return at, overflowError(err)
}

func (o *overflow) read(at extent) (schemas.Row, error) {
	row := make([]byte, at.sizeBytes)
	err := o.out.Flush()
	if err == nil {
		_, err = o.file.ReadAt(row, at.offset)
	}
	return schemas.Borrow(row), overflowError(err)
}

func (o *overflow) close() {
	if o.file != nil {
		o.file.Close()
	}
}

func overflowError(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("sorting so many jobs takes a temporary file (%w); name another folder in TMPDIR, or give a --limit", cause)
}
