package spill

import (
	"cmp"
	"math"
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
