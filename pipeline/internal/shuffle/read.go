package shuffle

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/joblake/joblake/schemas"
)

// Range is the keys from From up to, but not including, Until.
type Range struct{ From, Until uint64 }

// Everything holds every key.
var Everything = Range{Until: math.MaxUint64}

// Set is sealed shuffles that are read as one.
type Set []*Shuffle

// Groups returns the bytes held in each group of keys.
func (s Set) Groups() map[uint64]int {
	sizes := map[uint64]int{}
	for _, stretch := range s.stretches(Everything) {
		sizes[stretch.key>>GroupShift] += stretch.sizeBytes
	}
	return sizes
}

// Divide cuts keys into ranges of about targetBytes. Rows with one key are
// never parted.
func (s Set) Divide(keys Range, targetBytes int) []Range {
	stretches, leftBytes := s.stretches(keys), 0
	slices.SortFunc(stretches, func(a, b stretch) int { return cmp.Compare(a.key, b.key) })
	for _, stretch := range stretches {
		leftBytes += stretch.sizeBytes
	}
	evenBytes := leftBytes/(leftBytes/targetBytes+1) + 1
	ranges, sizeBytes := []Range{keys}, 0
	for _, stretch := range stretches {
		if last := &ranges[len(ranges)-1]; sizeBytes >= evenBytes && stretch.key > last.From {
			last.Until, sizeBytes = stretch.key, 0
			ranges = append(ranges, Range{From: stretch.key, Until: keys.Until})
		}
		sizeBytes += stretch.sizeBytes
	}
	return ranges
}

// stretch is the part of a run between two marks.
type stretch struct {
	key       uint64
	sizeBytes int
}

func (s Set) stretches(keys Range) (stretches []stretch) {
	for _, shuffle := range s {
		for _, run := range shuffle.runs {
			for i := run.firstMark(keys.From); i < len(run.marks)-1 && run.marks[i].key < keys.Until; i++ {
				stretches = append(stretches, stretch{run.marks[i].key, run.marks[i+1].at - run.marks[i].at})
			}
		}
	}
	return stretches
}

// firstMark returns the first mark at or after key, or else the last.
func (r *run) firstMark(key uint64) int {
	return sort.Search(len(r.marks)-1, func(i int) bool { return r.marks[i].key >= key })
}

// span returns the bytes of the run that may hold keys.
func (r *run) span(keys Range) (start, end int) {
	first := r.firstMark(keys.From)
	startsGroup := keys.From&(1<<GroupShift-1) == 0
	if first > 0 && r.marks[first].key > keys.From && !startsGroup {
		first--
	}
	return r.marks[first].at, r.marks[r.firstMark(keys.Until)].at
}

func (s Set) spilledBytes(keys Range) (sizeBytes int) {
	for _, shuffle := range s {
		for i := range shuffle.runs {
			if start, end := shuffle.runs[i].span(keys); shuffle.runs[i].memory == "" {
				sizeBytes += max(end-start, 0)
			}
		}
	}
	return sizeBytes
}

// Loader loads ranges for one goroutine, reusing its memory.
type Loader struct {
	entries, group []Entry
	sorter         sorter
	spilled        []byte
}

// Load returns the entries in a range, in groups that agree in the bits of
// mask, ordered by those bits. A group is valid until the next one, and
// its rows until the next Load.
func (l *Loader) Load(set Set, keys Range, mask uint64) (iter.Seq[[]Entry], error) {
	l.entries, l.sorter.items, l.spilled = l.entries[:0], l.sorter.items[:0], l.spilled[:0]
	if sizeBytes := set.spilledBytes(keys); sizeBytes > cap(l.spilled) {
		l.spilled = make([]byte, 0, sizeBytes+sizeBytes/4)
	}
	for _, shuffle := range set {
		for i := range shuffle.runs {
			stored, err := l.read(shuffle, &shuffle.runs[i], keys)
			if err != nil {
				return nil, fmt.Errorf("cannot read rows back from staging: %w", err)
			}
			for entry := (Entry{}); stored != ""; {
				if entry, stored = cutEntry(stored); keys.From <= entry.Key && entry.Key < keys.Until {
					l.sorter.items = append(l.sorter.items, item{key: entry.Key & mask, start: uint32(len(l.entries))})
					l.entries = append(l.entries, entry)
				}
			}
		}
	}
	l.sorter.sort()
	return l.groups, nil
}

func (l *Loader) groups(yield func([]Entry) bool) {
	defer clear(l.entries) // They would keep the rows alive.
	items := l.sorter.items
	for len(items) > 0 {
		l.group = l.group[:0]
		for key := items[0].key; len(items) > 0 && items[0].key == key; items = items[1:] {
			l.group = append(l.group, l.entries[items[0].start])
		}
		if !yield(l.group) {
			return
		}
	}
}

func (l *Loader) read(shuffle *Shuffle, r *run, keys Range) (schemas.Row, error) {
	start, end := r.span(keys)
	switch {
	case start >= end:
		return "", nil
	case r.memory != "":
		return r.memory[start:end], nil
	}
	at := len(l.spilled)
	l.spilled = l.spilled[:at+end-start]
	_, err := shuffle.spill.ReadAt(l.spilled[at:], r.offset+int64(start))
	return schemas.Borrow(l.spilled[at:]), err
}
