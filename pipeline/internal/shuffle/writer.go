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
	// Scratch is for the writer's user to pack rows in.
	Scratch []byte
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
		writer = &Writer{unsorted: make([]byte, 0, s.space.runBytes)}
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
	if len(w.unsorted)+headerBytes+len(row) > w.shuffle.space.runBytes {
		w.flush()
	}
	start := len(w.unsorted)
	w.unsorted = appendEntry(w.unsorted, key, tag, row)
	w.sorter.items = append(w.sorter.items, item{key: key, start: uint32(start), end: uint32(len(w.unsorted))})
}

func (w *Writer) flush() {
	if len(w.unsorted) == 0 {
		return
	}
	run := w.unsorted
	if moved := w.sorter.sort(); moved {
		w.sorted = slices.Grow(w.sorted[:0], len(run))
		for _, item := range w.sorter.items {
			w.sorted = append(w.sorted, w.unsorted[item.start:item.end]...)
		}
		run = w.sorted
	}
	w.shuffle.store(run, marksOf(w.sorter.items, w.shuffle.space.runBytes/marksPerRun))
	w.unsorted, w.sorter.items = w.unsorted[:0], w.sorter.items[:0]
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
