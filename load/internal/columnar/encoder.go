package columnar

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/joblake/joblake/schemas"
)

const batchRows = 64

// batch holds one column of the last few rows. Writing each row straight to
// seventy large buffers would miss the cache at nearly every cell.
type batch struct {
	// filled has a bit for each row that is not NULL. The first count numbers
	// or texts are the values of those rows. count repeats the number of those
	// bits, since not every amd64 processor can count them in one instruction.
	filled  uint64
	count   uint
	numbers [batchRows]schemas.Number
	texts   [batchRows]string
}

// Encoder gathers rows and encodes them as a row group. It can be reused.
type Encoder struct {
	leaves []leafBuffer
	// firstLeaf gives each column's place in leaves. A map has two.
	firstLeaf []int
	isMap     []bool
	batches   []batch
	rows      int
	pages     pageWriter
}

// NewEncoder returns an encoder for rows of table.
func NewEncoder(table *schemas.Table) *Encoder {
	e := &Encoder{batches: make([]batch, len(table.Columns))}
	for _, column := range table.Columns {
		e.firstLeaf = append(e.firstLeaf, len(e.leaves))
		e.isMap = append(e.isMap, column.Type == schemas.MapType)
		for i, path := range leafPaths(column) {
			leaf := leafBuffer{
				storage: storageOf(column), repeated: len(path) > 1,
				physical: physicalType(column.Type), path: path,
			}
			if isMapValue := i == 1; isMapValue {
				leaf.storage = plainText
			}
			leaf.reset()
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
	place := uint(e.rows) % batchRows
	for _, part := range parts {
		e.addCells(part, place)
	}
	e.rows++
	if place == batchRows-1 {
		e.drain(batchRows)
	}
}

func (e *Encoder) addCells(row schemas.Row, place uint) {
	batches, bit := e.batches, uint64(1)<<(place%batchRows)
	for at := 0; uint(at) < uint(len(row)); {
		batch := &batches[row.Column(at)]
		next := batch.count % batchRows
		batch.filled, batch.count = batch.filled|bit, next+1
		if row.IsNumber(at) {
			batch.numbers[next], at = row.Number(at)
		} else {
			batch.texts[next], at = row.Text(at)
		}
	}
}

// drain moves the last rows from the batches to the leaves.
func (e *Encoder) drain(rows int) {
	for column, first := range e.firstLeaf {
		batch, leaf := &e.batches[column], &e.leaves[first]
		switch {
		case batch.filled == 0:
		case e.isMap[column]:
			leaf.addMaps(batch, e.rows-rows, &e.leaves[first+1])
		case leaf.repeated:
			leaf.addLists(batch, e.rows-rows)
		default:
			leaf.addValues(batch, e.rows-rows)
		}
		batch.filled, batch.count = 0, 0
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
	defer e.reset()
	e.drain(e.rows % batchRows)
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

func (e *Encoder) reset() {
	clear(e.batches)
	for i := range e.leaves {
		e.leaves[i].reset()
	}
	e.rows = 0
}
