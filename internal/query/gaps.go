package query

import (
	"slices"
	"sort"
	"time"

	"github.com/joblake/joblake/load"
)

// Coverage is the time for which the dumps of etl collect hold every job of a
// cluster: spans in order, of which no two touch. Other logs state none.
type Coverage []load.Span

// CoverageOf returns that of a cluster. A dump that ends in the future was made by a
// wrong clock, and covers nothing.
func CoverageOf(cluster *load.Cluster, now time.Time) Coverage {
	// clockSlack is how far the clock of the machine that collects may be ahead.
	const clockSlack = 5 * time.Minute
	isInFuture := func(span load.Span) bool { return span.To.After(now.Add(clockSlack)) }
	return load.JoinSpans(slices.DeleteFunc(slices.Clone(cluster.Inventory().Covered), isInFuture))
}

// End returns the last covered moment, or the zero time if there is none.
func (c Coverage) End() time.Time {
	if len(c) == 0 {
		return time.Time{}
	}
	return c[len(c)-1].To
}

// Meets reports whether any moment from first to last is covered.
func (c Coverage) Meets(first, last time.Time) bool {
	at := sort.Search(len(c), func(i int) bool { return !c[i].To.Before(first) })
	return at < len(c) && !c[at].From.After(last)
}

// Gaps returns the time between the first dump and the last that none covers.
// The list is never nil.
func (c Coverage) Gaps() []load.Span {
	gaps := []load.Span{}
	for i := 1; i < len(c); i++ {
		gaps = append(gaps, load.Span{From: c[i-1].To, To: c[i].From})
	}
	return gaps
}

// GapsIn returns the gaps that reach into a period, each of them whole. What only dumps
// that are cut short hold is a gap too, also before the first whole dump or after the last.
func (c Coverage) GapsIn(period Period, cutShort []load.Span) []load.Span {
	bounded := slices.Clone(c)
	for _, span := range cutShort {
		bounded = append(bounded, load.Span{From: span.From, To: span.From}, load.Span{From: span.To, To: span.To})
	}
	return slices.DeleteFunc(Coverage(load.JoinSpans(bounded)).Gaps(), func(gap load.Span) bool {
		return !gap.From.Before(period.until.Value()) || !gap.To.After(period.from.Value())
	})
}
