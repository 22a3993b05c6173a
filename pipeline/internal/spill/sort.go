package spill

import (
	"math/bits"
	"slices"
)

// item stands in for an entry while entries are sorted.
type item struct {
	key        Key
	start, end uint32
}

// sorter is a stable radix sort that passes over the bits in which all keys
// agree. Days and job numbers vary in few bits, so it beats comparing.
type sorter struct {
	items, spare []item
	keys         []Key
}

// sort orders the items by key, and reports whether any had to move.
func (s *sorter) sort() (moved bool) {
	var varying Key
	for i := 1; i < len(s.items); i++ {
		key, previous := s.items[i].key, s.items[i-1].key
		varying.High, varying.Low = varying.High|(key.High^previous.High), varying.Low|(key.Low^previous.Low)
		moved = moved || key.Less(previous)
	}
	if moved {
		s.spare = slices.Grow(s.spare[:0], len(s.items))[:len(s.items)]
		s.sortByWord(false, varying.Low)
		s.sortByWord(true, varying.High)
	}
	return moved
}

func (s *sorter) sortByWord(high bool, varying uint64) {
	const digitMask = 1<<10 - 1
	for varying != 0 {
		shift := bits.TrailingZeros64(varying) & 63
		varying &^= digitMask << shift
		digitOf := func(key Key) uint64 {
			if high {
				return key.High >> shift & digitMask
			}
			return key.Low >> shift & digitMask
		}
		var places [digitMask + 1]uint32
		for i := range s.items {
			places[digitOf(s.items[i].key)]++
		}
		var before uint32
		for digit, count := range places {
			places[digit], before = before, before+count
		}
		for _, item := range s.items {
			place := &places[digitOf(item.key)]
			s.spare[*place] = item
			*place++
		}
		s.items, s.spare = s.spare, s.items
	}
}

// distinctKeys returns the keys of the sorted items. They are valid until the next call.
func (s *sorter) distinctKeys() []Key {
	s.keys = s.keys[:0]
	for rest := s.items; len(rest) > 0; rest = rest[leadingEquals(rest):] {
		s.keys = append(s.keys, rest[0].key)
	}
	return s.keys
}

// leadingEquals returns how many of the items have the key of the first.
func leadingEquals(items []item) int {
	count := 1
	for count < len(items) && items[count].key == items[0].key {
		count++
	}
	return count
}
