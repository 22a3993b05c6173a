package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
)

// The tests of cmd/etl read whole pages, and those of interop compare them with the views.

func TestRankingKeepsTheHighestInAnyOrder(t *testing.T) {
	var r ranking
	for i := range 101 {
		score := i * 37 % 101
		r.offer("a", &schemas.Job{JobKey: fmt.Sprint(score)}, float64(score))
	}
	var keys []string
	for _, job := range r.top {
		keys = append(keys, job.JobKey)
	}
	if got, want := strings.Join(keys, " "), "100 99 98 97 96 95 94 93 92 91"; got != want || r.offered != 101 {
		t.Errorf("kept %s of %d, want %s of 101", got, r.offered, want)
	}
}

func TestTheGridHasRoundStepsThatReachTheCapacity(t *testing.T) {
	for want, step := range map[string]timeStep{
		"0 1":                    {value: 1},
		"0 0.1 0.2 0.3":          {value: 0.29},
		"0 20 40 60 80":          {value: 3, capacity: 70},
		"0 200k 400k 600k":       {value: 550_000},
		"0 500k 1M 1.5M 2M 2.5M": {value: 2_400_000},
		"0 10,000 20,000 30,000": {value: 30_000},
	} {
		var labels []string
		for _, line := range (&timeChart{steps: []timeStep{step}}).Grid() {
			labels = append(labels, line.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%+v: got %s, want %s", step, got, want)
		}
	}
}

func TestLabelsAreFewEnoughForTheirRoom(t *testing.T) {
	for steps := 1; steps <= maxColumns; steps++ {
		columns := (&timeChart{steps: slices.Repeat([]timeStep{{label: "Jan 2025", value: 1}}, steps)}).Columns()
		labelled := slices.DeleteFunc(columns, func(c column) bool { return c.Label == "" })
		all := len(labelled)
		if onPhone := len(slices.DeleteFunc(labelled, func(c column) bool { return c.IsMinor })); all > 8 || onPhone > 4 || onPhone == 0 {
			t.Errorf("%d columns have %d labels, and %d on a phone", steps, all, onPhone)
		}
	}
}

func TestAFigureIsSetAgainstTheOneBefore(t *testing.T) {
	ratio := schemas.FloatOf
	for _, c := range []struct {
		now    total
		before cell
		want   string
	}{
		{total{Value: count(150)}, count(100), "+50% from 100"},
		{total{Value: count(975)}, count(1000), "-2.5% from 1,000"},
		{total{Value: count(7)}, count(7), "as before"},
		{total{Value: count(7)}, count(0), "from 0"},
		{total{Value: count(7)}, text(""), ""},
		{total{Value: text("")}, count(7), "from 7"},
		{total{Value: percent(ratio(0.6)), isRatio: true}, percent(ratio(0.5)), "from 50%"},
	} {
		if got := c.now.changeFrom(c.before); got != c.want {
			t.Errorf("%s after %s: got %q, want %q", c.now.Value.Text, c.before.Text, got, c.want)
		}
	}
}
