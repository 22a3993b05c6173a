package report

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// The tests of cmd/etl read whole pages, and those of interop compare them with the views.

func TestTheGridHasRoundSteps(t *testing.T) {
	for want, value := range map[string]float64{
		"0 0.1 0.2 0.3":          0.29,
		"0 20 40 60 80":          70,
		"0 200k 400k 600k":       550_000,
		"0 0.5M 1M 1.5M 2M 2.5M": 2_400_000,
		"0 10,000 20,000 30,000": 30_000,
	} {
		var labels []string
		for _, line := range (&timeChart{layers: []layer{{base: []float64{value / 2}, values: []float64{value / 2}}}}).Grid() {
			labels = append(labels, line.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%v: got %s, want %s", value, got, want)
		}
	}
}

func TestLayersLieOnTheirBase(t *testing.T) {
	c := newTimeChart(newTimeAxis(daysOf(t, "2025-03-01", "2025-03-02"), daily), "")
	c.add(layer{shape: area, base: []float64{2, 0}, values: []float64{8, 0}})
	c.add(layer{shape: line, values: []float64{5, 1}})
	c.add(layer{shape: area, values: c.zeros()})
	if got := c.Layers(); len(got) != 2 || got[0].Path != "M0 0H50V80H0Z" || got[1].Path != "M0 50H50V90H100" {
		t.Errorf("got %+v", got)
	}
}

func TestLabelsAreFewEnoughForTheirRoom(t *testing.T) {
	first := daysOf(t, "2020-01-07", "2020-01-07").First
	for _, unit := range []timeUnit{daily, monthly} {
		for length := calendar.Day(0); length < 740; length += 3 {
			ticks := newTimeAxis(calendar.Days{First: first, Last: first + length}, unit).ticks()
			all := len(ticks)
			if onPhone := len(slices.DeleteFunc(ticks, func(t tick) bool { return t.IsMinor })); all > 8 || onPhone > 4 || onPhone == 0 {
				t.Errorf("%d days by %s have %d labels, and %d on a phone", length+1, unit.name, all, onPhone)
			}
		}
	}
}

func TestPeriodsAndTheirYearBefore(t *testing.T) {
	for _, c := range []struct{ from, to, name, yearBefore string }{
		{"2025-01", "2025-12", "2025", "2024"},
		{"2025-02", "2025-02", "February 2025", "February 2024"},
		{"2024-11", "2025-01", "November 2024 to January 2025", "November 2023 to January 2024"},
		{"2024-02-03", "2024-02-29", "3 to 29 February 2024", "3 to 28 February 2023"},
		{"2025-03-09", "2025-04-09", "9 March to 9 April 2025", "9 March to 9 April 2024"},
	} {
		days := daysOf(t, c.from, c.to)
		if name, before := periodName(days), periodName(yearEarlier(days)); name != c.name || before != c.yearBefore {
			t.Errorf("%s to %s is %q, and a year earlier %q", c.from, c.to, name, before)
		}
	}
}

func TestAFigureIsSetAgainstTheOneBefore(t *testing.T) {
	ratio := schemas.FloatOf
	for _, c := range []struct {
		total
		want string
	}{
		{total{Value: count(150), before: count(100)}, "+50% from 100"},
		{total{Value: count(975), before: count(1000)}, "-2.5% from 1,000"},
		{total{Value: count(7), before: count(7)}, "as before"},
		{total{Value: count(7), before: count(0)}, "from 0"},
		{total{Value: count(7), before: text("")}, ""},
		{total{Value: text(""), before: count(7)}, "from 7"},
		{total{Value: percent(ratio(0.998)), before: percent(ratio(1)), isRatio: true}, "from 100%"},
	} {
		if got := c.change(); got != c.want {
			t.Errorf("%s after %s: got %q, want %q", c.Value.Text, c.before.Text, got, c.want)
		}
	}
}

func TestPercentilesEqualThoseOfASortedList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 200 {
		values := make(sample, size)
		for i := range values {
			values[i] = float64(random.IntN(1 + size%7*20))
		}
		sorted := slices.Sorted(slices.Values(values))
		for _, percent := range []int{50, 1, 100, 90, 99} {
			if got, want := values.percentile(percent), query.Percentile(sorted, percent); got != want {
				t.Fatalf("percentile %d of %v is %v, want %v", percent, sorted, got, want)
			}
		}
	}
}

// The tasks of an array wait longer and longer. With the value at the wanted rank for a pivot,
// one short wait after them would cost a pass over all for each of them.
func TestTheLongestOfManyRisingWaits(t *testing.T) {
	const tasks = 1_000_000
	values := make(sample, tasks+1)
	for i := range tasks {
		values[i] = float64(i + 1)
	}
	if got := values.percentile(100).Value(); got != tasks {
		t.Errorf("the longest is %v, want %d", got, tasks)
	}
}
