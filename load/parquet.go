package load

import (
	"fmt"
	"io"

	"github.com/joblake/joblake/load/internal/columnar"
	"github.com/joblake/joblake/schemas"
)

// DateType is a type of column that answers have, and the lake does not. Its
// cells are integers that count days from 1970.
const DateType = columnar.DateType

// ParquetWriter writes a file outside the lake, such as an export, with the lake's encoder.
type ParquetWriter struct {
	file    *columnar.Writer
	encoder *Encoder
	// held is the rows of the row group being gathered, to which the encoder refers.
	held     []byte
	startErr error
}

const (
	// rowGroupBytes is the size of a [ParquetWriter]'s row groups, as packed rows.
	rowGroupBytes = 8 << 20
	// maxColumns is as many as a packed row can have.
	maxColumns = 127
)

// NewParquetWriter starts a file with the columns of table. Write and Close return any error.
func NewParquetWriter(output io.Writer, table *schemas.Table) *ParquetWriter {
	if len(table.Columns) > maxColumns {
		err := fmt.Errorf("a Parquet file can be written with at most %d columns, not %d; use CSV",
			maxColumns, len(table.Columns))
		return &ParquetWriter{startErr: err}
	}
	file, err := columnar.NewWriter(output, table, "", "")
	return &ParquetWriter{file: file, encoder: NewEncoder(table), held: make([]byte, 0, rowGroupBytes), startErr: err}
}

// Write adds a copy of a row.
func (w *ParquetWriter) Write(row schemas.Row) error {
	if w.startErr != nil {
		return w.startErr
	}
	if len(w.held)+len(row) > rowGroupBytes {
		if err := w.endRowGroup(); err != nil {
			return err
		}
	}
	start := len(w.held)
	w.held = append(w.held, row...)
	w.encoder.Append(schemas.Borrow(w.held[start:]))
	return nil
}

func (w *ParquetWriter) endRowGroup() error {
	marshalled, err := w.encoder.Marshal()
	if err != nil {
		return err
	}
	w.held = w.held[:0]
	return w.file.Write(marshalled)
}

// Close writes what is left. It does not close the output.
func (w *ParquetWriter) Close() error {
	if w.startErr != nil {
		return w.startErr
	}
	if err := w.endRowGroup(); err != nil {
		return err
	}
	return w.file.Close()
}
