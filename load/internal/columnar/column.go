package columnar

import (
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/joblake/joblake/schemas"
)

// storage is how a column's values are gathered and encoded.
type storage uint8

const (
	ints storage = iota
	floats
	bools
	dates
	dictionaryText
	plainText
	lists
	maps
)

func storageOf(column schemas.Column) storage {
	switch column.Type {
	case schemas.IntType, schemas.TimeType:
		return ints
	case schemas.FloatType:
		return floats
	case schemas.BoolType:
		return bools
	case DateType:
		return dates
	case schemas.ListType:
		return lists
	case schemas.MapType:
		return maps
	default:
		if column.Unique {
			return plainText
		}
		return dictionaryText
	}
}

// nullCount stands for the number of items in a list or map that is NULL.
const nullCount = -1

// columnBuffer gathers one column of a row group.
type columnBuffer struct {
	storage  storage
	physical format.Type
	paths    [][]string

	// A plain column has a bit in filled for each row that is not NULL. A list or map
	// has each row's count of items, or nullCount. Rows past their ends are NULL.
	filled []uint64
	counts []int32

	// numbers has floats as their bits.
	numbers []int64
	// indexes point into dictionary, for dictionaryText, a list's items and a map's keys.
	indexes    []int32
	dictionary textDictionary
	// text holds plainText, and a map's values.
	text textBuffer
	// Most rows of a map have the same keys as an earlier row. keySets numbers the
	// distinct sequences of keys, and keyIndexes holds what each adds to indexes.
	keySets    textDictionary
	keyIndexes [][]int32

	encoded encodedColumn
}

func newColumnBuffer(column schemas.Column) columnBuffer {
	c := columnBuffer{storage: storageOf(column), physical: physicalType(column.Type), paths: leafPaths(column)}
	c.reset()
	return c
}

func (c *columnBuffer) isRepeated() bool { return c.storage == lists || c.storage == maps }

// add takes the cells of some rows, which start at firstRow.
func (c *columnBuffer) add(from *recentCells, firstRow int) {
	if c.isRepeated() {
		c.addItems(from, firstRow)
		return
	}
	clear(extend(&c.filled, firstRow/recentRows-len(c.filled)))
	c.filled = append(c.filled, from.filled)
	switch count := int(from.count); c.storage {
	case dictionaryText:
		c.dictionary.lookupAll(from.texts[:count], extend(&c.indexes, count))
	case plainText:
		c.text.addAll(from.texts[:count])
	case floats:
		added := extend(&c.numbers, count)
		for i, number := range from.numbers[:len(added)] {
			added[i] = int64(math.Float64bits(number.Float()))
		}
	default:
		added := extend(&c.numbers, count)
		for i, number := range from.numbers[:len(added)] {
			added[i] = number.Int()
		}
	}
}

func (c *columnBuffer) addItems(from *recentCells, firstRow int) {
	rowsLeft := from.filled
	for _, cell := range from.texts[:from.count] {
		row := firstRow + bits.TrailingZeros64(rowsLeft)
		rowsLeft &= rowsLeft - 1
		for len(c.counts) < row {
			c.counts = append(c.counts, nullCount)
		}
		before := len(c.indexes)
		if c.storage == maps {
			c.addMap(schemas.Entries(cell))
		} else {
			c.indexes = c.appendIndexes(c.indexes, schemas.Items(cell))
		}
		c.counts = append(c.counts, int32(len(c.indexes)-before))
	}
}

func (c *columnBuffer) addMap(entries schemas.Entries) {
	keys, values := entries.Split()
	set := c.keySets.lookup(string(keys))
	if int(set) == len(c.keyIndexes) {
		c.keyIndexes = append(c.keyIndexes, c.appendIndexes(nil, keys))
	}
	indexes := c.keyIndexes[set]
	c.indexes = append(withRoom(c.indexes, len(indexes)), indexes...)
	c.text.addItems(values, len(indexes))
}

func (c *columnBuffer) appendIndexes(indexes []int32, items schemas.Items) []int32 {
	for item, at := "", 0; at < len(items); {
		item, at = items.Item(at)
		indexes = append(indexes, c.dictionary.lookup(item))
	}
	return indexes
}

// valueCount returns the number of values, items or keys.
func (c *columnBuffer) valueCount() int { return max(len(c.numbers), len(c.indexes), c.text.count()) }

// equals reports whether two columns would have the same pages.
func (c *columnBuffer) equals(other *columnBuffer) bool {
	return c.storage == other.storage && c.valueCount() == other.valueCount() &&
		slices.Equal(c.numbers, other.numbers) &&
		c.text.equals(&other.text) &&
		c.dictionary.entries.equals(&other.dictionary.entries) && slices.Equal(c.indexes, other.indexes) &&
		slices.Equal(c.filled, other.filled) && slices.Equal(c.counts, other.counts)
}

func (c *columnBuffer) reset() {
	c.filled, c.counts = c.filled[:0], c.counts[:0]
	c.numbers, c.indexes = c.numbers[:0], c.indexes[:0]
	c.dictionary.reset()
	c.text.reset()
	c.keySets.reset()
	c.keyIndexes = c.keyIndexes[:0]
}
