package load

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/joblake/joblake/load/internal/columnar"
	"github.com/joblake/joblake/schemas"
)

// Query chooses what to read of a file.
type Query struct {
	// Columns names the columns to read, or is nil for all.
	Columns []string
	// JobNumbers, unless nil, keeps only the rows whose job_number or
	// raw_job_number is among them. It must be sorted.
	JobNumbers []int64
}

// Scan visits rows of a file. The row is reused, but its strings stay valid.
func Scan[T any](table *schemas.TableOf[T], file File, query Query, visit func(*T) error) error {
	var row T
	return ScanPacked(table.Table, file, query, func(packed schemas.Row) error {
		table.Unpack(packed, &row)
		return visit(&row)
	})
}

// ScanPacked is [Scan] for rows that need not be unpacked.
func ScanPacked(table *schemas.Table, file File, query Query, visit func(schemas.Row) error) error {
	if query.JobNumbers != nil && !file.facts.mayHold(query.JobNumbers) {
		return nil
	}
	input, reader, err := openParquet(table, file)
	if err != nil {
		return err
	}
	defer input.Close()
	for group := range reader.Groups() {
		rows, err := reader.ReadGroup(group, query.Columns, query.JobNumbers)
		if err != nil {
			return damaged(file, err)
		}
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return nil
}

func openParquet(table *schemas.Table, file File) (*os.File, *columnar.Reader, error) {
	input, err := os.Open(file.Path)
	if err != nil {
		return nil, nil, err
	}
	info, err := input.Stat()
	if err != nil {
		input.Close()
		return nil, nil, err
	}
	reader, err := columnar.NewReader(input, info.Size(), table)
	if err != nil {
		input.Close()
		return nil, nil, damaged(file, err)
	}
	return input, reader, nil
}

func damaged(file File, cause error) error {
	return fmt.Errorf("%s cannot be read (%w); etl verify says how to mend it", file.Path, cause)
}

func fileVersion(table *schemas.Table, file File) (written version, ok bool) {
	input, reader, err := openParquet(table, file)
	if err != nil {
		return version{}, false
	}
	defer input.Close()
	text, _ := reader.Lookup(versionKey)
	return written, json.Unmarshal([]byte(text), &written) == nil
}
