package columnar

import (
	"iter"
	"reflect"
	"slices"
	"sync"

	"github.com/joblake/joblake/schemas"
)

// Batch is rows of a file, column by column. [Structs] or [Batch.Packed] turns it into rows, once.
type Batch struct {
	rows int
	// columns holds, in the table's order, those that were read and are not all NULL.
	columns []batchColumn
}

type batchColumn struct {
	position int
	kind     schemas.Type
	// vector holds the values, the items of a list, or the keys of a map.
	vector
	mapValues vector
	// taken is how many items or keys earlier rows have had.
	taken int
}

var batches = sync.Pool{New: func() any { return new(Batch) }}

func (b *Batch) reset(rows int) { b.rows, b.columns = rows, b.columns[:0] }

// addColumn returns a column with the buffers of an earlier batch.
func (b *Batch) addColumn(position int, kind schemas.Type) *batchColumn {
	column := &extend(&b.columns, 1)[0]
	column.position, column.kind = position, kind
	column.taken = 0
	return column
}

// takeList returns the items of the next row, which is not NULL, in memory of the batch.
func (c *batchColumn) takeList(row int) []string {
	start := c.taken
	c.taken += int(c.counts[row])
	return c.texts[start:c.taken]
}

// takeMap appends the entries of the next row, which is not NULL.
func (c *batchColumn) takeMap(attrs []schemas.Attr, row int) []schemas.Attr {
	values := c.mapValues.texts[c.taken:]
	keys := c.takeList(row)
	attrs = slices.Grow(attrs, len(keys))
	for i, key := range keys {
		attrs = append(attrs, schemas.Attr{Key: key, Value: values[i]})
	}
	return attrs
}

// Packed yields the rows. They stay valid.
func (b *Batch) Packed() iter.Seq[schemas.Row] {
	return func(yield func(schemas.Row) bool) {
		// Rows share blocks of memory, since an allocation for each would cost more than packing it.
		const blockBytes, usualRowBytes = 64 << 10, 4 << 10
		var free []byte
		var attrs []schemas.Attr
		for row := range b.rows {
			if cap(free) < usualRowBytes {
				free = make([]byte, 0, min(blockBytes, usualRowBytes*(b.rows-row)))
			}
			packed := b.appendRow(free, row, &attrs)
			free = packed[len(packed):]
			if !yield(schemas.Borrow(packed)) {
				return
			}
		}
	}
}

func (b *Batch) appendRow(packed []byte, row int, scratch *[]schemas.Attr) []byte {
	for i := range b.columns {
		switch c := &b.columns[i]; {
		case len(c.numbers) > 0:
			// Going through Int keeps the bits of a number of any type.
			if number := schemas.Int(c.numbers[row]); number.Valid() {
				packed = schemas.AppendInt(packed, c.position, number.Value())
			}
		case len(c.counts) == 0:
			if text := c.texts[row]; text != "" {
				packed = schemas.AppendText(packed, c.position, []byte(text))
			}
		case c.counts[row] == nullCount:
		case c.kind == schemas.ListType:
			packed = schemas.AppendList(packed, c.position, c.takeList(row))
		default:
			*scratch = c.takeMap((*scratch)[:0], row)
			packed = schemas.AppendMap(packed, c.position, *scratch)
		}
	}
	return packed
}

// binding ties a field of the reused struct to the values that it has in turn.
type binding[V any] struct {
	field  *V
	values []V
}

// Structs yields the rows in one reused T, which is the row type of the batch's table.
// What a row refers to stays valid.
func Structs[T any](b *Batch) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		reused := make([]T, 1)
		numbers, texts, others := b.bind(reflect.ValueOf(reused).Index(0))
		for row := range b.rows {
			clear(reused) // The caller may have filled in fields.
			for _, number := range numbers {
				*number.field = number.values[row]
			}
			for _, text := range texts {
				*text.field = text.values[row]
			}
			for _, set := range others {
				set(row)
			}
			if !yield(&reused[0]) {
				return
			}
		}
	}
}

// bind ties each column to its field of target. Lists and maps get a function that sets theirs.
func (b *Batch) bind(target reflect.Value) (
	numbers []binding[schemas.Number], texts []binding[string], others []func(row int),
) {
	for i := range b.columns {
		c := &b.columns[i]
		address := target.Field(c.position).Addr()
		switch field := address.Interface().(type) {
		case *string:
			texts = append(texts, binding[string]{field, c.texts})
		case *[]string:
			others = append(others, func(row int) {
				if c.counts[row] != nullCount {
					*field = append([]string{}, c.takeList(row)...)
				}
			})
		case *[]schemas.Attr:
			others = append(others, func(row int) {
				if c.counts[row] != nullCount {
					*field = c.takeMap(nil, row)
				}
			})
		default:
			// An Int, Float, Time or Bool converts to a Number, and so does a pointer to one.
			number, _ := reflect.TypeAssert[*schemas.Number](address.Convert(reflect.TypeFor[*schemas.Number]()))
			numbers = append(numbers, binding[schemas.Number]{number, c.numbers})
		}
	}
	return numbers, texts, others
}
