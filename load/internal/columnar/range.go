package columnar

import (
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

// Meets reports whether any of the sorted numbers lies in the range.
func (r Range) Meets(numbers []int64) bool {
	first, _ := slices.BinarySearch(numbers, r[0])
	return first < len(numbers) && numbers[first] <= r[1]
}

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
