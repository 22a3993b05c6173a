package columnar

import (
	"fmt"
	"slices"
	"sort"

	"github.com/parquet-go/parquet-go"

	"github.com/joblake/joblake/schemas"
)

// NumberColumns are the columns by which rows can be selected.
var NumberColumns = [...]string{"job_number", "raw_job_number"}

// Bounds holds the range of each of [NumberColumns] in a file or row group.
type Bounds [len(NumberColumns)]Range

// NumberSet is sorted, disjoint ranges of numbers, with both ends included.
type NumberSet [][2]int64

// SetOf returns the set of some sorted numbers.
func SetOf(numbers []int64) NumberSet {
	var set NumberSet
	for _, number := range numbers {
		if last := len(set) - 1; last >= 0 && (number == set[last][1] || number-1 == set[last][1]) {
			set[last][1] = number
		} else {
			set = append(set, [2]int64{number, number})
		}
	}
	return set
}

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
	// A row must have a number of each set in one of [NumberColumns].
	Numbers []NumberSet
	// Unless TextColumns is nil, a row must have one of the sorted Texts in one of them.
	TextColumns, Texts []string
}

// MayKeep reports whether the filter may keep a row within bounds.
func (f Filter) MayKeep(bounds Bounds) bool {
	for _, set := range f.Numbers {
		if !slices.ContainsFunc(bounds[:], set.meets) {
			return false
		}
	}
	return true
}

// MayHold reports whether, by its statistics, a row group may hold a row that filter keeps.
func (r *Reader) MayHold(group int, filter Filter) (_ bool, err error) {
	defer asError(&err)
	if len(filter.Numbers) == 0 {
		return true, nil
	}
	_, bounds, err := r.numberLeaves(group)
	return filter.MayKeep(bounds), err
}

// numberLeaves returns NumberColumns and their bounds. One that the file lacks
// is nil, and has an empty range.
func (r *Reader) numberLeaves(group int) (leaves [len(NumberColumns)]*parquet.Column, bounds Bounds, _ error) {
	for i, name := range NumberColumns {
		found, err := r.leaves(schemas.Column{Name: name, Type: schemas.IntType})
		if err != nil {
			return leaves, bounds, fmt.Errorf("column %s: %w", name, err)
		}
		bounds[i] = emptyRange
		if found != nil {
			leaves[i], bounds[i] = found[0], rangeOf(&r.file.Metadata().RowGroups[group], name)
		}
	}
	return leaves, bounds, nil
}

// selectRows returns the numbers of the rows that filter keeps, in order.
func (r *Reader) selectRows(group int, filter Filter) (_ []int, err error) {
	defer asError(&err)
	wanted, err := r.selectByNumbers(group, filter)
	if len(wanted) == 0 || filter.TextColumns == nil {
		return wanted, err
	}
	matches := make([]bool, len(wanted))
	for _, name := range filter.TextColumns {
		if err := r.markTexts(group, name, filter.Texts, wanted, matches); err != nil {
			return nil, fmt.Errorf("column %s: %w", name, err)
		}
	}
	var matching []int
	for i, row := range wanted {
		if matches[i] {
			matching = append(matching, row)
		}
	}
	return matching, nil
}

// markTexts sets matches[i] if row wanted[i] has one of texts in a column.
func (r *Reader) markTexts(group int, column string, texts []string, wanted []int, matches []bool) error {
	leaves, err := r.leaves(schemas.Column{Name: column, Type: schemas.TextType})
	if leaves == nil {
		return err
	}
	return r.eachValue(group, leaves[0], wanted, func(i int, page *decodedPage, value int) {
		if _, found := slices.BinarySearch(texts, string(schemas.Borrow(page.textAt(value)))); found {
			matches[i] = true
		}
	})
}

func (r *Reader) selectByNumbers(group int, filter Filter) ([]int, error) {
	if mayHold, err := r.MayHold(group, filter); err != nil || !mayHold {
		return nil, err
	}
	rowCount := int(r.file.Metadata().RowGroups[group].NumRows)
	if len(filter.Numbers) == 0 {
		all := make([]int, rowCount)
		for row := range all {
			all[row] = row
		}
		return all, nil
	}
	setsMet := make([]uint8, rowCount)
	for i, set := range filter.Numbers {
		if err := r.countMatches(group, set, setsMet, uint8(i)); err != nil {
			return nil, err
		}
	}
	var wanted []int
	for row, count := range setsMet {
		if int(count) == len(filter.Numbers) {
			wanted = append(withRoom(wanted, 1), row)
		}
	}
	return wanted, nil
}

// countMatches adds one to setsMet for each row that has a number of set, and
// has met all earlier sets.
func (r *Reader) countMatches(group int, set NumberSet, setsMet []uint8, earlierSets uint8) error {
	leaves, bounds, err := r.numberLeaves(group)
	if err != nil {
		return err
	}
	for i, leaf := range leaves {
		if !set.meets(bounds[i]) {
			continue
		}
		err := r.eachPage(group, leaf, func(page *decodedPage) {
			// Neighbouring rows have close numbers, so one search serves many.
			known, isInSet := emptyRange, false
			for row := page.firstRow; row < page.endRow; row++ {
				value, ok := page.valueAt(row - page.firstRow)
				if !ok {
					continue
				}
				if number := page.ints[value]; number < known[0] || number > known[1] {
					known, isInSet = set.around(number)
				}
				if isInSet && setsMet[row] == earlierSets {
					setsMet[row]++
				}
			}
		})
		if err != nil {
			return fmt.Errorf("column %s: %w", NumberColumns[i], err)
		}
	}
	return nil
}
