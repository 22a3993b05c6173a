package load

import (
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load/internal/columnar"
	"github.com/joblake/joblake/schemas"
)

// Encoder gathers packed rows of one table, and marshals them as a row group for [Writer.Write].
type Encoder = columnar.Encoder

// NewEncoder returns an encoder for rows of table.
func NewEncoder(table *schemas.Table) *Encoder { return columnar.NewEncoder(table) }

// Writer writes one file into staging.
type Writer struct {
	table   *schemas.Table
	staged  StagedFile
	output  checksummed
	parquet *columnar.Writer
}

type checksummed struct {
	file      DiskFile // nil when only inspecting
	hash      *xxh3.Hasher
	sizeBytes int64
}

func (c *checksummed) Write(data []byte) (int, error) {
	c.sizeBytes += int64(len(data))
	if c.file == nil {
		return len(data), nil
	}
	return io.MultiWriter(c.hash, c.file).Write(data)
}

// Write adds a row group that an [Encoder] has marshalled, unless it is nil.
func (w *Writer) Write(marshalled []byte) error { return w.parquet.Write(marshalled) }

// Staged describes the file, once it is closed.
func (w *Writer) Staged() StagedFile { return w.staged }

// Close finishes the file and makes it durable.
func (w *Writer) Close() error {
	err := w.parquet.Close()
	facts := &w.staged.Facts
	facts.SizeBytes = w.output.sizeBytes
	facts.Rows = w.parquet.Rows()
	facts.Checksum = checksum(w.output.hash.Sum64())
	for i, column := range columnar.NumberColumns {
		facts.Numbers[i] = w.parquet.Range(column)
	}
	facts.Times = w.parquet.TimeRange()
	for _, column := range markColumns {
		if w.table == schemas.Jobs.Table && w.parquet.IsMarked(column) {
			facts.Marks = append(facts.Marks, column)
		}
	}
	file := w.output.file
	w.parquet, w.output.file = nil, nil
	if file == nil {
		return err
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// Abort gives up on the file, unless it is closed.
func (w *Writer) Abort() {
	if w.output.file != nil {
		w.output.file.Close()
		w.output.file = nil
	}
}
