package query

import (
	"slices"
	"strings"
	"testing"
)

func TestIDsAreOrderedAsNumbers(t *testing.T) {
	want := strings.Fields("100 18[10] 18[9] 9_10 9_9 9 7.10 7.9 7.0")
	for _, order := range []func([]string){slices.Sort[[]string], slices.Reverse[[]string]} {
		got := slices.Clone(want)
		order(got)
		slices.SortFunc(got, func(a, b string) int { return LargestFirst("job_id", a, b) })
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
