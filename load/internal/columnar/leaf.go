package columnar

import (
	"math"
	"math/bits"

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

const nullCount = -1

// leafBuffer gathers one Parquet column of a row group.
type leafBuffer struct {
	storage  storage
	repeated bool
	physical format.Type
	path     []string

	// A plain column has a bit in filled for each row that is not NULL. A list
	// or map has each row's count of items, or nullCount. Later rows are NULL.
	filled []uint64
	counts []int32
	// keySets numbers a map's distinct runs of keys, and keyIndexes holds what
	// each adds to indexes.
	keySets    textDictionary
	keyIndexes [][]int32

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

func (l *leafBuffer) addLists(from *batch, firstRow int) {
	for rows := from.filled; rows != 0; rows &= rows - 1 {
		place, before := bits.TrailingZeros64(rows), len(l.indexes)
		l.indexes = l.appendIndexes(l.indexes, schemas.Items(from.texts[place]))
		l.addCount(firstRow+place, len(l.indexes)-before)
	}
}

// addMaps takes the keys, and gives the values to a leaf that shares their levels.
func (l *leafBuffer) addMaps(from *batch, firstRow int, valueLeaf *leafBuffer) {
	for rows := from.filled; rows != 0; rows &= rows - 1 {
		place := bits.TrailingZeros64(rows)
		keys, values := schemas.Entries(from.texts[place]).Split()
		set := l.keySets.lookup(string(keys))
		if int(set) == len(l.keyIndexes) {
			l.keyIndexes = append(l.keyIndexes, l.appendIndexes(nil, keys))
		}
		indexes := l.keyIndexes[set]
		l.indexes = append(withRoom(l.indexes, len(indexes)), indexes...)
		l.addCount(firstRow+place, len(indexes))
		valueLeaf.text.addItems(values, len(indexes))
	}
}

func (l *leafBuffer) appendIndexes(indexes []int32, items schemas.Items) []int32 {
	for item, at := "", 0; at < len(items); {
		item, at = items.Item(at)
		indexes = append(indexes, l.dictionary.lookup(item))
	}
	return indexes
}

func (l *leafBuffer) addCount(row, count int) {
	for len(l.counts) < row {
		l.counts = append(l.counts, nullCount)
	}
	l.counts = append(l.counts, int32(count))
}

func (l *leafBuffer) valueCount() int { return len(l.numbers) + len(l.indexes) + l.text.count() }

func (l *leafBuffer) reset() {
	l.filled, l.counts, l.keyIndexes = l.filled[:0], l.counts[:0], l.keyIndexes[:0]
	l.numbers, l.indexes = l.numbers[:0], l.indexes[:0]
	l.keySets.reset()
	l.dictionary.reset()
	l.text.reset()
}

// withRoom doubles a buffer that is short of room. Left to append, a large one
// would be copied many times over on its way up, and its spare pages touched.
func withRoom[T any](buffer []T, more int) []T {
	if cap(buffer)-len(buffer) >= more {
		return buffer
	}
	return append(make([]T, 0, len(buffer)+max(more, cap(buffer))), buffer...)
}
