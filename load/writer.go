package load

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load/internal/columnar"
	"github.com/joblake/joblake/schemas"
)

// Encoder gathers rows of one table and encodes them as a row group. Several
// can work on one file at once.
type Encoder struct {
	encoder *columnar.Encoder
	encoded columnar.RowGroup
}

// NewEncoder returns an encoder for rows of table.
func NewEncoder(table *schemas.Table) *Encoder { return &Encoder{encoder: columnar.NewEncoder(table)} }

// Append adds one row, given whole or in parts.
func (e *Encoder) Append(parts ...schemas.Row) { e.encoder.Append(parts...) }

// Encode turns the rows appended since the last call into the row group that
// [Writer.Write] takes.
func (e *Encoder) Encode() (err error) {
	e.encoded, err = e.encoder.Flush()
	return err
}

// Writer writes one file into staging.
type Writer struct {
	table   *schemas.Table
	target  File
	staged  string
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

// Create starts the file of table with the given month and name.
// It is safe for concurrent use.
func (m *Commit) Create(table *schemas.Table, month, name string) (_ *Writer, err error) {
	lake := m.cluster.lake
	w := &Writer{table: table, target: lake.file(table, m.cluster.name, month, name), staged: m.stagedName()}
	w.output.hash = xxh3.New()
	footer, err := json.Marshal(lake.version)
	if err != nil {
		return nil, err
	}
	if m.cluster.writable {
		if w.output.file, err = lake.disk.Create(lake.path(w.staged)); err != nil {
			return nil, err
		}
	}
	if w.parquet, err = columnar.NewWriter(&w.output, table, versionKey, string(footer)); err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}

// Write adds the row group that the encoder last encoded.
func (w *Writer) Write(rows *Encoder) error { return w.parquet.Write(rows.encoded) }

// Close finishes the file and makes it durable.
func (w *Writer) Close() error {
	err := w.parquet.Close()
	facts := &w.target.facts
	facts.SizeBytes, facts.Rows, facts.Checksum = w.output.sizeBytes, w.parquet.Rows(), checksum(w.output.hash.Sum64())
	for i, column := range columnar.NumberColumns {
		facts.Numbers[i] = w.parquet.Range(column)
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
