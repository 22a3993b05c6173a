package spill

import (
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// maxBufferBytes keeps a range of which most is passed over from taking memory for all of it.
const maxBufferBytes = 32 << 20

// Loader reads spill files for one goroutine, reusing its memory.
type Loader struct {
	// series holds stored entries that are neighbours and have one key. Each has an item in sorter.
	series [][]byte
	sorter sorter
	group  []Entry
	buffer []byte
}

// Selection says which entries to load, and how to group them.
type Selection struct {
	Keys Range
	// Skip, if set, says which entries to pass over.
	Skip func(Entry) bool
	// AcrossBuckets groups and orders the keys as if all were in one bucket.
	AcrossBuckets bool
}

// Load returns the selected entries by key, in order. A group is valid until
// the next one, and its rows until the loader's next use.
func (l *Loader) Load(set Set, selection Selection) (iter.Seq[[]Entry], error) {
	l.series, l.sorter.items = l.series[:0], l.sorter.items[:0]
	if _, diskBytes := set.spanBytes(selection.Keys); min(diskBytes, maxBufferBytes) > int64(cap(l.buffer)) {
		l.buffer = make([]byte, 0, min(diskBytes+diskBytes/4, maxBufferBytes))
	}
	err := l.read(set, selection.Keys, func(stored []byte, isInBuffer bool) {
		for key, series := range selection.seriesIn(stored) {
			if isInBuffer {
				series = l.keep(series)
			}
			l.sorter.items = append(l.sorter.items, item{key: key, start: uint32(len(l.series))})
			l.series = append(l.series, series)
		}
	})
	if err != nil {
		return nil, err
	}
	l.sorter.sort()
	return l.groups, nil
}

// seriesIn yields the selected entries of stored, with neighbours together if they have one key.
func (s Selection) seriesIn(stored []byte) iter.Seq2[Key, []byte] {
	return func(yield func(Key, []byte) bool) {
		for len(stored) > 0 {
			first, _ := firstEntry(stored)
			end, skippedBytes := 0, 0
			for end < len(stored) && skippedBytes == 0 {
				entry, sizeBytes := firstEntry(stored[end:])
				if entry.Key != first.Key {
					break
				}
				if s.Keys.Holds(entry.Key) && (s.Skip == nil || !s.Skip(entry)) {
					end += sizeBytes
				} else {
					skippedBytes = sizeBytes
				}
			}
			if s.AcrossBuckets {
				first.Key = first.Key.WithoutBucket()
			}
			if end > 0 && !yield(first.Key, stored[:end]) {
				return
			}
			stored = stored[end+skippedBytes:]
		}
	}
}

// keep moves entries that were just read to the end of those that the buffer keeps,
// so that memory follows what is loaded and not what is read.
func (l *Loader) keep(series []byte) []byte {
	start := len(l.buffer)
	l.buffer = l.buffer[:start+len(series)]
	// Until something has been passed over, they are there already.
	if &l.buffer[start] != &series[0] {
		copy(l.buffer[start:], series)
	}
	return l.buffer[start:]
}

func (l *Loader) groups(yield func([]Entry) bool) {
	defer func() {
		// They would keep the rows alive.
		clear(l.series)
		clear(l.group[:cap(l.group)])
	}()
	for rest := l.sorter.items; len(rest) > 0; {
		count := leadingEquals(rest)
		l.group = l.group[:0]
		for _, item := range rest[:count] {
			l.group = appendEntries(l.group, l.series[item.start])
		}
		if !yield(l.group) {
			return
		}
		rest = rest[count:]
	}
}

// Keys returns the key of each group that was last loaded, in order.
func (l *Loader) Keys() []Key { return l.sorter.distinctKeys() }

// KeepRows lets the rows loaded so far outlast the loader's next use.
func (l *Loader) KeepRows() { l.buffer = nil }

// Scan visits the entries in a range, in no order, and holds one segment at a
// time. A row is valid until the next segment is read.
func (l *Loader) Scan(set Set, keys Range, visit func(Entry)) error {
	return l.read(set, keys, func(stored []byte, _ bool) {
		for len(stored) > 0 {
			entry, sizeBytes := firstEntry(stored)
			if keys.Holds(entry.Key) {
				visit(entry)
			}
			stored = stored[sizeBytes:]
		}
	})
}

// Limit bounds the rows of one key.
type Limit struct{ Rows, SizeBytes int64 }

// LoadWithin is [Loader.Load] without the keys that are past a limit. It returns
// one entry of each of those, in order.
func (l *Loader) LoadWithin(set Set, selection Selection, limit Limit) (groups iter.Seq[[]Entry], oversized []Entry, err error) {
	oversized, err = l.Oversized(set, selection, limit)
	if err != nil {
		return nil, nil, err
	}
	if skip := selection.Skip; len(oversized) > 0 {
		selection.Skip = func(entry Entry) bool {
			return skip != nil && skip(entry) || slices.ContainsFunc(oversized, entry.HasKeyOf)
		}
	}
	groups, err = l.Load(set, selection)
	return groups, oversized, err
}

// Oversized returns, in order, one entry of each key whose selected rows are past the limit.
func (l *Loader) Oversized(set Set, selection Selection, limit Limit) ([]Entry, error) {
	if set.SizeBytes(selection.Keys) <= min(limit.SizeBytes, limit.Rows*headerBytes) {
		return nil, nil
	}
	sizes, found := map[Key]Limit{}, map[Key]Entry{}
	err := l.Scan(set, selection.Keys, func(entry Entry) {
		if selection.Skip != nil && selection.Skip(entry) {
			return
		}
		size := sizes[entry.Key]
		size = Limit{size.Rows + 1, size.SizeBytes + int64(len(entry.Row))}
		sizes[entry.Key] = size
		if _, isFound := found[entry.Key]; !isFound && (size.Rows > limit.Rows || size.SizeBytes > limit.SizeBytes) {
			entry.Row = schemas.Row(strings.Clone(string(entry.Row)))
			found[entry.Key] = entry
		}
	})
	return slices.SortedFunc(maps.Values(found), func(a, b Entry) int { return a.Key.Compare(b.Key) }), err
}

// read gives take the part of each segment that may hold keys. What comes from
// disk lies in the buffer's spare room, where the next part goes too.
func (l *Loader) read(set Set, keys Range, take func(stored []byte, isInBuffer bool)) error {
	l.buffer = l.buffer[:0]
	for _, file := range set {
		if err := l.readFile(file, keys, take); err != nil {
			return readError(err)
		}
	}
	return nil
}

func (l *Loader) readFile(f *file, keys Range, take func(stored []byte, isInBuffer bool)) (err error) {
	var handle *os.File
	defer func() { handle.Close() }() // Closing nil does no harm.
	for i := range f.segments {
		segment := &f.segments[i]
		start, end := segment.span(keys)
		switch {
		case start == end:
		case segment.memory != nil:
			take(segment.memory[start:end], false)
		default:
			if handle == nil {
				handle, err = os.Open(f.path)
			}
			stored := l.spareRoom(int(end - start))
			if err == nil {
				_, err = handle.ReadAt(stored, segment.offset+start)
			}
			if err != nil {
				return err
			}
			take(stored, true)
		}
	}
	return nil
}

func (l *Loader) spareRoom(sizeBytes int) []byte {
	if cap(l.buffer)-len(l.buffer) < sizeBytes {
		l.buffer = make([]byte, 0, max(sizeBytes, min(2*cap(l.buffer), maxBufferBytes)))
	}
	return l.buffer[len(l.buffer):][:sizeBytes]
}
