package schemas

import (
	"encoding/binary"
	"iter"
)

// Row is a packed row: a cell for each column that is not NULL. Rows are small
// and hold no pointers, so millions of them can be sorted, spilled and encoded
// at little cost to the collector. Two rows joined are one row with the cells
// of both.
//
// The packing belongs to one build of the program. Never store it.
type Row string

// A cell is its column's position, then eight bytes for a number, or a length
// and bytes for anything else. The top bit of the position tells which.
const (
	maxColumns  = 127
	sizedCell   = 0x80
	numberBytes = 8
	// A length is one byte, or longLength and four more.
	longLength = 0xFF
)

// Cell is one value of a [Row].
type Cell struct {
	// Text is a string's value. For a list or a map, see [Cell.Items].
	Text   string
	bits   uint64
	Column int
}

// Int returns the value of an Int cell, the microseconds of a Time, or a Bool as 0 or 1.
func (c Cell) Int() int64 { return int64(c.bits ^ signBit) }

// Float returns the value of a Float cell.
func (c Cell) Float() float64 { return Float{c.bits}.Value() }

// Items yields a list's elements, or a map's keys and values in turn.
func (c Cell) Items() iter.Seq[string] {
	return func(yield func(string) bool) {
		for item, rest := "", c.Text; rest != ""; {
			if item, rest = cutText(rest); !yield(item) {
				return
			}
		}
	}
}

// Cut returns the first cell of a row that is not empty, and the other cells.
func (r Row) Cut() (Cell, Row) {
	if r[0] < sizedCell {
		return Cell{Column: int(r[0]), bits: cutNumber(string(r[1:]))}, r[1+numberBytes:]
	}
	text, rest := cutText(string(r[1:]))
	return Cell{Column: int(r[0] - sizedCell), Text: text}, Row(rest)
}

// AppendInt appends a cell that holds an Int, a Time's microseconds or a Bool's 0 or 1.
func AppendInt(row []byte, column int, value int64) []byte {
	return appendNumber(row, column, IntOf(value).bits)
}

// AppendFloat appends a Float cell.
func AppendFloat(row []byte, column int, value float64) []byte {
	return appendNumber(row, column, FloatOf(value).bits)
}

// AppendText appends a string cell.
func AppendText(row []byte, column int, value []byte) []byte {
	return append(appendLength(append(row, byte(column)|sizedCell), len(value)), value...)
}

// AppendItems appends a list cell, or a map cell given keys and values in turn.
func AppendItems(row []byte, column int, items []string) []byte {
	row = beginItems(row, column)
	start := len(row)
	for _, item := range items {
		row = appendText(row, item)
	}
	return endItems(row, start)
}

func appendAttrs(row []byte, column int, attrs []Attr) []byte {
	row = beginItems(row, column)
	start := len(row)
	for _, attr := range attrs {
		row = appendText(appendText(row, attr.Key), attr.Value)
	}
	return endItems(row, start)
}

func beginItems(row []byte, column int) []byte {
	return append(row, byte(column)|sizedCell, longLength, 0, 0, 0, 0)
}

func endItems(row []byte, start int) []byte {
	binary.LittleEndian.PutUint32(row[start-4:], uint32(len(row)-start))
	return row
}

func appendNumber(row []byte, column int, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(row, byte(column)), bits)
}

func appendText(row []byte, text string) []byte {
	return append(appendLength(row, len(text)), text...)
}

func appendLength(row []byte, length int) []byte {
	if length < longLength {
		return append(row, byte(length))
	}
	return binary.LittleEndian.AppendUint32(append(row, longLength), uint32(length))
}

func cutNumber(packed string) uint64 {
	return binary.LittleEndian.Uint64([]byte(packed[:numberBytes]))
}

func cutText(packed string) (text, rest string) {
	start, length := 1, int(packed[0])
	if length == longLength {
		start, length = 5, int(binary.LittleEndian.Uint32([]byte(packed[1:5])))
	}
	return packed[start : start+length], packed[start+length:]
}
