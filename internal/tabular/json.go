package tabular

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/terminal"
)

// jsonWriter writes an array with an object on each line, in the order of the columns.
type jsonWriter struct {
	out     *bufio.Writer
	columns []Column
	hasRows bool

	encoded bytes.Buffer
	encoder *json.Encoder
}

func newJSONWriter(out io.Writer, columns []Column) *jsonWriter {
	w := &jsonWriter{out: bufio.NewWriter(out), columns: columns}
	w.encoder = json.NewEncoder(&w.encoded)
	w.encoder.SetEscapeHTML(false)
	w.out.WriteByte('[')
	return w
}

// Write checks only its last write, since a bufio.Writer keeps its first error.
func (w *jsonWriter) Write(values []any) error {
	if w.hasRows {
		w.out.WriteByte(',')
	}
	w.hasRows = true
	w.out.WriteString("\n  {")
	for i, value := range values {
		if i > 0 {
			w.out.WriteString(", ")
		}
		if err := w.writeValue(w.columns[i].Name); err != nil {
			return err
		}
		w.out.WriteString(": ")
		if err := w.writeValue(value); err != nil {
			return err
		}
	}
	return w.out.WriteByte('}')
}

func (w *jsonWriter) writeValue(value any) error {
	if moment, isTime := value.(time.Time); isTime {
		value = fullText(moment)
	}
	w.encoded.Reset()
	if err := w.encoder.Encode(value); err != nil {
		return err
	}
	w.out.WriteString(terminal.PrintableJSON(strings.TrimSuffix(w.encoded.String(), "\n")))
	return nil
}

func (w *jsonWriter) Close() error {
	if w.hasRows {
		w.out.WriteByte('\n')
	}
	w.out.WriteString("]\n")
	return w.out.Flush()
}
