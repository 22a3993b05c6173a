package shuffle

import (
	"slices"

	"github.com/joblake/joblake/schemas"
)

// marksPerRun trades the size of the index against bytes read in vain.
const marksPerRun = 64

// Writer adds rows to a shuffle from one goroutine.
type Writer struct {
	shuffle          *Shuffle
	unsorted, sorted []byte
	sorter           sorter
}

// Writer returns a writer, which must be released.
func (s *Shuffle) Writer() *Writer {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		writer := s.idle[last]
		s.idle = s.idle[:last]
		return writer
	}
	writer, ok := s.space.writers.Get().(*Writer)
	if !ok {
		writer = &Writer{unsorted: make([]byte, 0, s.space.runBytes+s.space.runBytes/16)}
	}
	writer.shuffle = s
	return writer
}

// Release hands the writer back, for another goroutine to go on filling.
func (w *Writer) Release() {
	w.shuffle.mutex.Lock()
	defer w.shuffle.mutex.Unlock()
	w.shuffle.idle = append(w.shuffle.idle, w)
}

// Add copies a row into the shuffle. Errors are reported by Seal.
func (w *Writer) Add(key uint64, tag uint32, row schemas.Row) {
	w.finish(key, tag, append(w.begin(), row...))
}

// Pack is Add for a row that is not packed yet.
func Pack[T any](w *Writer, key uint64, tag uint32, table *schemas.TableOf[T], row *T) {
	w.finish(key, tag, table.Pack(w.begin(), row))
}

// begin returns the unsorted entries, with room for another's header.
func (w *Writer) begin() []byte { return append(w.unsorted, make([]byte, headerBytes)...) }

// finish takes back what begin returned, with a row after it.
func (w *Writer) finish(key uint64, tag uint32, entries []byte) {
	start := len(w.unsorted)
	putHeader(entries[start:], key, tag)
	w.sorter.items = append(w.sorter.items, item{key: key, start: uint32(start), end: uint32(len(entries))})
	if w.unsorted = entries; len(entries) >= w.shuffle.space.runBytes {
		w.flush()
	}
}

func (w *Writer) flush() {
	if len(w.unsorted) == 0 {
		return
	}
	moved := w.sorter.sort()
	marks := marksOf(w.sorter.items, w.shuffle.space.runBytes/marksPerRun)
	switch {
	case w.shuffle.space.reserve(len(w.unsorted)):
		w.shuffle.addRun(run{memory: schemas.Borrow(w.appendSorted(nil)), marks: marks}, nil)
	case moved:
		w.sorted = w.appendSorted(w.sorted[:0])
		w.shuffle.spillRun(w.sorted, marks)
	default:
		w.shuffle.spillRun(w.unsorted, marks)
	}
	w.unsorted, w.sorter.items = w.unsorted[:0], w.sorter.items[:0]
}

func (w *Writer) appendSorted(sorted []byte) []byte {
	sorted = slices.Grow(sorted, len(w.unsorted))
	for _, item := range w.sorter.items {
		sorted = append(sorted, w.unsorted[item.start:item.end]...)
	}
	return sorted
}

func marksOf(sorted []item, spacingBytes int) []mark {
	marks, at, previous := []mark{{key: sorted[0].key}}, 0, sorted[0].key
	for _, item := range sorted {
		isFar := at-marks[len(marks)-1].at >= spacingBytes
		if item.key != previous && (isFar || item.key>>GroupShift != previous>>GroupShift) {
			marks = append(marks, mark{key: item.key, at: at})
		}
		at, previous = at+int(item.end-item.start), item.key
	}
	return append(marks, mark{key: previous + 1, at: at})
}
