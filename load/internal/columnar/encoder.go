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
	plainInts storage = iota
	deltaInts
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

	ints       []int64
	floats     []float64
	indexes    []int32
	dictionary dictionary
	text       []byte
	textEnds   []uint32 // after a leading 0

	physical format.Type
	path     []string
}

// Encoder gathers rows and encodes them as a row group. It can be reused.
type Encoder struct {
	leaves []leafBuffer
	// firstLeaf gives each column's place in leaves. A map has two.
	firstLeaf []int
	isMap     []bool
	rows      int
	pages     pageWriter
}

// NewEncoder returns an encoder for rows of table.
func NewEncoder(table *schemas.Table) *Encoder {
	e := &Encoder{}
	for _, column := range table.Columns {
		e.firstLeaf = append(e.firstLeaf, len(e.leaves))
		e.isMap = append(e.isMap, column.Type == schemas.MapType)
		for i, path := range leafPaths(column) {
			leaf := leafBuffer{
				storage: storageOf(column), repeated: len(path) > 1,
				physical: physicalType(column.Type), path: path, textEnds: []uint32{0},
			}
			if isMapValue := i == 1; isMapValue {
				leaf.storage = plainText
			}
			e.leaves = append(e.leaves, leaf)
		}
	}
	return e
}

func storageOf(column schemas.Column) storage {
	switch physical := physicalType(column.Type); {
	case physical == format.Int64 && column.Rising:
		return deltaInts
	case physical == format.Int64:
		return plainInts
	case physical == format.Double:
		return floats
	case physical == format.Boolean:
		return bools
	case column.Unique:
		return plainText
	default:
		return dictionaryText
	}
}

// Append adds one row, given whole or in parts. The encoder refers to the
// row's memory until the next Flush.
func (e *Encoder) Append(parts ...schemas.Row) {
	for _, rest := range parts {
		for rest != "" {
			var cell schemas.Cell
			cell, rest = rest.Cut()
			leaf := &e.leaves[e.firstLeaf[cell.Column]]
			if leaf.repeated {
				e.appendItems(cell)
				continue
			}
			if len(leaf.definitions) <= e.rows {
				leaf.reserve(rowsAhead, 0)
				leaf.padTo(e.rows + rowsAhead)
			}
			leaf.definitions[e.rows] = levelPresent
			switch leaf.storage {
			case plainInts, deltaInts, bools:
				leaf.ints = append(leaf.ints, cell.Int())
			case floats:
				leaf.floats = append(leaf.floats, cell.Float())
			case dictionaryText, plainText:
				leaf.appendText(cell.Text)
			}
		}
	}
	e.rows++
}

// appendItems adds a list, or a map. A map's values share the levels of its
// keys, so only the keys' leaf gathers them.
func (e *Encoder) appendItems(cell schemas.Cell) {
	keys := &e.leaves[e.firstLeaf[cell.Column]]
	keys.padTo(e.rows)
	keys.repeatedRows++
	if cell.Text == "" {
		keys.definitions, keys.repetitions = append(keys.definitions, levelPresent), append(keys.repetitions, 0)
		return
	}
	isMap, isValue, repetition := e.isMap[cell.Column], false, byte(0)
	if cap(keys.indexes)-len(keys.indexes) < len(cell.Text) {
		keys.reserve(len(cell.Text), 0)
	}
	for item := range cell.Items() {
		if isValue {
			e.leaves[e.firstLeaf[cell.Column]+1].appendText(item)
		} else {
			keys.definitions, keys.repetitions = append(keys.definitions, levelItem), append(keys.repetitions, repetition)
			keys.appendText(item)
		}
		isValue, repetition = isMap && !isValue, 1
	}
}

// reserve makes room for more values. Left to append, a large buffer would be
// copied many times over on its way up.
func (l *leafBuffer) reserve(values, textBytes int) {
	l.definitions = withRoom(l.definitions, values)
	switch l.storage {
	case plainInts, deltaInts, bools:
		l.ints = withRoom(l.ints, values)
	case floats:
		l.floats = withRoom(l.floats, values)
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
	return len(l.ints) + len(l.floats) + len(l.indexes) + len(l.textEnds) - 1
}

func (l *leafBuffer) reset() {
	l.repeatedRows, l.definitions, l.repetitions = 0, l.definitions[:0], l.repetitions[:0]
	l.ints, l.floats, l.indexes = l.ints[:0], l.floats[:0], l.indexes[:0]
	l.text, l.textEnds = l.text[:0], l.textEnds[:1]
	l.dictionary.reset()
}

// RowGroup is encoded rows that can be added to any file of their table.
type RowGroup struct {
	pages []byte
	// Offsets in chunks count from the start of pages.
	chunks []format.ColumnChunk
	rows   int
}

// Flush encodes the rows appended since the last Flush. The result is valid
// until the next one.
func (e *Encoder) Flush() (RowGroup, error) {
	defer e.Discard()
	e.pages.output = e.pages.output[:0]
	rowGroup := RowGroup{rows: e.rows}
	if e.rows == 0 {
		return rowGroup, nil
	}
	for column, first := range e.firstLeaf {
		last := first
		if e.isMap[column] {
			last++
		}
		if err := e.pages.encodeLevels(&e.leaves[first], e.rows); err != nil {
			return RowGroup{}, err
		}
		for i := first; i <= last; i++ {
			chunk, err := e.pages.writeChunk(&e.leaves[i])
			if err != nil {
				return RowGroup{}, err
			}
			rowGroup.chunks = append(rowGroup.chunks, format.ColumnChunk{MetaData: chunk})
		}
	}
	rowGroup.pages = e.pages.output
	return rowGroup, nil
}

// Discard forgets the rows appended since the last Flush.
func (e *Encoder) Discard() {
	for i := range e.leaves {
		e.leaves[i].reset()
	}
	e.rows = 0
}
