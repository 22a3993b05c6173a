package columnar

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// goldenRatio spreads the bits of a word when it multiplies it.
const goldenRatio = 0x9E3779B97F4A7C15

// textDictionary numbers the distinct strings of a column chunk. It takes half
// the time of a Go map, which was a tenth of a whole load.
type textDictionary struct {
	entries textBuffer
	// slots is a hash table with linear probing, at most half full.
	slots []slot
	// recent is a small cache in front of slots, which spares most lookups the hashing.
	recent [1 << recentBits]recentText
}

const recentBits = 6

// recentText is a string that was looked up. Two strings of up to 16 bytes are equal if
// their lengths and both their ends are, which takes no call to compare.
type recentText struct {
	text           string
	prefix, suffix uint64
	number         int32
}

type slot struct {
	hash uint32
	// place is an entry's number plus one, or 0 in a free slot.
	place int32
}

func (d *textDictionary) lookup(text string) int32 {
	var number [1]int32
	d.lookupAll([]string{text}, number[:])
	return number[0]
}

// lookupAll fills numbers. The dictionary refers to texts until the next reset.
func (d *textDictionary) lookupAll(texts []string, numbers []int32) {
	const wholeEndsBytes = 16
	numbers = numbers[:len(texts)]
	for i, text := range texts {
		prefix, suffix := endsOf(text)
		recent := &d.recent[(prefix+bits.RotateLeft64(suffix, 29))*goldenRatio>>(64-recentBits)]
		if recent.prefix != prefix || recent.suffix != suffix || len(recent.text) != len(text) ||
			len(text) > wholeEndsBytes && recent.text != text {
			*recent = recentText{text: text, prefix: prefix, suffix: suffix, number: d.find(text)}
		}
		numbers[i] = recent.number
	}
}

// endsOf returns the first and last bytes of text, up to eight of each. For "" they
// are not zero, or an unused recentText would seem to hold it.
func endsOf(text string) (prefix, suffix uint64) {
	switch length := len(text); {
	case length >= 8:
		return binary.LittleEndian.Uint64([]byte(text[:8])), binary.LittleEndian.Uint64([]byte(text[length-8:]))
	case length >= 4:
		first, last := binary.LittleEndian.Uint32([]byte(text[:4])), binary.LittleEndian.Uint32([]byte(text[length-4:]))
		return uint64(first), uint64(last)
	case length > 0:
		return uint64(text[0]) | uint64(text[length/2])<<8, uint64(text[length-1])
	default:
		return 1, 1
	}
}

func (d *textDictionary) find(text string) int32 {
	if 2*d.entries.count() >= len(d.slots) {
		d.grow()
	}
	hash, mask := uint32(xxh3.HashString(text)), uint32(len(d.slots)-1)
	at := hash & mask
	for ; d.slots[at].place != 0; at = (at + 1) & mask {
		if found := d.slots[at]; found.hash == hash && string(d.entries.at(int(found.place-1))) == text {
			return found.place - 1
		}
	}
	number := int32(d.entries.count())
	d.entries.add(text)
	d.slots[at] = slot{hash, number + 1}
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
	clear(d.recent[:])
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
	const slotCount = 1024
	var places [slotCount]uint8 // indexes into entries, whose first is unused
	var entries [maxNumberEntries + 1]int64
	count, indexes := uint8(0), resize(&d.indexes, len(numbers))[:len(numbers)]
	for i, number := range numbers {
		// Sizes and floats end in zeros, so their high half is folded in first.
		at := (uint64(number) ^ uint64(number)>>32) * goldenRatio >> bits.LeadingZeros64(slotCount-1)
		place := places[at]
		for ; place != 0 && entries[place] != number; place = places[at] {
			at = (at + 1) % slotCount
		}
		if place == 0 {
			if count == maxNumberEntries {
				return false
			}
			count++
			entries[count] = number
			place, places[at] = count, count
		}
		indexes[i] = int32(place) - 1
	}
	d.entries = append(d.entries[:0], entries[1:int(count)+1]...)
	return true
}
