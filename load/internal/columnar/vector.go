package columnar

import (
	"bytes"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/joblake/joblake/schemas"
)

// vector holds what some rows have in one leaf. Its slices are reused, but its
// strings stay valid.
type vector struct {
	// A plain column has a number or a text for each row, whose zero is NULL.
	numbers []schemas.Number
	texts   []string
	// A list or map has the texts of all rows end to end, and here each row's
	// count of them, or nullCount.
	counts []int32

	// wanted holds the rows' numbers in their row group, in order. Those before
	// wanted[next] are done.
	wanted []int
	next   int
	// dictionary is a copy of the chunk's, which the texts of all its pages share.
	dictionary string
	levels     []int32
}

func (v *vector) reset(wanted []int) {
	*v = vector{
		numbers: v.numbers[:0], texts: v.texts[:0], counts: v.counts[:0], levels: v.levels,
		wanted: wanted,
	}
}

// addValues takes the wanted rows from a page of a plain column.
func (v *vector) addValues(page *decodedPage) {
	rows := v.wanted[v.next:]
	count, _ := slices.BinarySearch(rows, page.endRow)
	v.next += count
	levels := resize(&v.levels, count)
	for i := range levels {
		levels[i] = int32(rows[i] - page.firstRow)
	}
	if places := page.findPlaces(levels); page.kind == encoding.ByteArray {
		v.addTexts(page, places)
	} else {
		v.addNumbers(page, places)
	}
}

// addItems takes the wanted rows from a page of a list or map.
func (v *vector) addItems(page *decodedPage) {
	v.levels = v.levels[:0]
	// Other writers may let a page begin in the middle of a row.
	row := page.firstRow - 1
	for start, end := 0, 0; start < len(page.repetitions); start = end {
		end = endOfRow(page.repetitions, start)
		if page.repetitions[start] == 0 {
			row++
		}
		if v.next < len(v.wanted) && v.wanted[v.next] < row {
			v.next++
		}
		if v.next == len(v.wanted) {
			break
		}
		if v.wanted[v.next] == row && page.definitions[start] >= levelPresent {
			v.noteItems(page, start, end)
		}
	}
	v.addTexts(page, page.findPlaces(v.levels))
}

// endOfRow returns the level at which the next row begins, or else the page's end.
func endOfRow(repetitions []byte, start int) int {
	if more := bytes.IndexByte(repetitions[start+1:], 0); more >= 0 {
		return start + 1 + more
	}
	return len(repetitions)
}

// noteItems counts the items of the current row, whose levels lie from start to before end.
func (v *vector) noteItems(page *decodedPage, start, end int) {
	if isEmpty := page.definitions[start] < levelItem; isEmpty {
		v.counts[v.next] = 0
		return
	}
	v.counts[v.next] = max(v.counts[v.next], 0) + int32(end-start)
	levels := extend(&v.levels, end-start)
	for i := range levels {
		levels[i] = int32(start + i)
	}
}

func (v *vector) addNumbers(page *decodedPage, places []int32) {
	numbers := extend(&v.numbers, len(places))
	for i, place := range places {
		switch {
		case place == nullPlace:
			numbers[i] = schemas.Number{}
		case page.kind == encoding.Int64:
			numbers[i] = schemas.Number(schemas.IntOf(page.ints[place]))
		case page.kind == encoding.Double:
			numbers[i] = schemas.Number(schemas.FloatOf(page.floats[place]))
		default:
			numbers[i] = schemas.Number(schemas.BoolOf(page.bits[place/8]>>(place%8)&1 == 1))
		}
	}
}

func (v *vector) addTexts(page *decodedPage, places []int32) {
	texts := extend(&v.texts, len(places))
	clear(texts)
	if page.indexes == nil {
		copyTexts(page, places, texts)
		return
	}
	if v.dictionary == "" {
		v.dictionary = string(page.text)
	}
	for i, place := range places {
		if place != nullPlace {
			texts[i] = v.dictionary[page.offsets[place]:page.offsets[place+1]]
		}
	}
}

// copyTexts sets texts to parts of one new string. That holds no other value of
// the page, so a caller who keeps a few rows of each file keeps little memory.
func copyTexts(page *decodedPage, places []int32, texts []string) {
	sizeBytes := 0
	for _, place := range places {
		if place != nullPlace {
			sizeBytes += len(page.textAt(place))
		}
	}
	var all strings.Builder
	all.Grow(sizeBytes)
	for i, place := range places {
		if place != nullPlace {
			start := all.Len()
			all.Write(page.textAt(place))
			texts[i] = all.String()[start:]
		}
	}
}
