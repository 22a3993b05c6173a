package columnar

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

// decodedPage is a data page as the typed slices that parquet-go decodes it to.
// Reading them in place costs nothing for a row that is not wanted.
type decodedPage struct {
	// The rows that begin in the page are those from firstRow to before endRow.
	firstRow, endRow int

	// There is a level for each value and each NULL. definitions is nil for a
	// required column, and repetitions for all but lists and maps.
	repetitions, definitions []byte
	// valueLevel is the definition level that has a value.
	valueLevel byte
	hasNulls   bool

	// If indexes is not nil, it gives each value's place in the slices below,
	// which then hold the dictionary.
	indexes []int32
	kind    encoding.Kind
	ints    []int64
	floats  []float64
	bits    []byte
	text    []byte
	offsets []uint32
}

// isAllNull reports whether a leaf's statistics say that no row of a group has a value.
// Those of a list do not tell NULL from an empty one.
func (r *Reader) isAllNull(group int, leaf *parquet.Column) bool {
	chunk := &r.file.Metadata().RowGroups[group].Columns[leaf.Index()].MetaData
	return leaf.MaxRepetitionLevel() == 0 && chunk.Statistics.NullCount == chunk.NumValues
}

// eachPage visits the pages of one leaf in a row group. A page is valid only during its visit.
func (r *Reader) eachPage(group int, leaf *parquet.Column, visit func(*decodedPage)) error {
	pages := r.file.RowGroups()[group].ColumnChunks()[leaf.Index()].Pages()
	defer pages.Close()
	rows := 0
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		decoded := decodePage(page, leaf, rows)
		visit(decoded)
		rows = decoded.endRow
		parquet.Release(page)
	}
	if rows != r.rowCount(group) {
		return fmt.Errorf("it has %d rows of %d", rows, r.rowCount(group))
	}
	return nil
}

func decodePage(page parquet.Page, leaf *parquet.Column, firstRow int) *decodedPage {
	p := &decodedPage{
		firstRow: firstRow, endRow: firstRow + int(page.NumRows()),
		repetitions: page.RepetitionLevels(), definitions: page.DefinitionLevels(),
		valueLevel: byte(leaf.MaxDefinitionLevel()), hasNulls: page.NumNulls() > 0,
	}
	values := page.Data()
	if dictionary := page.Dictionary(); dictionary != nil {
		p.indexes = values.Int32()
		values = dictionary.Page().Data()
	}
	p.kind = values.Kind()
	switch p.kind {
	case encoding.Int64:
		p.ints = values.Int64()
	case encoding.Double:
		p.floats = values.Double()
	case encoding.Boolean:
		p.bits = values.Boolean()
	default:
		p.text, p.offsets = values.ByteArray()
	}
	return p
}

// nullPlace is the place of a NULL among a page's values.
const nullPlace = -1

// findPlaces replaces each of levels, which ascend, by the place of its value in the
// page's slices, or by nullPlace.
func (p *decodedPage) findPlaces(levels []int32) (places []int32) {
	if p.hasNulls {
		p.skipNulls(levels)
	}
	if p.indexes != nil {
		for i, place := range levels {
			if place != nullPlace {
				levels[i] = p.indexes[place]
			}
		}
	}
	return levels
}

// skipNulls replaces each of levels by the number of values before it. If the page
// holds a, NULL, b, then the levels 0, 1, 2 become 0, nullPlace, 1.
func (p *decodedPage) skipNulls(levels []int32) {
	var next, valuesBefore int32
	for i, level := range levels {
		if level > next {
			valuesBefore += int32(bytes.Count(p.definitions[next:level], []byte{p.valueLevel}))
		}
		levels[i], next = nullPlace, level+1
		if p.definitions[level] == p.valueLevel {
			levels[i] = valuesBefore
			valuesBefore++
		}
	}
}

func (p *decodedPage) textAt(place int32) []byte { return p.text[p.offsets[place]:p.offsets[place+1]] }
