// Package tabular writes the rows of an answer as a table, CSV, JSON or Parquet.
// Whatever a text holds, it stays text in a spreadsheet and on a terminal.
package tabular

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// The formats.
const (
	Table   = "table"
	CSV     = "csv"
	JSON    = "json"
	Parquet = "parquet"
)

// DateType is the type of a column whose values are texts such as 2025-03-31.
const DateType = load.DateType

// Column describes one column of an answer.
type Column struct {
	Name string
	// Heading, unless empty, takes the place of Name in a table for people.
	Heading string
	Type    schemas.Type
	// Show, if set, puts a value that is neither NULL nor "" for the format [Table]. The other
	// formats always have full precision.
	Show func(value any) string
}

// Writer writes rows. A table is kept until Close; the other formats are streamed.
type Writer interface {
	// Write takes a value for each column: a string, int64, float64, bool, time.Time or
	// []string, a json.Number for a decimal, or nil for NULL. The slice may be reused.
	Write(values []any) error
	// Close writes what is left. It does not close the output.
	Close() error
}

// NewWriter returns a writer of one of the formats. A table shows times in zone; the
// other formats have them in UTC.
func NewWriter(out io.Writer, format string, columns []Column, zone *time.Location) Writer {
	switch format {
	case CSV:
		return newCSVWriter(out, columns)
	case JSON:
		return newJSONWriter(out, columns)
	case Parquet:
		return newParquetWriter(out, columns)
	default:
		return newTableWriter(out, columns, zone)
	}
}

// WriteAll writes rows and closes w.
func WriteAll(w Writer, rows [][]any) error {
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			return err
		}
	}
	return w.Close()
}

// fullText returns a value in full precision, and "" for NULL.
func fullText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case json.Number:
		return string(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case time.Time:
		return value.UTC().Format(time.RFC3339Nano)
	case []string:
		return strings.Join(value, ",")
	default:
		return fmt.Sprint(value)
	}
}
