package schemas

import "encoding/binary"

// Row is a packed row: a cell for each column that is not NULL. Rows are small
// and hold no pointers, so millions of them can be sorted, spilled and encoded
// at little cost to the collector. Two rows joined are one row with the cells
// of both.
//
// Its methods take the offset of a cell. The first is at 0, and reading one
// gives the offset of the next.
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

// Column returns the position of a cell's column.
func (r Row) Column(at int) int { return int(r[at] &^ sizedCell) }

// IsNumber reports whether a cell is an Int, Float, Time or Bool.
func (r Row) IsNumber(at int) bool { return r[at] < sizedCell }

// Number reads a cell that is a number.
func (r Row) Number(at int) (number Number, next int) {
	return Number{wordAfter(string(r), at)}, at + 1 + numberBytes
}

// Text reads any other cell. The text of a list is its [Items], and that of a
// map its [Entries].
func (r Row) Text(at int) (text string, next int) { return Items(r).Item(at + 1) }

// Find returns the offset of a column's cell, if the row has one.
func (r Row) Find(column int) (at int, found bool) {
	for at < len(r) && r.Column(at) != column {
		if r.IsNumber(at) {
			_, at = r.Number(at)
		} else {
			_, at = r.Text(at)
		}
	}
	return at, at < len(r)
}

// Number is the value of a cell.
type Number struct{ bits uint64 }

// Int returns an Int, the microseconds of a Time, or a Bool as 0 or 1.
func (n Number) Int() int64 { return int64(n.bits ^ signBit) }

// Float returns a Float.
func (n Number) Float() float64 { return Float(n).Value() }

// Items is strings, each after its length.
type Items string

// Item reads the string at an offset, and gives the offset of the next.
func (i Items) Item(at int) (item string, next int) {
	start, length := at+1, int(i[at])
	if length == longLength {
		start, length = at+5, int(uint32(wordAfter(string(i), at)))
	}
	return string(i[start : start+length]), start + length
}

func (i Items) list() []string {
	list := []string{}
	for at := 0; at < len(i); {
		item, next := i.Item(at)
		list, at = append(list, item), next
	}
	return list
}

// Entries is a map. Its keys stand together, since most records of a kind have
// the same ones.
type Entries string

// Split returns the keys, and their values in the same order.
func (e Entries) Split() (keys, values Items) {
	text, next := Items(e).Item(0)
	return Items(text), Items(e[next:])
}

func (e Entries) attrs() (attrs []Attr) {
	keys, values := e.Split()
	for keyAt, valueAt := 0, 0; keyAt < len(keys); {
		var attr Attr
		attr.Key, keyAt = keys.Item(keyAt)
		attr.Value, valueAt = values.Item(valueAt)
		attrs = append(attrs, attr)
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
	return append(beginSized(row, column, len(value)), value...)
}

// AppendList appends a list cell.
func AppendList(row []byte, column int, items []string) []byte {
	sizeBytes := 0
	for _, item := range items {
		sizeBytes += itemBytes(len(item))
	}
	row = beginSized(row, column, sizeBytes)
	for _, item := range items {
		row = appendItem(row, item)
	}
	return row
}

// AppendMap appends a map cell.
func AppendMap(row []byte, column int, attrs []Attr) []byte {
	keyBytes, valueBytes := 0, 0
	for i := range attrs {
		keyBytes, valueBytes = keyBytes+itemBytes(len(attrs[i].Key)), valueBytes+itemBytes(len(attrs[i].Value))
	}
	row = appendLength(beginSized(row, column, itemBytes(keyBytes)+valueBytes), keyBytes)
	for i := range attrs {
		row = appendItem(row, attrs[i].Key)
	}
	for i := range attrs {
		row = appendItem(row, attrs[i].Value)
	}
	return row
}

func appendNumber(row []byte, column int, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(row, byte(column)), bits)
}

func beginSized(row []byte, column, length int) []byte {
	return appendLength(append(row, byte(column)|sizedCell), length)
}

func appendItem(row []byte, text string) []byte {
	return append(appendLength(row, len(text)), text...)
}

func appendLength(row []byte, length int) []byte {
	if length < longLength {
		return append(row, byte(length))
	}
	return binary.LittleEndian.AppendUint32(append(row, longLength), uint32(length))
}

// itemBytes returns the room that a string takes with its length.
func itemBytes(length int) int {
	if length < longLength {
		return 1 + length
	}
	return 5 + length
}
