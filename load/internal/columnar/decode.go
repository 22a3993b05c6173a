package columnar

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/joblake/joblake/schemas"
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
	// There are valuesBefore values before the level at cursor.
	cursor, valuesBefore int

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

// eachPage visits the pages of one leaf in a row group, unless all its values
// are NULL. A page is valid only during its visit.
func (r *Reader) eachPage(group int, leaf *parquet.Column, visit func(*decodedPage)) error {
	metadata := &r.file.Metadata().RowGroups[group]
	chunk := &metadata.Columns[leaf.Index()].MetaData
	if leaf.MaxRepetitionLevel() == 0 && chunk.Statistics.NullCount == chunk.NumValues {
		return nil
	}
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
	if int64(rows) != metadata.NumRows {
		return fmt.Errorf("it has %d rows of %d", rows, metadata.NumRows)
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

// valueAt returns the place in the page's slices of the value at a level, or
// false for NULL. Each call must give a later level than the one before.
func (p *decodedPage) valueAt(level int) (value int, ok bool) {
	value = level
	if p.hasNulls {
		if p.definitions[level] != p.valueLevel {
			return 0, false
		}
		value = p.valuesBefore
		if level > p.cursor {
			value += bytes.Count(p.definitions[p.cursor:level], p.definitions[level:level+1])
		}
		p.cursor, p.valuesBefore = level+1, value+1
	}
	if p.indexes != nil {
		value = int(p.indexes[value])
	}
	return value, true
}

func (p *decodedPage) textAt(value int) []byte { return p.text[p.offsets[value]:p.offsets[value+1]] }

// appendCell packs a value as a cell of the column at position.
func (p *decodedPage) appendCell(packed []byte, position, value int) []byte {
	switch p.kind {
	case encoding.Int64:
		return schemas.AppendInt(packed, position, p.ints[value])
	case encoding.Double:
		return schemas.AppendFloat(packed, position, p.floats[value])
	case encoding.Boolean:
		return schemas.AppendInt(packed, position, int64(p.bits[value/8]>>(value%8)&1))
	default:
		return schemas.AppendText(packed, position, p.textAt(value))
	}
}
