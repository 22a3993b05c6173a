package ranges

import (
	"slices"
	"testing"
)

func TestParseTasks(t *testing.T) {
	for text, want := range map[string][]int64{
		"[2-4,9%2]": {2, 3, 4, 9},
		"[1-8:3%5]": {1, 4, 7},
		"007":       {7},
		"[]":        nil,
		"[4-2]":     nil,
		"[1-5:0]":   nil,
		"[1,3,...]": nil,
	} {
		list := ParseTasks(text)
		var got []int64
		for n := range int64(12) {
			if list.Contains(n) {
				got = append(got, n)
			}
		}
		if !slices.Equal(got, want) || list.Len() != int64(len(want)) {
			t.Errorf("%s has %v and a length of %d, want %v", text, got, list.Len(), want)
		}
	}
}
