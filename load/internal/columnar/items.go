package columnar

import (
	"bytes"
	"errors"

	"github.com/joblake/joblake/schemas"
)

var errUnpairedKeys = errors.New("its keys and values differ in number")

// items collects the strings that the wanted rows have in one leaf of a list or map.
type items struct {
	wanted []int
	// counts has the number of strings in each wanted row, or nullCount.
	counts []int32
	// next is the first wanted row that may have strings in a later page.
	next int

	text []byte
	ends []int
	// take has returned this many strings and bytes.
	taken, takenBytes int
}

// addPage copies the wanted rows' strings, and steps over the levels of other rows.
func (it *items) addPage(page *decodedPage) {
	// Other writers may let a page begin in the middle of a row.
	row := page.firstRow - 1
	for start, end := 0, 0; start < len(page.repetitions); start = end {
		if page.repetitions[start] == 0 {
			row++
		}
		end = len(page.repetitions)
		if more := bytes.IndexByte(page.repetitions[start+1:], 0); more >= 0 {
			end = start + 1 + more
		}
		if it.wanted[it.next] < row {
			if it.next == len(it.wanted)-1 {
				return
			}
			it.next++
		}
		if it.wanted[it.next] == row {
			it.addLevels(page, start, end)
		}
	}
}

// addLevels copies the strings of one row, whose levels lie from start to before end.
func (it *items) addLevels(page *decodedPage, start, end int) {
	if page.definitions[start] < levelPresent {
		return
	}
	it.counts[it.next] = max(it.counts[it.next], 0)
	if page.definitions[start] < levelItem {
		return
	}
	it.counts[it.next] += int32(end - start)
	ends := extend(&it.ends, end-start)
	for i := range ends {
		if value, ok := page.valueAt(start + i); ok {
			text := page.textAt(value)
			it.text = append(withRoom(it.text, len(text)), text...)
		}
		ends[i] = len(it.text)
	}
}

// take returns the next string, once every page is added.
func (it *items) take() string {
	start := it.takenBytes
	it.takenBytes = it.ends[it.taken]
	it.taken++
	return string(schemas.Borrow(it.text[start:it.takenBytes]))
}
