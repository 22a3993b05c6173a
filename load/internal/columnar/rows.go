package columnar

import (
	"sync"

	"github.com/joblake/joblake/schemas"
)

// rowBuilder takes cells column by column, and regroups them as rows.
type rowBuilder struct {
	// wanted holds the numbers of the rows in their row group, in order.
	// Everything else counts rows by their place in it.
	wanted   []int
	rowBytes []int

	// packed holds the cells end to end, in the order of cells.
	packed []byte
	cells  []cell
}

type cell struct{ row, sizeBytes uint32 }

var rowBuilders = sync.Pool{New: func() any { return new(rowBuilder) }}

func newRowBuilder(wanted []int) *rowBuilder {
	b, _ := rowBuilders.Get().(*rowBuilder)
	*b = rowBuilder{wanted: wanted, rowBytes: b.rowBytes[:0], packed: b.packed[:0], cells: b.cells[:0]}
	clear(extend(&b.rowBytes, len(wanted)))
	return b
}

func (b *rowBuilder) release() { rowBuilders.Put(b) }

// addCell takes b.packed with one more cell appended.
func (b *rowBuilder) addCell(row int, packed []byte) {
	// Keeping room for the next cell makes the buffer double, rather than creep up.
	const spareBytes = 1024
	sizeBytes := len(packed) - len(b.packed)
	b.packed = withRoom(packed, spareBytes)
	b.rowBytes[row] += sizeBytes
	b.cells = append(withRoom(b.cells, 1), cell{uint32(row), uint32(sizeBytes)})
}

// build returns the rows, which share one new allocation.
func (b *rowBuilder) build() []schemas.Row {
	// Each row's size makes way for the offset at which its next cell goes.
	offsets, total := b.rowBytes, 0
	for row, sizeBytes := range b.rowBytes {
		offsets[row] = total
		total += sizeBytes
	}
	regrouped, source := make([]byte, total), b.packed
	for _, c := range b.cells {
		offsets[c.row] += copy(regrouped[offsets[c.row]:], source[:c.sizeBytes])
		source = source[c.sizeBytes:]
	}
	rows, start := make([]schemas.Row, len(offsets)), 0
	for row, end := range offsets {
		rows[row] = schemas.Borrow(regrouped[start:end])
		start = end
	}
	return rows
}
