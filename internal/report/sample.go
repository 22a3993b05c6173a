package report

import "github.com/joblake/joblake/schemas"

// sample is some values in no order. A page takes a few percentiles each of many samples,
// and sorting them all would cost a twentieth of its time.
type sample []float64

func (s sample) isEmpty() bool { return len(s) == 0 }

// percentile takes the nearest rank, as DuckDB's quantile_disc does. It shuffles s, by Hoare's selection.
func (s sample) percentile(percent int) schemas.Float {
	if s.isEmpty() {
		return schemas.Float{}
	}
	rank := (len(s)*percent+99)/100 - 1
	for first, last := 0, len(s)-1; first < last; {
		pivot, low, high := s[rank], first, last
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
