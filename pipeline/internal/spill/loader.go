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
	entries, group []Entry
	sorter         sorter
	buffer         []byte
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
	l.entries, l.sorter.items = l.entries[:0], l.sorter.items[:0]
	err := l.read(set, selection.Keys, selection.Skip, func(entry Entry) {
		key := entry.Key
		if selection.AcrossBuckets {
			key = key.WithoutBucket()
		}
		if len(l.entries) == cap(l.entries) {
			// Left to append, these would be copied many times over on their way up.
			l.entries, l.sorter.items = slices.Grow(l.entries, len(l.entries)), slices.Grow(l.sorter.items, len(l.entries))
		}
		l.sorter.items = append(l.sorter.items, item{key: key, start: uint32(len(l.entries))})
		l.entries = append(l.entries, entry)
	})
	if err != nil {
		return nil, err
	}
	l.sorter.sort()
	return l.groups, nil
}

func (l *Loader) groups(yield func([]Entry) bool) {
	defer clear(l.entries) // They would keep the rows alive.
	for rest := l.sorter.items; len(rest) > 0; rest = rest[len(l.group):] {
		l.group = l.group[:0]
		for _, item := range rest[:leadingEquals(rest)] {
			l.group = append(l.group, l.entries[item.start])
		}
		if !yield(l.group) {
			return
		}
	}
}

// KeepRows lets the rows loaded so far outlast the loader's next use.
func (l *Loader) KeepRows() { l.buffer = nil }

// Scan visits the entries in a range, in no order, and holds one segment at a
// time. A row is valid until the next segment is read.
func (l *Loader) Scan(set Set, keys Range, visit func(Entry)) error {
	return l.read(set, keys, func(entry Entry) bool {
		visit(entry)
		return true
	}, nil)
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
	if totalBytes, _ := set.spanBytes(selection.Keys); totalBytes <= min(limit.SizeBytes, limit.Rows*headerBytes) {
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

// read gives keep each entry in a range that skip does not pass over.
func (l *Loader) read(set Set, keys Range, skip func(Entry) bool, keep func(Entry)) error {
	l.buffer = l.buffer[:0]
	if _, diskBytes := set.spanBytes(keys); keep != nil && min(diskBytes, maxBufferBytes) > int64(cap(l.buffer)) {
		l.buffer = make([]byte, 0, min(diskBytes+diskBytes/4, maxBufferBytes))
	}
	wanted := func(entry Entry) bool { return keys.Holds(entry.Key) && (skip == nil || !skip(entry)) }
	for _, file := range set {
		if err := l.readFile(file, keys, wanted, keep); err != nil {
			return readError(err)
		}
	}
	return nil
}

func (l *Loader) readFile(f *file, keys Range, wanted func(Entry) bool, keep func(Entry)) (err error) {
	var handle *os.File
	defer func() { handle.Close() }() // Closing nil does no harm.
	for i := range f.segments {
		segment := &f.segments[i]
		start, end := segment.span(keys)
		switch {
		case start == end:
		case segment.memory != nil:
			for stored := segment.memory[start:end]; len(stored) > 0; {
				entry, sizeBytes := firstEntry(stored)
				if wanted(entry) {
					keep(entry)
				}
				stored = stored[sizeBytes:]
			}
		default:
			if handle == nil {
				handle, err = os.Open(f.path)
			}
			if err == nil {
				err = l.readSpan(handle, segment.offset+start, int(end-start), wanted, keep)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// readSpan leaves only the wanted entries in the buffer, so that memory follows
// what is loaded and not what is read.
func (l *Loader) readSpan(handle *os.File, offset int64, sizeBytes int, wanted func(Entry) bool, keep func(Entry)) error {
	if cap(l.buffer)-len(l.buffer) < sizeBytes {
		l.buffer = make([]byte, 0, max(sizeBytes, min(2*cap(l.buffer), maxBufferBytes)))
	}
	stored := l.buffer[len(l.buffer):][:sizeBytes]
	if _, err := handle.ReadAt(stored, offset); err != nil {
		return err
	}
	keptBytes := 0
	for at := 0; at < len(stored); {
		entry, entryBytes := firstEntry(stored[at:])
		if wanted(entry) {
			if keptBytes != at {
				copy(stored[keptBytes:], stored[at:at+entryBytes])
				entry.Row = schemas.Borrow(stored[keptBytes+headerBytes : keptBytes+entryBytes])
			}
			keep(entry)
			keptBytes += entryBytes
		}
		at += entryBytes
	}
	l.buffer = l.buffer[:len(l.buffer)+keptBytes]
	return nil
}
