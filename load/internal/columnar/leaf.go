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

// nullCount stands for the number of items in a list or map that is NULL.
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
	// keySets numbers a map's distinct sequences of keys, and keyIndexes holds what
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
	switch l.storage {
	case ints, bools:
		added := extend(&l.numbers, int(from.count))
		for i, number := range from.numbers[:len(added)] {
			added[i] = number.Int()
		}
	case floats:
		added := extend(&l.numbers, int(from.count))
		for i, number := range from.numbers[:len(added)] {
			added[i] = int64(math.Float64bits(number.Float()))
		}
	case dictionaryText:
		l.dictionary.lookupAll(from.texts[:from.count], extend(&l.indexes, int(from.count)))
	case plainText:
		l.text.addAll(from.texts[:from.count])
	}
}

func (l *leafBuffer) addLists(from *batch, firstRow int) {
	for i, rows := 0, from.filled; rows != 0; i, rows = i+1, rows&(rows-1) {
		before := len(l.indexes)
		l.indexes = l.appendIndexes(l.indexes, schemas.Items(from.texts[i]))
		l.addCount(firstRow+bits.TrailingZeros64(rows), len(l.indexes)-before)
	}
}

// addMaps takes the keys, and gives the values to a leaf that shares their levels.
func (l *leafBuffer) addMaps(from *batch, firstRow int, valueLeaf *leafBuffer) {
	for i, rows := 0, from.filled; rows != 0; i, rows = i+1, rows&(rows-1) {
		keys, values := schemas.Entries(from.texts[i]).Split()
		set := l.keySets.lookup(string(keys))
		if int(set) == len(l.keyIndexes) {
			l.keyIndexes = append(l.keyIndexes, l.appendIndexes(nil, keys))
		}
		indexes := l.keyIndexes[set]
		l.indexes = append(withRoom(l.indexes, len(indexes)), indexes...)
		l.addCount(firstRow+bits.TrailingZeros64(rows), len(indexes))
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

// extend lengthens a buffer, and returns the part that is new.
func extend[T any](buffer *[]T, more int) []T {
	old := withRoom(*buffer, more)
	*buffer = old[:len(old)+more]
	return (*buffer)[len(old):]
}

// withRoom doubles a buffer that is short of room. Left to append, a large one
// would be copied many times over on its way up, and its spare pages touched.
func withRoom[T any](buffer []T, more int) []T {
	if cap(buffer)-len(buffer) >= more {
		return buffer
	}
	return append(make([]T, 0, len(buffer)+max(more, cap(buffer))), buffer...)
}

// resize gives a buffer a new length, and leaves its content to the caller.
func resize[T any](buffer *[]T, length int) []T {
	*buffer = (*buffer)[:0]
	return extend(buffer, length)
}
