package columnar

import (
	"math/bits"

	"github.com/zeebo/xxh3"
)

// textDictionary numbers the distinct strings of a column chunk. It takes half
// the time of a Go map, which was a tenth of a whole run.
type textDictionary struct {
	entries textBuffer
	// slots is a hash table with linear probing, at most half full.
	slots []slot
	// follower[i] is the other entry that last came after entry i, so that the
	// fixed order of a record's keys needs no hashing.
	follower []int32
	previous int32
}

type slot struct {
	hash uint32
	// place is an entry's number plus one, or 0 in a free slot.
	place int32
}

func (d *textDictionary) lookup(text string) int32 {
	if len(d.follower) > 0 {
		if string(d.entries.at(d.previous)) == text {
			return d.previous
		}
		if guess := d.follower[d.previous]; string(d.entries.at(guess)) == text {
			d.previous = guess
			return guess
		}
	}
	number := d.find(text)
	d.follower[d.previous], d.previous = number, number
	return number
}

func (d *textDictionary) find(text string) int32 {
	if 2*len(d.follower) >= len(d.slots) {
		d.grow()
	}
	hash, mask := uint32(xxh3.HashString(text)), uint32(len(d.slots)-1)
	at := hash & mask
	for ; d.slots[at].place != 0; at = (at + 1) & mask {
		if found := d.slots[at]; found.hash == hash && string(d.entries.at(found.place-1)) == text {
			return found.place - 1
		}
	}
	number := int32(len(d.follower))
	d.entries.add(text)
	d.slots[at], d.follower = slot{hash, number + 1}, append(d.follower, number)
	return number
}

func (d *textDictionary) grow() {
	old := d.slots
	d.slots = make([]slot, max(16, 2*len(old)))
	mask := uint32(len(d.slots) - 1)
	for _, moved := range old {
		at := moved.hash & mask
		for moved.place != 0 && d.slots[at].place != 0 {
			at = (at + 1) & mask
		}
		if moved.place != 0 {
			d.slots[at] = moved
		}
	}
}

func (d *textDictionary) reset() {
	clear(d.slots)
	d.entries.reset()
	d.follower, d.previous = d.follower[:0], 0
}

// Columns such as alloc_cpus have few distinct numbers. Others have so many
// that the attempt is given up early.
const maxNumberEntries = 255

// numberDictionary numbers the distinct values of a chunk that has few.
type numberDictionary struct {
	entries []int64
	indexes []int32
}

// build reports whether numbers has few enough distinct values.
func (d *numberDictionary) build(numbers []int64) bool {
	const slotCount, goldenRatio = 1024, 0x9E3779B97F4A7C15
	var places [slotCount]uint8 // an entry's number plus one
	d.entries, d.indexes = d.entries[:0], withRoom(d.indexes[:0], len(numbers))[:len(numbers)]
	for i, number := range numbers {
		// Sizes and floats end in zeros, so their high half is folded in first.
		at := (uint64(number) ^ uint64(number)>>32) * goldenRatio >> bits.LeadingZeros64(slotCount-1)
		for places[at] != 0 && d.entries[places[at]-1] != number {
			at = (at + 1) % slotCount
		}
		if places[at] == 0 {
			if len(d.entries) == maxNumberEntries {
				return false
			}
			d.entries = append(d.entries, number)
			places[at] = uint8(len(d.entries))
		}
		d.indexes[i] = int32(places[at]) - 1
	}
	return true
}
