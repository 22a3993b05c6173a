package load

import (
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load/internal/columnar"
	"github.com/joblake/joblake/schemas"
)

// Encoder gathers rows of one table and encodes them as a row group. Several
// can work on one file at once.
type Encoder struct{ encoder *columnar.Encoder }

// NewEncoder returns an encoder for rows of table.
func NewEncoder(table *schemas.Table) *Encoder { return &Encoder{encoder: columnar.NewEncoder(table)} }

// Append adds one row, given whole or in parts.
func (e *Encoder) Append(parts ...schemas.Row) { e.encoder.Append(parts...) }

// Marshal turns the rows appended since the last call into the bytes that
// [Writer.Write] takes, or nil if there are no rows. They are valid
// until the next call.
func (e *Encoder) Marshal() ([]byte, error) {
	encoded, err := e.encoder.Flush()
	if err != nil {
		return nil, err
	}
	return encoded.Marshal()
}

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

// Write adds a row group from [Encoder.Marshal].
func (w *Writer) Write(marshalled []byte) error {
	if marshalled == nil {
		return nil
	}
	rows, err := columnar.UnmarshalRowGroup(marshalled)
	if err != nil {
		return err
	}
	return w.parquet.Write(rows)
}

// Staged describes the file, once it is closed.
func (w *Writer) Staged() StagedFile { return w.staged }

// Close finishes the file and makes it durable.
func (w *Writer) Close() error {
	err := w.parquet.Close()
	facts := &w.staged.Facts
	facts.SizeBytes, facts.Rows, facts.Checksum = w.output.sizeBytes, w.parquet.Rows(), checksum(w.output.hash.Sum64())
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
