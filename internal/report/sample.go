package report

import (
	"math/rand/v2"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// sample is some values in no order. A page takes a few percentiles each of many samples,
// and sorting them all would cost a twentieth of its time.
type sample []float64

func (s sample) isEmpty() bool { return len(s) == 0 }

// percentile is [query.Percentile] without the sorting. It shuffles s, by Hoare's selection.
func (s sample) percentile(percent int) schemas.Float {
	if s.isEmpty() {
		return schemas.Float{}
	}
	rank := query.NearestRank(len(s), percent)
	for first, last := 0, len(s)-1; first < last; {
		// Any pivot gives the same result, and a random one is quick on values in any order.
		pivot := s[first+rand.IntN(last-first+1)]
		low, high := first, last
		for low <= high {
			for s[low] < pivot {
				low++
			}
			for s[high] > pivot {
				high--
			}
			if low <= high {
				s[low], s[high] = s[high], s[low]
				low, high = low+1, high-1
			}
		}
		if high < rank {
			first = low
		}
		if rank < low {
			last = high
		}
	}
	return schemas.FloatOf(s[rank])
}
