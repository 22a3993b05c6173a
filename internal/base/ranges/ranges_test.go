package ranges

import (
	"math"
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

func TestASetJoinsWhatTouches(t *testing.T) {
	set := SetOf(9, 1, 10, 8, 9, 12)
	if got, want := set.String(), "1,8-10,12"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	set.Add(2, 11)
	set.Add(14, math.MaxInt64)
	set.Add(20, 30)
	if got, want := set.Joined().String(), "1-12,14-9223372036854775807"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if SetOf[int]() == nil {
		t.Error("the empty set is nil, which a query takes for all numbers")
	}
}
