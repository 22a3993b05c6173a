package columnar

import (
	"fmt"
	"slices"
	"sort"

	"github.com/joblake/joblake/schemas"
)

// NumberColumns are the columns by which rows can be selected.
var NumberColumns = [...]string{"job_number", "raw_job_number"}

// Bounds holds the range of each of [NumberColumns] in a file or row group.
type Bounds [len(NumberColumns)]Range

// NumberSet is sorted, disjoint ranges of numbers, with both ends included.
type NumberSet [][2]int64

// search returns the first range that does not end before number, or len(s).
func (s NumberSet) search(number int64) int {
	return sort.Search(len(s), func(i int) bool { return s[i][1] >= number })
}

func (s NumberSet) meets(r Range) bool {
	at := s.search(r[0])
	return r[0] <= r[1] && at < len(s) && s[at][0] <= r[1]
}

// around returns the range of the set that holds number, or else the gap that does.
func (s NumberSet) around(number int64) (_ Range, isInSet bool) {
	at := s.search(number)
	if at < len(s) && s[at][0] <= number {
		return s[at], true
	}
	gap := FullRange
	if at > 0 {
		gap[0] = s[at-1][1] + 1
	}
	if at < len(s) {
		gap[1] = s[at][0] - 1
	}
	return gap, false
}

// Filter keeps the rows that pass all its tests. The zero Filter keeps every row.
type Filter struct {
	// Unless Numbers is nil, a row must have one of them in one of [NumberColumns].
	Numbers NumberSet
	// Unless TextColumns is nil, a row must have one of the sorted Texts in one of them.
	TextColumns, Texts []string
}

// MayKeep reports whether the filter may keep a row within bounds.
func (f Filter) MayKeep(bounds Bounds) bool {
	return f.Numbers == nil || slices.ContainsFunc(bounds[:], f.Numbers.meets)
}

// MayHold reports whether, by its statistics, a row group may hold a row that filter keeps.
func (r *Reader) MayHold(group int, filter Filter) (_ bool, err error) {
	defer asError(&err)
	if filter.Numbers == nil {
		return true, nil
	}
	var bounds Bounds
	for i, name := range NumberColumns {
		// The statistics of a column of another type would rule out the wrong groups.
		if _, err := r.leaves(schemas.Column{Name: name, Type: schemas.IntType}); err != nil {
			return false, fmt.Errorf("column %s: %w", name, err)
		}
		bounds[i] = rangeOf(&r.file.Metadata().RowGroups[group], name)
	}
	return filter.MayKeep(bounds), nil
}

// selectRows returns the numbers of the rows that filter keeps, in order.
func (r *Reader) selectRows(group int, filter Filter) (rows []int, err error) {
	defer asError(&err)
	if mayHold, err := r.MayHold(group, filter); !mayHold {
		return nil, err
	}
	rows = make([]int, r.rowCount(group))
	for row := range rows {
		rows[row] = row
	}
	if filter.Numbers != nil {
		mayMatch := slices.DeleteFunc(slices.Clone(NumberColumns[:]), func(name string) bool {
			return !filter.Numbers.meets(rangeOf(&r.file.Metadata().RowGroups[group], name))
		})
		rows, err = r.keepMatches(group, rows, mayMatch, schemas.IntType, filter.markNumbers)
	}
	if len(rows) > 0 && filter.TextColumns != nil {
		rows, err = r.keepMatches(group, rows, filter.TextColumns, schemas.TextType, filter.markTexts)
	}
	return rows, err
}

// marker sets matches[i] if row i of a vector passes a test.
type marker func(column *vector, matches []bool)

// keepMatches returns those of rows that mark finds in any of the named columns.
func (r *Reader) keepMatches(group int, rows []int, columns []string, kind schemas.Type, mark marker) ([]int, error) {
	batch, _ := batches.Get().(*Batch)
	defer batches.Put(batch)
	batch.reset(len(rows))
	values, matches := &batch.addColumn(0, kind).vector, make([]bool, len(rows))
	for _, name := range columns {
		leaves, err := r.leaves(schemas.Column{Name: name, Type: kind})
		if leaves != nil && !r.isAllNull(group, leaves[0]) {
			err = r.readLeaf(group, leaves[0], rows, values)
			mark(values, matches)
		}
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", name, err)
		}
	}
	kept := rows[:0]
	for i, row := range rows {
		if matches[i] {
			kept = append(kept, row)
		}
	}
	return kept, nil
}

func (f Filter) markNumbers(column *vector, matches []bool) {
	// Neighbouring rows have close numbers, so one search serves many.
	known, isInSet := emptyRange, false
	for i, cell := range column.numbers {
		if !schemas.Int(cell).Valid() {
			continue
		}
		if number := cell.Int(); number < known[0] || number > known[1] {
			known, isInSet = f.Numbers.around(number)
		}
		matches[i] = matches[i] || isInSet
	}
}

func (f Filter) markTexts(column *vector, matches []bool) {
	for i, text := range column.texts {
		if _, found := slices.BinarySearch(f.Texts, text); found && text != "" {
			matches[i] = true
		}
	}
}
