package columnar

import "github.com/joblake/joblake/schemas"

// Encoder gathers rows of one table and encodes them as a row group. It can be
// reused, and several can work on one file at once.
type Encoder struct {
	// Share, if set, is given the pieces of the work of [Encoder.Marshal], one for each
	// column. It runs a piece at once or on another goroutine. The result is the same.
	Share func(piece func())

	columns []columnBuffer
	recent  []recentCells
	rows    int
	output  []byte
}

// recentRows is the number of bits in recentCells.filled.
const recentRows = 64

// recentCells holds one column of the last few rows. Writing each row straight to
// ninety large buffers would miss the cache at nearly every cell.
type recentCells struct {
	// filled has a bit for each row that is not NULL. The first count numbers
	// or texts are the values of those rows. count repeats the number of those
	// bits, since not every amd64 processor can count them in one instruction.
	filled  uint64
	count   uint
	numbers [recentRows]schemas.Number
	texts   [recentRows]string
}

// NewEncoder returns an encoder for rows of table.
func NewEncoder(table *schemas.Table) *Encoder {
	e := &Encoder{recent: make([]recentCells, len(table.Columns))}
	for _, column := range table.Columns {
		e.columns = append(e.columns, newColumnBuffer(column))
	}
	return e
}

// Append adds one row, given whole or in parts. The encoder refers to the
// row's memory until the next Marshal.
func (e *Encoder) Append(parts ...schemas.Row) {
	place := uint(e.rows) % recentRows
	for _, part := range parts {
		e.addCells(part, place)
	}
	e.rows++
	if place == recentRows-1 {
		e.drain(recentRows)
	}
}

func (e *Encoder) addCells(row schemas.Row, place uint) {
	// The unsigned comparison and the remainders let the compiler drop its checks of bounds.
	recent, bit := e.recent, uint64(1)<<(place%recentRows)
	for at := 0; uint(at) < uint(len(row)); {
		cells := &recent[row.Column(at)]
		next := cells.count % recentRows
		cells.filled |= bit
		cells.count = next + 1
		if row.IsNumber(at) {
			cells.numbers[next], at = row.Number(at)
		} else {
			cells.texts[next], at = row.Text(at)
		}
	}
}

// drain moves the cells of the last rows to their columns' buffers.
func (e *Encoder) drain(rows int) {
	for i := range e.recent {
		if cells := &e.recent[i]; cells.filled != 0 {
			e.columns[i].add(cells, e.rows-rows)
			cells.filled, cells.count = 0, 0
		}
	}
}

func (e *Encoder) reset() {
	clear(e.recent)
	for i := range e.columns {
		e.columns[i].reset()
	}
	e.rows = 0
}
