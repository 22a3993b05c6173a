package load

import (
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/joblake/joblake/load/internal/columnar"
	"github.com/joblake/joblake/schemas"
)

// Query chooses what to read of a file. A row must pass each choice that is not
// nil, so an empty list that is not nil keeps no row.
type Query struct {
	// Columns names the columns to read, or is nil for all.
	Columns []string
	// JobRanges, unless nil, keeps only the rows whose job_number or
	// raw_job_number lies in one of them. Ranges include both ends, and must be
	// sorted and disjoint.
	JobRanges [][2]int64
	// RowGroups, unless nil, keeps only the rows of those row groups, which count
	// from 0. They are read in the order of the file. See [File.RowGroups].
	RowGroups []int
	// Match, unless nil, keeps only the rows that it matches. The other columns
	// are then read for those rows alone.
	Match *TextMatch
}

// TextMatch matches a row that has any of Texts in any of Columns, which hold
// text. Texts must be sorted.
type TextMatch struct{ Columns, Texts []string }

func (q Query) filter() columnar.Filter {
	filter := columnar.Filter{Numbers: q.JobRanges}
	if q.Match != nil {
		// Never nil, so that a match without columns keeps no row.
		filter.TextColumns, filter.Texts = append([]string{}, q.Match.Columns...), q.Match.Texts
	}
	return filter
}

// Scan visits rows of a file. The row is reused, but its strings stay valid.
func Scan[T any](table *schemas.TableOf[T], file File, query Query, visit func(*T) error) error {
	return scan(table.Table, file, query, columnar.Structs[T], visit)
}

// ScanPacked is [Scan] for a caller that wants packed rows. They stay valid.
func ScanPacked(table *schemas.Table, file File, query Query, visit func(schemas.Row) error) error {
	return scan(table, file, query, (*columnar.Batch).Packed, visit)
}

func scan[Row any](
	table *schemas.Table, file File, query Query, rowsOf func(*columnar.Batch) iter.Seq[Row], visit func(Row) error,
) error {
	filter := query.filter()
	return file.eachGroup(table, filter, query.RowGroups, func(reader *columnar.Reader, group int) (visitErr error) {
		err := reader.ReadGroup(group, query.Columns, filter, func(batch *columnar.Batch) bool {
			for row := range rowsOf(batch) {
				if visitErr = visit(row); visitErr != nil {
					return false
				}
			}
			return true
		})
		if err != nil {
			return damaged(file, err)
		}
		return visitErr
	})
}

// RowGroups returns, in order, the row groups whose statistics allow rows that
// query keeps. It reads only the footer, and not even that if the manifest rules
// the file out. The list is never nil, so it can serve as [Query.RowGroups].
func (f File) RowGroups(table *schemas.Table, query Query) ([]int, error) {
	groups := []int{}
	err := f.eachGroup(table, query.filter(), query.RowGroups, func(_ *columnar.Reader, group int) error {
		groups = append(groups, group)
		return nil
	})
	return groups, err
}

// eachGroup visits the row groups that may hold rows which filter keeps, among
// those chosen, or among all if chosen is nil.
func (f File) eachGroup(
	table *schemas.Table, filter columnar.Filter, chosen []int, visit func(*columnar.Reader, int) error,
) error {
	if !filter.MayKeep(f.facts.bounds()) {
		return nil
	}
	input, reader, err := openParquet(table, f)
	if err != nil {
		return err
	}
	defer input.Close()
	for _, group := range chosen {
		if group < 0 || group >= reader.Groups() {
			return fmt.Errorf("%s has no row group %d; it has %d, counted from 0", f.Path, group, reader.Groups())
		}
	}
	for group := range reader.Groups() {
		if chosen != nil && !slices.Contains(chosen, group) {
			continue
		}
		mayHold, err := reader.MayHold(group, filter)
		if err != nil {
			return damaged(f, err)
		}
		if !mayHold {
			continue
		}
		if err := visit(reader, group); err != nil {
			return err
		}
	}
	return nil
}

func openParquet(table *schemas.Table, file File) (*os.File, *columnar.Reader, error) {
	input, err := file.open()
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
	err = json.Unmarshal([]byte(text), &written)
	return written, err == nil
}
