package spill

import (
	"iter"
	"slices"
)

// Set is spill files that are read as one. Its methods need only their indexes.
type Set []*file

// BucketBytes returns the bytes held in each bucket.
func (s Set) BucketBytes() map[uint64]int64 {
	sizes := map[uint64]int64{}
	for key, sizeBytes := range s.markedSizes(Everything) {
		sizes[key.Bucket()] += sizeBytes
	}
	return sizes
}

// Divide cuts keys into ranges of about equal size, none much above
// targetBytes unless one key has more.
func (s Set) Divide(keys Range, targetBytes int64) []Range {
	type sizedKey struct {
		key       Key
		sizeBytes int64
	}
	var sizes []sizedKey
	var totalBytes int64
	for key, sizeBytes := range s.markedSizes(keys) {
		sizes, totalBytes = append(sizes, sizedKey{key, sizeBytes}), totalBytes+sizeBytes
	}
	if totalBytes < targetBytes {
		return []Range{keys}
	}
	slices.SortFunc(sizes, func(a, b sizedKey) int { return a.key.Compare(b.key) })
	evenBytes := totalBytes/(totalBytes/targetBytes+1) + 1
	ranges, filledBytes := []Range{keys}, int64(0)
	for _, next := range sizes {
		if last := &ranges[len(ranges)-1]; filledBytes >= evenBytes && last.From.Less(next.key) {
			last.Until, filledBytes = next.key, 0
			ranges = append(ranges, Range{From: next.key, Until: keys.Until})
		}
		filledBytes += next.sizeBytes
	}
	return ranges
}

// markedSizes yields the key of each mark in a range, and the bytes from there
// to the next mark.
func (s Set) markedSizes(keys Range) iter.Seq2[Key, int64] {
	return func(yield func(Key, int64) bool) {
		for _, file := range s {
			for _, segment := range file.segments {
				marks := segment.marks
				for i := segment.firstMark(keys.From); i < len(marks)-1 && marks[i].Key.Less(keys.Until); i++ {
					if !yield(marks[i].Key, marks[i+1].At-marks[i].At) {
						return
					}
				}
			}
		}
	}
}

// SizeBytes returns how many bytes must be looked at to load a range.
func (s Set) SizeBytes(keys Range) int64 {
	totalBytes, _ := s.spanBytes(keys)
	return totalBytes
}

// spanBytes is SizeBytes, and also says how many of them are on disk.
func (s Set) spanBytes(keys Range) (totalBytes, diskBytes int64) {
	for _, file := range s {
		for i := range file.segments {
			start, end := file.segments[i].span(keys)
			totalBytes += end - start
			if file.segments[i].memory == nil {
				diskBytes += end - start
			}
		}
	}
	return totalBytes, diskBytes
}
