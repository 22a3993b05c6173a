package schemas

import (
	"encoding/binary"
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

// Column returns the position of the first cell's column. Like the other
// methods, it needs a row that is not empty.
func (r Row) Column() int { return int(r[0] &^ sizedCell) }

// IsNumber reports whether the first cell is an Int, Float, Time or Bool.
func (r Row) IsNumber() bool { return r[0] < sizedCell }

// CutNumber returns the value of a first cell that is a number, and the other cells.
func (r Row) CutNumber() (Number, Row) {
	return Number{binary.LittleEndian.Uint64([]byte(r[1 : 1+numberBytes]))}, r[1+numberBytes:]
}

// CutText is CutNumber for any other cell. The text of a list or map is its [Items].
func (r Row) CutText() (string, Row) {
	text, rest := Items(r[1:]).Cut()
	return text, Row(rest)
}

// Number is the value of a cell.
type Number struct{ bits uint64 }

// Int returns an Int, the microseconds of a Time, or a Bool as 0 or 1.
func (n Number) Int() int64 { return int64(n.bits ^ signBit) }

// Float returns a Float.
func (n Number) Float() float64 { return Float(n).Value() }

// Items is a list's elements, or a map's keys and values in turn.
type Items string

// Cut returns the first item and the others. There must be one.
func (i Items) Cut() (string, Items) {
	start, length := 1, int(i[0])
	if length == longLength {
		start, length = 5, int(binary.LittleEndian.Uint32([]byte(i[1:5])))
	}
	return string(i[start : start+length]), i[start+length:]
}

func (i Items) list() []string {
	list := []string{}
	for item := ""; i != ""; list = append(list, item) {
		item, i = i.Cut()
	}
	return list
}

func (i Items) attrs() (attrs []Attr) {
	for attr := (Attr{}); i != ""; attrs = append(attrs, attr) {
		attr.Key, i = i.Cut()
		attr.Value, i = i.Cut()
	}
	return attrs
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
