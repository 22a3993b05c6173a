package capacity

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/joblake/joblake/schemas"
)

const (
	hourSeconds = 3600
	daySeconds  = 24 * hourSeconds
)

var forever = math.Inf(1)

// span is a stretch of time in Unix seconds. It lacks its end.
type span struct{ from, until float64 }

func unixSeconds(moment schemas.Time) float64 { return float64(moment.UnixMicro()) / 1e6 }

func spanOf(from, until schemas.Time) span { return span{unixSeconds(from), unixSeconds(until)} }

// within returns the part of s in other. If they are apart, its length is minus the gap.
func (s span) within(other span) span {
	return span{max(s.from, other.from), min(s.until, other.until)}
}

func (s span) length() float64 { return s.until - s.from }

func (s span) overlaps(other span) bool { return s.within(other).length() > 0 }

// hours yields the parts of s in each hour, with the hour's number. Hour 0 begins at originSeconds.
func (s span) hours(originSeconds float64) iter.Seq2[int64, span] {
	return func(yield func(int64, span) bool) {
		for hour := math.Floor((s.from - originSeconds) / hourSeconds); s.length() > 0; hour++ {
			from := originSeconds + hour*hourSeconds
			if from >= s.until || !yield(int64(hour), s.within(span{from, from + hourSeconds})) {
				return
			}
		}
	}
}

// joinSpans returns the time of some spans as few spans, in order.
func joinSpans(spans []span) (joined []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for _, next := range spans {
		if last := len(joined) - 1; last >= 0 && next.from <= joined[last].until {
			joined[last].until = max(joined[last].until, next.until)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// timeline finds the records that overlap a span. Most of them are short, and are found by their start.
type timeline struct{ short, long []*record }

// newTimeline takes records in the order of their starts.
func newTimeline(records []*record) (t timeline) {
	for _, r := range records {
		if r.length() <= daySeconds {
			t.short = append(t.short, r)
		} else {
			t.long = append(t.long, r)
		}
	}
	return t
}

// overlapping returns them in the order of their starts.
func (t timeline) overlapping(wanted span) (found []*record) {
	first := sort.Search(len(t.short), func(i int) bool { return t.short[i].from >= wanted.from-daySeconds })
	for _, records := range [...][]*record{t.short[first:], t.long} {
		for _, r := range records {
			if r.from >= wanted.until {
				break
			}
			if r.overlaps(wanted) {
				found = append(found, r)
			}
		}
	}
	slices.SortFunc(found, compareStarts)
	return found
}
