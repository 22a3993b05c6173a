package columnar

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// Range is the least and the greatest value of an integer column.
type Range [2]int64

var (
	emptyRange = Range{math.MaxInt64, math.MinInt64}
	// FullRange stands for bounds that are not known.
	FullRange = Range{math.MinInt64, math.MaxInt64}
)

func (r Range) join(other Range) Range { return Range{min(r[0], other[0]), max(r[1], other[1])} }

// rangeOf returns the bounds of an integer column. They are empty if it is missing or all NULL.
func rangeOf(rowGroup *format.RowGroup, column string) Range {
	for i := range rowGroup.Columns {
		chunk := &rowGroup.Columns[i].MetaData
		if chunk.PathInSchema[0] != column || chunk.Statistics.NullCount == chunk.NumValues {
			continue
		}
		least, greatest := chunk.Statistics.MinValue, chunk.Statistics.MaxValue
		if len(least) != 8 || len(greatest) != 8 {
			return FullRange
		}
		return Range{int64(binary.LittleEndian.Uint64(least)), int64(binary.LittleEndian.Uint64(greatest))}
	}
	return emptyRange
}

// numberBounds returns the least and greatest number, by which readers skip row groups.
func numberBounds(kind storage, numbers []int64) Range {
	least, greatest := numbers[0], numbers[0]
	for _, number := range numbers {
		least, greatest = min(least, number), max(greatest, number)
	}
	if kind == floats && least < 0 {
		// Only the bits of floats that are not negative sort as the floats do.
		byValue := func(a, b int64) int {
			return cmp.Compare(math.Float64frombits(uint64(a)), math.Float64frombits(uint64(b)))
		}
		least, greatest = slices.MinFunc(numbers, byValue), slices.MaxFunc(numbers, byValue)
	}
	return Range{least, greatest}
}

// statistics gives the bounds as values of a type with the given size.
func (r Range) statistics(sizeBytes int) format.Statistics {
	return format.Statistics{
		MinValue: binary.LittleEndian.AppendUint64(nil, uint64(r[0]))[:sizeBytes],
		MaxValue: binary.LittleEndian.AppendUint64(nil, uint64(r[1]))[:sizeBytes],
	}
}

// textBounds is numberBounds for a dictionary. It leaves out long strings, to
// keep footers small.
func textBounds(entries *textBuffer) format.Statistics {
	const maxBoundBytes = 64
	least, greatest := entries.at(0), entries.at(0)
	for i := range entries.count() {
		if entry := entries.at(i); bytes.Compare(entry, greatest) > 0 {
			greatest = entry
		} else if bytes.Compare(entry, least) < 0 {
			least = entry
		}
	}
	if max(len(least), len(greatest)) > maxBoundBytes {
		return format.Statistics{}
	}
	return format.Statistics{MinValue: bytes.Clone(least), MaxValue: bytes.Clone(greatest)}
}
