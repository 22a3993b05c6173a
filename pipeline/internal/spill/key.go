package spill

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/schemas"
)

// Key is the 128-bit number by which rows are sorted.
type Key struct{ High, Low uint64 }

// BucketShift is the number of bits of Key.High below its bucket. A range that
// starts and ends between buckets is measured and read exactly.
const BucketShift = 47

// Bucket returns the key's top bits.
func (k Key) Bucket() uint64 { return k.High >> BucketShift }

// WithoutBucket returns the key moved to bucket 0.
func (k Key) WithoutBucket() Key { return Key{k.High & (1<<BucketShift - 1), k.Low} }

// Less reports whether k sorts before other.
func (k Key) Less(other Key) bool {
	return k.High < other.High || k.High == other.High && k.Low < other.Low
}

// Compare orders two keys as [cmp.Compare] does.
func (k Key) Compare(other Key) int {
	if k.High != other.High {
		return cmp.Compare(k.High, other.High)
	}
	return cmp.Compare(k.Low, other.Low)
}

// Next returns the key after k.
func (k Key) Next() Key {
	if k.Low == math.MaxUint64 {
		return Key{High: k.High + 1}
	}
	return Key{k.High, k.Low + 1}
}

// Range is the keys from From up to, but not including, Until.
type Range struct{ From, Until Key }

// Everything holds every key in use.
var Everything = Range{Until: Key{High: math.MaxUint64}}

// Holds reports whether key is in the range.
func (r Range) Holds(key Key) bool { return !key.Less(r.From) && key.Less(r.Until) }

// Entry is a row with its key, and with a tag that means whatever its writer
// and reader agree on.
type Entry struct {
	Key Key
	Tag uint64
	Row schemas.Row
}

// HasKeyOf reports whether two entries have the same key.
func (e Entry) HasKeyOf(other Entry) bool { return e.Key == other.Key }

// A stored entry is its key, its tag, the row's length and the row.
const headerBytes = 28

func putHeader(stored []byte, key Key, tag uint64) {
	binary.LittleEndian.PutUint64(stored, key.High)
	binary.LittleEndian.PutUint64(stored[8:], key.Low)
	binary.LittleEndian.PutUint64(stored[16:], tag)
	binary.LittleEndian.PutUint32(stored[24:], uint32(len(stored)-headerBytes))
}

// firstEntry returns the entry that stored starts with, whose row shares its
// memory, and the room that the entry takes.
func firstEntry(stored []byte) (entry Entry, sizeBytes int) {
	header := (*[headerBytes]byte)(stored)
	sizeBytes = headerBytes + int(binary.LittleEndian.Uint32(header[24:]))
	return Entry{
		Key: Key{binary.LittleEndian.Uint64(header[:]), binary.LittleEndian.Uint64(header[8:])},
		Tag: binary.LittleEndian.Uint64(header[16:]),
		Row: schemas.Borrow(stored[headerBytes:sizeBytes]),
	}, sizeBytes
}

func appendEntries(entries []Entry, stored []byte) []Entry {
	for len(stored) > 0 {
		entry, sizeBytes := firstEntry(stored)
		entries, stored = append(entries, entry), stored[sizeBytes:]
	}
	return entries
}

// Digest stands for a set of rows. That of a union is the sum of its parts', so
// tasks can tell whether rows have changed without seeing them side by side.
type Digest uint64

// DigestOf returns the digest of one row.
func DigestOf(row schemas.Row) Digest { return Digest(xxh3.HashString(string(row))) }
