package query

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheChanceIsFishers(t *testing.T) {
	// His tea tasting: at least 3 of 4 cups right, out of 8, is 17 in 70.
	if got := chanceOfAsMany(Tally{3, 4}, Tally{4, 8}); math.Abs(got-17.0/70) > 1e-12 {
		t.Errorf("got %v, want 17/70", got)
	}
}

func TestWhichPlacesStandOut(t *testing.T) {
	for _, c := range []struct {
		here, eachOther Tally
		standsOut       bool
	}{
		{Tally{27, 27}, Tally{1, 26}, true},
		{Tally{4, 4}, Tally{0, 26}, true},
		{Tally{2, 2}, Tally{0, 26}, false},
		{Tally{4, 26}, Tally{1, 26}, false},
		{Tally{500, 500}, Tally{25, 26}, false},
		{Tally{12_000, 100_000}, Tally{10_000, 100_000}, false},
		{Tally{50, 100}, Tally{}, false},
	} {
		var places Places
		places.Add("here", c.here)
		places.Add("", Tally{1000, 1000})
		for i := range 37 {
			places.Add(fmt.Sprint(i), c.eachOther)
		}
		got := places.Outliers()
		if c.standsOut != (len(got) == 1 && got[0].Here == c.here && got[0].Elsewhere == Tally{37 * c.eachOther.Failures, 37 * c.eachOther.Starts}) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestChanceAloneRarelyBlamesAPlace(t *testing.T) {
	random, alarms := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		var places Places
		for range 500 {
			places.Add(fmt.Sprint(random.IntN(40)), Tally{random.Int64N(10) / 9, 1})
		}
		alarms += len(places.Outliers())
	}
	if alarms > 3 {
		t.Errorf("%d false alarms in 300 lists", alarms)
	}
}

func TestOneFailureInOneStartIsNotRankedFirst(t *testing.T) {
	var places Places
	for name, tally := range map[string]Tally{"once": {1, 1}, "bad": {30, 100}, "worse than most": {4, 500}, "busy": {40, 90_000}, "sound": {0, 9000}} {
		places.Add(name, tally)
	}
	var names []string
	for _, place := range slices.SortedFunc(slices.Values(places.Failing()), ComparePlaces) {
		names = append(names, place.Name)
	}
	if want := []string{"bad", "worse than most", "busy", "once"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}
