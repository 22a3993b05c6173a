package shuffle

import "slices"

// item stands in for an entry while entries are sorted.
type item struct {
	key        uint64
	start, end uint32
}

// sorter is a stable radix sort that passes over the bits in which all keys
// agree. Days and job numbers vary in few bits, so it beats comparing.
type sorter struct {
	items, spare []item
}

// sort orders the items by key, and reports whether any had to move.
func (s *sorter) sort() (moved bool) {
	var varying uint64
	for i := 1; i < len(s.items); i++ {
		varying |= s.items[i].key ^ s.items[i-1].key
		moved = moved || s.items[i].key < s.items[i-1].key
	}
	if !moved {
		return false
	}
	const digitBits = 10
	const digitMask = 1<<digitBits - 1
	s.spare = slices.Grow(s.spare[:0], len(s.items))[:len(s.items)]
	for shift := uint(0); varying>>shift != 0; shift += digitBits {
		for varying>>shift&1 == 0 {
			shift++
		}
		var places [digitMask + 1]uint32
		for i := range s.items {
			places[s.items[i].key>>shift&digitMask]++
		}
		var before uint32
		for digit, count := range places {
			places[digit], before = before, before+count
		}
		for _, item := range s.items {
			place := &places[item.key>>shift&digitMask]
			s.spare[*place] = item
			*place++
		}
		s.items, s.spare = s.spare, s.items
	}
	return true
}
