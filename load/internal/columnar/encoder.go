package columnar

import (
	"math"

	"github.com/parquet-go/parquet-go/format"

	"github.com/joblake/joblake/schemas"
)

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
	case physical == format.Int64:
		return ints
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
			case ints, bools:
				leaf.numbers = append(leaf.numbers, cell.Int())
			case floats:
				leaf.numbers = append(leaf.numbers, int64(math.Float64bits(cell.Float())))
			case dictionaryText:
				leaf.indexes = append(leaf.indexes, leaf.dictionary.lookup(cell.Text))
			case plainText:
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
