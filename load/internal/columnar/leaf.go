package columnar

import (
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"

	"github.com/joblake/joblake/schemas"
)

// storage is how a leaf's values are gathered and encoded.
type storage uint8

const (
	ints storage = iota
	floats
	bools
	dictionaryText
	plainText
)

const rowsAhead = 1024

// leafBuffer gathers one Parquet column of a row group.
type leafBuffer struct {
	storage  storage
	repeated bool

	// A plain column has a definition level for each row, in zeros that are
	// laid out ahead. A list or map has levels for its first repeatedRows.
	definitions, repetitions []byte
	repeatedRows             int

	numbers    []int64 // floats as their bits
	indexes    []int32
	dictionary textDictionary
	text       []byte
	textEnds   []uint32 // after a leading 0

	physical format.Type
	path     []string
}

// reserve makes room for more values. Left to append, a large buffer would be
// copied many times over on its way up.
func (l *leafBuffer) reserve(values, textBytes int) {
	l.definitions = withRoom(l.definitions, values)
	switch l.storage {
	case ints, floats, bools:
		l.numbers = withRoom(l.numbers, values)
	case dictionaryText:
		l.indexes = withRoom(l.indexes, values)
	case plainText:
		l.text, l.textEnds = withRoom(l.text, textBytes), withRoom(l.textEnds, values)
	}
	if l.repeated {
		l.repetitions = withRoom(l.repetitions, values)
	}
}

func withRoom[T any](buffer []T, more int) []T {
	if cap(buffer)-len(buffer) >= more {
		return buffer
	}
	return slices.Grow(buffer, max(more, 2*cap(buffer)))
}

// padTo gives the leaf levels for just so many rows. The added ones are NULL.
func (l *leafBuffer) padTo(rows int) {
	if !l.repeated {
		l.definitions = append(l.definitions, make([]byte, max(rows-len(l.definitions), 0))...)[:rows]
		return
	}
	for ; l.repeatedRows < rows; l.repeatedRows++ {
		l.definitions, l.repetitions = append(l.definitions, 0), append(l.repetitions, 0)
	}
}

func (l *leafBuffer) appendText(text string) {
	if l.storage == dictionaryText {
		l.indexes = append(l.indexes, l.dictionary.lookup(text))
		return
	}
	if cap(l.text)-len(l.text) < len(text) || len(l.textEnds) == cap(l.textEnds) {
		l.reserve(1, len(text))
	}
	l.text = append(l.text, text...)
	l.textEnds = append(l.textEnds, uint32(len(l.text)))
}

// cleanText is the last guard against invalid UTF-8, in paths and rejects as
// well as in events.
func (l *leafBuffer) cleanText() {
	for i, entry := range l.dictionary.entries {
		l.dictionary.entries[i] = schemas.CleanText(entry)
	}
	splitsRune := func(end uint32) bool { return int(end) < len(l.text) && !utf8.RuneStart(l.text[end]) }
	if utf8.Valid(l.text) && !slices.ContainsFunc(l.textEnds, splitsRune) {
		return
	}
	text, ends := string(l.text), slices.Clone(l.textEnds)
	l.text, l.textEnds = l.text[:0], l.textEnds[:1]
	for i, end := range ends[1:] {
		l.appendText(schemas.CleanText(text[ends[i]:end]))
	}
}

func (l *leafBuffer) valueCount() int {
	return len(l.numbers) + len(l.indexes) + len(l.textEnds) - 1
}

func (l *leafBuffer) reset() {
	l.repeatedRows, l.definitions, l.repetitions = 0, l.definitions[:0], l.repetitions[:0]
	l.numbers, l.indexes = l.numbers[:0], l.indexes[:0]
	l.text, l.textEnds = l.text[:0], l.textEnds[:1]
	l.dictionary.reset()
}
