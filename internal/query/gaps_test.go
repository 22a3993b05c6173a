package query

import (
	"slices"
	"testing"
	"time"

	"github.com/joblake/joblake/schemas"
)

func intervals(seconds ...int64) (all []Interval) {
	for pair := range slices.Chunk(seconds, 2) {
		all = append(all, Interval{time.Unix(pair[0], 0).UTC(), time.Unix(pair[1], 0).UTC()})
	}
	return all
}

func TestGaps(t *testing.T) {
	for name, c := range map[string]struct{ dumps, want []Interval }{
		"no dump":            {nil, nil},
		"a second apart":     {intervals(0, 10, 11, 20), nil},
		"two seconds apart":  {intervals(0, 10, 12, 20), intervals(10, 12)},
		"one within another": {intervals(0, 50, 10, 20, 30, 40, 60, 70), intervals(50, 60)},
		"out of order":       {intervals(80, 90, 0, 10, 40, 50, 5, 20), intervals(20, 40, 50, 80)},
	} {
		if got := coverageOf(c.dumps).Gaps(); got == nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAGapThatOnlyTouchesAPeriodIsNotInIt(t *testing.T) {
	period := periodOf2024(t, "UTC")
	from, until := period.from.Unix(), period.until.Unix()
	covered := coverageOf(intervals(0, from-9, from, from+9, from+20, until, until+9, until+20))
	if got, want := covered.GapsIn(period), intervals(from+9, from+20); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyALoadedDumpOfThePastCovers(t *testing.T) {
	now := time.Unix(100_000, 0)
	for _, c := range []struct {
		status string
		to     int64
		want   bool
	}{{schemas.SourceLoaded, 100_060, true}, {schemas.SourceLoaded, 103_600, false}, {schemas.SourceFailed, 90_000, false}} {
		log := &schemas.Source{Status: c.status, CoversFrom: schemas.Unix(1), CoversTo: schemas.Unix(c.to)}
		if got := coversPast(log, now); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
