package schemas

import (
	"encoding/binary"
	"unsafe"
)

// This file holds the project's only use of unsafe. It reaches a row's fields
// by their offsets, which newTable takes from the row's own type, and it views
// bytes as a row. BenchmarkPack and BenchmarkBorrow measure the safe ways.

type shape uint8

const (
	numberShape shape = iota
	textShape
	listShape
	mapShape
)

type field struct {
	offset uintptr
	// markOffset is that of eight bytes which are not 0 if the field has a value: a number
	// itself, the length of a string, or the address of a list's items.
	markOffset uintptr
	shape      shape
}

func newField(columnType Type, offset uintptr) field {
	switch columnType {
	case TextType:
		return field{offset, offset + unsafe.Sizeof("") - numberBytes, textShape}
	case ListType:
		return field{offset, offset, listShape}
	case MapType:
		return field{offset, offset, mapShape}
	default:
		return field{offset, offset, numberShape}
	}
}

func fieldOf[F, T any](row *T, f field) *F { return (*F)(unsafe.Add(unsafe.Pointer(row), f.offset)) }

// wordAfter reads the eight bytes that follow text[at], little end first.
func wordAfter(text string, at int) uint64 {
	_, _ = text[at], text[at+8]
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at+1))[:])
}

// Pack appends row to dst as the bytes of a [Row], in the order of the columns.
// A map is never NULL, only empty.
func (t *TableOf[T]) Pack(dst []byte, row *T) []byte {
	fields, start := t.fields, unsafe.Pointer(row)
	for column := nextCell(0, fields, start); column < len(fields); column = nextCell(column+1, fields, start) {
		switch f := fields[column]; f.shape {
		case numberShape:
			dst = appendNumber(dst, column, *fieldOf[uint64](row, f))
		case textShape:
			// With addresses of four bytes, the mark also holds that of an empty string.
			if text := *fieldOf[string](row, f); text != "" {
				dst = append(beginSized(dst, column, len(text)), text...)
			}
		case listShape:
			dst = AppendList(dst, column, *fieldOf[[]string](row, f))
		case mapShape:
			dst = AppendMap(dst, column, *fieldOf[[]Attr](row, f))
		}
	}
	return dst
}

// nextCell steps over the columns that are NULL, which most are.
func nextCell(column int, fields []field, row unsafe.Pointer) int {
	for ; uint(column) < uint(len(fields)); column++ {
		if f := &fields[column]; *(*uint64)(unsafe.Add(row, f.markOffset)) != 0 || f.shape == mapShape {
			break
		}
	}
	return column
}

// Borrow returns packed as a Row without copying it. packed must not change
// while the row, or anything unpacked from it, is in use.
func Borrow(packed []byte) Row { return Row(unsafe.String(unsafe.SliceData(packed), len(packed))) }

// Unpack overwrites row with packed. Its strings share memory with packed.
func (t *TableOf[T]) Unpack(packed Row, row *T) {
	t.UnpackBefore(len(t.fields), packed, row)
}

// UnpackBefore is Unpack for the columns before the given position, of a row
// whose cells are in column order. It returns the part of packed that it read.
func (t *TableOf[T]) UnpackBefore(position int, packed Row, row *T) Row {
	clear(unsafe.Slice(row, 1)) // Assigning an empty T would clear one and then copy it.
	for fields, at := t.fields[:position], 0; ; {
		at = unpackPlainCells(packed, at, fields, unsafe.Pointer(row))
		if at == len(packed) || packed.Column(at) >= position {
			return packed[:at]
		}
		f := fields[packed.Column(at)]
		text, next := packed.Text(at)
		at = next
		switch f.shape {
		case listShape:
			*fieldOf[[]string](row, f) = Items(text).list()
		case mapShape:
			*fieldOf[[]Attr](row, f) = Entries(text).attrs()
		default:
		}
	}
}

// unpackPlainCells sets numbers and strings, and returns the offset of the first
// other cell. It calls nothing, so out of line its loop stays in registers.
//
//go:noinline
func unpackPlainCells(packed Row, at int, fields []field, row unsafe.Pointer) int {
	for uint(at) < uint(len(packed)) && packed.Column(at) < len(fields) {
		switch f := &fields[packed.Column(at)]; f.shape {
		case numberShape:
			*(*Number)(unsafe.Add(row, f.offset)), at = packed.Number(at)
		case textShape:
			*(*string)(unsafe.Add(row, f.offset)), at = packed.Text(at)
		default:
			return at
		}
	}
	return at
}

// KeepLarger sets each number and string of row, in the columns before the
// given position, to the larger of its own and other's. A value beats NULL.
func (t *TableOf[T]) KeepLarger(position int, row, other *T) {
	for _, f := range t.fields[:position] {
		switch f.shape {
		case numberShape:
			ours := fieldOf[uint64](row, f)
			*ours = max(*ours, *fieldOf[uint64](other, f))
		case textShape:
			ours := fieldOf[string](row, f)
			*ours = max(*ours, *fieldOf[string](other, f))
		default:
		}
	}
}

// Clean makes each string and each map of row valid UTF-8, with [CleanText].
func (t *TableOf[T]) Clean(row *T) {
	for _, f := range t.fields {
		switch f.shape {
		case textShape:
			text := fieldOf[string](row, f)
			*text = CleanText(*text)
		case mapShape:
			attrs := *fieldOf[[]Attr](row, f)
			for i, attr := range attrs {
				attrs[i] = Attr{CleanText(attr.Key), CleanText(attr.Value)}
			}
		default:
		}
	}
}
