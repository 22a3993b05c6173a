package columnar

import (
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/joblake/joblake/schemas"
)

// storage is how a leaf's values are gathered.
type storage uint8

const (
	ints storage = iota
	floats
	bools
	dictionaryText
	plainText
)

// leafBuffer gathers one Parquet column of a row group.
type leafBuffer struct {
	storage  storage
	repeated bool
	physical format.Type
	path     []string

	// A plain column has a bit in filled for each row that is not NULL. A list
	// or map has levels for its first repeatedRows. Later rows are NULL.
	filled                   []uint64
	definitions, repetitions []byte
	repeatedRows             int

	numbers    []int64 // floats as their bits
	indexes    []int32
	dictionary textDictionary
	text       textBuffer
}

// addValues takes a batch of a plain column, which starts at firstRow.
func (l *leafBuffer) addValues(from *batch, firstRow int) {
	l.filled = append(append(l.filled, make([]uint64, firstRow/batchRows-len(l.filled))...), from.filled)
	switch rows := from.filled; l.storage {
	case ints, bools:
		numbers := withRoom(l.numbers, batchRows)
		for ; rows != 0; rows &= rows - 1 {
			numbers = append(numbers, from.numbers[bits.TrailingZeros64(rows)].Int())
		}
		l.numbers = numbers
	case floats:
		numbers := withRoom(l.numbers, batchRows)
		for ; rows != 0; rows &= rows - 1 {
			numbers = append(numbers, int64(math.Float64bits(from.numbers[bits.TrailingZeros64(rows)].Float())))
		}
		l.numbers = numbers
	case dictionaryText:
		indexes := withRoom(l.indexes, batchRows)
		for ; rows != 0; rows &= rows - 1 {
			indexes = append(indexes, l.dictionary.lookup(from.texts[bits.TrailingZeros64(rows)]))
		}
		l.indexes = indexes
	case plainText:
		for ; rows != 0; rows &= rows - 1 {
			l.text.add(from.texts[bits.TrailingZeros64(rows)])
		}
	}
}

// addItems takes a batch of a list, or of a map whose values go to another
// leaf. That one shares the levels of the keys.
func (l *leafBuffer) addItems(from *batch, firstRow int, values *leafBuffer) {
	for rows := from.filled; rows != 0; rows &= rows - 1 {
		at := bits.TrailingZeros64(rows)
		l.padItems(firstRow + at)
		l.repeatedRows++
		before := len(l.indexes)
		for item, items := "", schemas.Items(from.texts[at]); items != ""; {
			item, items = items.Cut()
			l.indexes = append(withRoom(l.indexes, 1), l.dictionary.lookup(item))
			if values != nil {
				item, items = items.Cut()
				values.text.add(item)
			}
		}
		count := len(l.indexes) - before
		l.definitions = append(withRoom(l.definitions, count+1), byte(levelPresent+min(count, 1)))
		l.repetitions = append(withRoom(l.repetitions, count+1), 0)
		for range count - 1 {
			l.definitions, l.repetitions = append(l.definitions, levelItem), append(l.repetitions, 1)
		}
	}
}

// padItems gives a list or map NULLs up to a row.
func (l *leafBuffer) padItems(rows int) {
	for ; l.repeatedRows < rows; l.repeatedRows++ {
		l.definitions, l.repetitions = append(l.definitions, 0), append(l.repetitions, 0)
	}
}

func (l *leafBuffer) valueCount() int { return len(l.numbers) + len(l.indexes) + l.text.count() }

func (l *leafBuffer) reset() {
	l.filled, l.definitions, l.repetitions, l.repeatedRows = l.filled[:0], l.definitions[:0], l.repetitions[:0], 0
	l.numbers, l.indexes = l.numbers[:0], l.indexes[:0]
	l.dictionary.reset()
	l.text.reset()
}

// withRoom doubles a buffer that is short of room. Left to append, a large one
// would be copied many times over on its way up.
func withRoom[T any](buffer []T, more int) []T {
	if cap(buffer)-len(buffer) >= more {
		return buffer
	}
	return slices.Grow(buffer, max(more, len(buffer)))
}
