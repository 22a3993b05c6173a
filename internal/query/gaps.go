package query

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Interval is a stretch of time, in UTC.
type Interval struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Coverage is the time for which the dumps of etl collect hold every job of a
// cluster: intervals in order, of which no two touch. Other logs state none.
type Coverage []Interval

const (
	// sacct takes whole seconds and includes both ends, so dumps this far apart miss nothing.
	touching = time.Second
	// clockSlack is how far the clock of the machine that collects may be ahead.
	clockSlack = 5 * time.Minute
)

// Coverage returns that of each cluster which has any. A dump that ends in the
// future was made by a wrong clock, and covers nothing.
func (s Source) Coverage(ctx context.Context, now time.Time) (map[string]Coverage, error) {
	files, err := s.Files(schemas.Sources.Table)
	if err != nil {
		return nil, err
	}
	type dumps struct {
		cluster   string
		intervals []Interval
	}
	byCluster := map[string]Coverage{}
	err = s.Execute(ctx, Scan[schemas.Source, dumps]{
		Table: schemas.Sources, Files: files, Query: load.Query{Columns: []string{"status", "covers_from", "covers_to"}},
		Read: func(cluster string, logs iter.Seq[*schemas.Source]) dumps {
			found := dumps{cluster: cluster}
			for log := range logs {
				if coversPast(log, now) {
					found.intervals = append(found.intervals, Interval{log.CoversFrom.Value(), log.CoversTo.Value()})
				}
			}
			return found
		},
		Collect: func(found dumps) {
			byCluster[found.cluster] = coverageOf(append(found.intervals, byCluster[found.cluster]...))
		},
	})
	return byCluster, err
}

func coversPast(log *schemas.Source, now time.Time) bool {
	return log.Status == schemas.SourceLoaded && log.CoversFrom.Valid() && !log.CoversTo.Before(log.CoversFrom) &&
		!log.CoversTo.Value().After(now.Add(clockSlack))
}

// coverageOf sorts the intervals, and joins those that overlap or touch.
func coverageOf(intervals []Interval) (joined Coverage) {
	slices.SortFunc(intervals, func(a, b Interval) int { return a.From.Compare(b.From) })
	for _, next := range intervals {
		last := len(joined) - 1
		switch {
		case last < 0 || next.From.Sub(joined[last].To) > touching:
			joined = append(joined, next)
		case next.To.After(joined[last].To):
			joined[last].To = next.To
		}
	}
	return joined
}

// End returns the last covered moment, or the zero time if there is none.
func (c Coverage) End() time.Time {
	if len(c) == 0 {
		return time.Time{}
	}
	return c[len(c)-1].To
}

// Gaps returns the time between the first dump and the last that none covers.
// The list is never nil.
func (c Coverage) Gaps() []Interval {
	gaps := []Interval{}
	for i := 1; i < len(c); i++ {
		gaps = append(gaps, Interval{c[i-1].To, c[i].From})
	}
	return gaps
}

// GapsIn returns the gaps that reach into a period, each of them whole.
func (c Coverage) GapsIn(period Period) []Interval {
	return slices.DeleteFunc(c.Gaps(), func(gap Interval) bool {
		return !gap.From.Before(period.until.Value()) || !gap.To.After(period.from.Value())
	})
}
