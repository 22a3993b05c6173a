package query

import (
	"encoding/binary"
	"slices"
)

// Groups sorts rows into groups that are equal in some fields, and keeps a Sum for each. NULL
// is a value like any other, and a row counts under each item of a list. Each goroutine needs its own.
type Groups[Sum any] struct {
	by Fields
	// A group's key is those of its values, each behind its length.
	sums map[string]*Sum
	// key has room for that of the row in hand, and found holds its sums.
	key   []byte
	found []*Sum
}

const lengthBytes = 4

// NewGroups returns groups by the given fields. With none, all rows are one group.
func NewGroups[Sum any](by Fields) *Groups[Sum] {
	return &Groups[Sum]{by: by, sums: map[string]*Sum{}}
}

// Of returns the sum of each group that row belongs to. The list is valid until the next call.
func (g *Groups[Sum]) Of(row *Row) []*Sum {
	g.found = g.found[:0]
	g.complete(g.key[:0], row, g.by)
	return g.found
}

// complete adds the row's values in the remaining fields to a key, and finds its sum.
func (g *Groups[Sum]) complete(key []byte, row *Row, remaining Fields) {
	for i, field := range remaining {
		start := len(key)
		key = binary.BigEndian.AppendUint32(key, 0)
		if field.list == nil || len(field.list(row)) == 0 {
			key = setLength(field.appendKey(key, row), start)
			continue
		}
		for _, item := range slices.Compact(slices.Sorted(slices.Values(field.list(row)))) {
			g.complete(setLength(append(key, item...), start), row, remaining[i+1:])
		}
		return
	}
	sum := g.sums[string(key)]
	if sum == nil {
		sum = new(Sum)
		g.sums[string(key)] = sum
		g.key = key // It may have grown.
	}
	g.found = append(g.found, sum)
}

// setLength writes, at start, the length of the key's last value.
func setLength(key []byte, start int) []byte {
	binary.BigEndian.PutUint32(key[start:], uint32(len(key)-start-lengthBytes))
	return key
}

// cutKey returns the key of a group's first value, and the rest.
func cutKey(key string) (first, rest string) {
	end := lengthBytes + binary.BigEndian.Uint32([]byte(key[:lengthBytes]))
	return key[lengthBytes:end], key[end:]
}

// Merge takes over the groups of other, which must not be used again.
func (g *Groups[Sum]) Merge(other *Groups[Sum], add func(sum, part *Sum)) {
	if len(g.sums) == 0 {
		g.sums = other.sums
		return
	}
	for key, part := range other.sums {
		if sum := g.sums[key]; sum != nil {
			add(sum, part)
		} else {
			g.sums[key] = part
		}
	}
}

// Group is the rows that are equal in some fields.
type Group[Sum any] struct {
	Sum *Sum
	key string
}

// Text returns the group's value of a text field, by the position of that field. NULL is "".
func (g Group[Sum]) Text(position int) string {
	key, rest := cutKey(g.key)
	for range position {
		key, rest = cutKey(rest)
	}
	return key
}

// Finish returns the groups in the order of their values, with NULL last. It leaves g empty.
func (g *Groups[Sum]) Finish() []Group[Sum] {
	groups := make([]Group[Sum], 0, len(g.sums))
	for key, sum := range g.sums {
		groups = append(groups, Group[Sum]{sum, key})
	}
	g.sums = map[string]*Sum{}
	slices.SortFunc(groups, func(a, b Group[Sum]) int { return g.compare(a.key, b.key) })
	return groups
}

func (g *Groups[Sum]) compare(a, b string) int {
	for _, field := range g.by {
		var ofA, ofB string
		ofA, a = cutKey(a)
		ofB, b = cutKey(b)
		if ofA != ofB {
			return field.smallestFirst(ofA, ofB)
		}
	}
	return 0
}

// Entry returns the value under a key, and first adds a zero one if there is none.
func Entry[K comparable, V any](values map[K]*V, key K) *V {
	value := values[key]
	if value == nil {
		value = new(V)
		values[key] = value
	}
	return value
}
