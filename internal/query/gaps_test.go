package query

import (
	"slices"
	"testing"
	"time"

	"github.com/joblake/joblake/load"
)

func intervals(seconds ...int64) (all []load.Span) {
	for pair := range slices.Chunk(seconds, 2) {
		all = append(all, load.Span{From: time.Unix(pair[0], 0).UTC(), To: time.Unix(pair[1], 0).UTC()})
	}
	return all
}

func TestGaps(t *testing.T) {
	for name, c := range map[string]struct{ dumps, want []load.Span }{
		"no dump":            {nil, nil},
		"a second apart":     {intervals(0, 10, 11, 20), nil},
		"two seconds apart":  {intervals(0, 10, 12, 20), intervals(10, 12)},
		"one within another": {intervals(0, 50, 10, 20, 30, 40, 60, 70), intervals(50, 60)},
		"out of order":       {intervals(80, 90, 0, 10, 40, 50, 5, 20), intervals(20, 40, 50, 80)},
	} {
		if got := Coverage(load.JoinSpans(c.dumps)).Gaps(); got == nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAGapThatOnlyTouchesAPeriodIsNotInIt(t *testing.T) {
	period := periodOf2024(t, "UTC")
	from, until := period.from.Unix(), period.until.Unix()
	covered := Coverage(intervals(0, from-9, from, from+9, from+20, until, until+9, until+20))
	if got, want := covered.GapsIn(period, nil), intervals(from+9, from+20); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
