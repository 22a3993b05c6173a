package ranges

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Set is ranges of numbers, each with its first and its last. Once [Set.Joined], they are
// in order and no two touch, as load.Query takes them.
type Set [][2]int64

// SetOf returns the joined set of some numbers.
func SetOf[N int | int64](numbers ...N) (set Set) {
	for _, n := range numbers {
		set.Add(int64(n), int64(n))
	}
	return set.Joined()
}

// Add adds the numbers from first to last. Numbers that come in order take little memory.
func (s *Set) Add(first, last int64) {
	if count := len(*s); count > 0 {
		if latest := &(*s)[count-1]; latest[0] <= first && (first <= latest[1] || first-1 == latest[1]) {
			latest[1] = max(latest[1], last)
			return
		}
	}
	*s = append(*s, [2]int64{first, last})
}

// Joined returns the same numbers in as few ranges as can be, in order. It is never nil.
func (s Set) Joined() Set {
	joined := Set{}
	for _, next := range slices.SortedFunc(slices.Values(s), func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) }) {
		joined.Add(next[0], next[1])
	}
	return joined
}

// String writes the set as sbatch --array takes it: "1,8-10".
func (s Set) String() string {
	texts := make([]string, len(s))
	for i, r := range s {
		texts[i] = strconv.FormatInt(r[0], 10)
		if r[1] != r[0] {
			texts[i] += "-" + strconv.FormatInt(r[1], 10)
		}
	}
	return strings.Join(texts, ",")
}
