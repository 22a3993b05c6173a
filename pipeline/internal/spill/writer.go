package spill

import (
	"bytes"
	"slices"
	"sync"

	"github.com/joblake/joblake/schemas"
)

const (
	// marksPerSegment trades the size of the index against bytes read in vain.
	marksPerSegment = 64
	// manyRows under one key in one segment are worth searching for repeats.
	manyRows = 32
)

// Writer writes one spill file from one goroutine.
type Writer struct {
	// FindRepeats, if set, is shown the entries of a key that has many, and
	// says which of them to leave out.
	FindRepeats func(entries []Entry) (isRepeat []bool)
	// NoteKeys, if set, is shown the keys of each segment, each once.
	NoteKeys func(keys []Key)

	output *output
	*buffers
}

type buffers struct {
	unsorted, sorted []byte
	sorter           sorter
	parts            [][]byte
}

var idleBuffers = sync.Pool{New: func() any { return new(buffers) }}

// NewWriter starts a file. The writer must be closed.
func (s *Store) NewWriter() *Writer {
	return &Writer{output: newOutput(s), buffers: idleBuffers.Get().(*buffers)}
}

// Add copies an entry into the file. An error shows in Err and Close.
func (w *Writer) Add(entry Entry) {
	w.finish(entry, append(w.begin(), entry.Row...))
}

// Pack is Add for an entry whose row is not packed yet.
func Pack[T any](w *Writer, entry Entry, table *schemas.TableOf[T], row *T) {
	w.finish(entry, table.Pack(w.begin(), row))
}

// begin returns the unsorted entries, with room for another's header.
func (w *Writer) begin() []byte {
	if cap(w.unsorted) == 0 {
		segmentBytes := w.output.store.segmentBytes
		w.unsorted = make([]byte, 0, segmentBytes+segmentBytes/16)
	}
	return append(w.unsorted, make([]byte, headerBytes)...)
}

// finish takes back what begin returned, with a row after it.
func (w *Writer) finish(entry Entry, entries []byte) {
	start := len(w.unsorted)
	putHeader(entries[start:], entry)
	w.sorter.items = append(w.sorter.items, item{key: entry.Key, start: uint32(start), end: uint32(len(entries))})
	w.unsorted = entries
	if len(entries) >= w.output.store.segmentBytes {
		w.flush()
	}
}

// Err returns the first error met in writing.
func (w *Writer) Err() error { return w.output.failure() }

// Close ends the file and returns its name.
func (w *Writer) Close() (Name, error) {
	w.flush()
	idleBuffers.Put(w.buffers)
	w.buffers = nil
	return w.output.close()
}

func (w *Writer) flush() {
	if len(w.unsorted) == 0 {
		return
	}
	moved := w.sorter.sort()
	if w.FindRepeats != nil {
		w.dropRepeats()
	}
	if w.NoteKeys != nil {
		w.NoteKeys(w.sorter.distinctKeys())
	}
	marks := marksOf(w.sorter.items, int64(w.output.store.segmentBytes/marksPerSegment))
	sizeBytes := int(marks[len(marks)-1].At)
	switch {
	case w.output.store.reserve(sizeBytes):
		w.output.keep(w.joinSorted(), marks)
	case moved || sizeBytes < len(w.unsorted):
		w.sorted = w.appendSorted(w.sorted[:0], sizeBytes)
		w.output.write(w.sorted, marks)
	default:
		w.output.write(w.unsorted, marks)
	}
	w.unsorted, w.sorter.items = w.unsorted[:0], w.sorter.items[:0]
}

func (w *Writer) dropRepeats() {
	kept := w.sorter.items[:0]
	for rest := w.sorter.items; len(rest) > 0; {
		group := rest[:leadingEquals(rest)]
		rest = rest[len(group):]
		if len(group) < manyRows {
			kept = append(kept, group...)
			continue
		}
		entries := make([]Entry, len(group))
		for i, item := range group {
			entries[i], _ = firstEntry(w.unsorted[item.start:])
		}
		for i, isRepeat := range w.FindRepeats(entries) {
			if !isRepeat {
				kept = append(kept, group[i])
			}
		}
	}
	w.sorter.items = kept
}

// joinSorted returns the entries in new memory, which unlike make it does not first clear.
func (w *Writer) joinSorted() []byte {
	w.parts = w.parts[:0]
	for _, item := range w.sorter.items {
		w.parts = append(w.parts, w.unsorted[item.start:item.end])
	}
	return bytes.Join(w.parts, nil)
}

func (w *Writer) appendSorted(sorted []byte, sizeBytes int) []byte {
	sorted = slices.Grow(sorted, sizeBytes)
	for _, item := range w.sorter.items {
		sorted = append(sorted, w.unsorted[item.start:item.end]...)
	}
	return sorted
}

func marksOf(sorted []item, spacingBytes int64) []mark {
	marks, at, previous := []mark{{Key: sorted[0].key}}, int64(0), sorted[0].key
	for _, item := range sorted {
		isFar := at-marks[len(marks)-1].At >= spacingBytes
		if item.key != previous && (isFar || item.key.Bucket() != previous.Bucket()) {
			marks = append(marks, mark{Key: item.key, At: at})
		}
		at, previous = at+int64(item.end-item.start), item.key
	}
	return append(marks, mark{Key: previous.Next(), At: at})
}
