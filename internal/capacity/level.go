package capacity

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/joblake/joblake/schemas"
)

// part is some cores, GPUs or nodes that are there for a while, or are lacking if count is negative.
type part struct {
	span
	count int64
}

// level is a count over time: steps in order, each of which holds until the next.
type level []step

type step struct {
	from float64
	// isKnown says that any part is there. installed is the sum of those, and count that less what is lacking.
	isKnown          bool
	installed, count int64
}

// levelOf adds up parts.
func levelOf(parts []part) (l level) {
	type change struct {
		at                    float64
		known, added, lacking int64
	}
	var changes []change
	for _, p := range parts {
		if p.count < 0 {
			changes = append(changes, change{at: p.from, lacking: -p.count}, change{at: p.until, lacking: p.count})
		} else {
			changes = append(changes, change{at: p.from, known: 1, added: p.count}, change{at: p.until, known: -1, added: -p.count})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	var sum change
	for i, next := range changes {
		sum.known += next.known
		sum.added += next.added
		sum.lacking += next.lacking
		if i+1 == len(changes) || changes[i+1].at > next.at {
			l = append(l, step{from: next.at, isKnown: sum.known > 0, installed: sum.added, count: max(sum.added-sum.lacking, 0)})
		}
	}
	return l
}

// atMost returns l, but no more than limit wherever that is known.
func (l level) atMost(limit level) (lower level) {
	for s, during := range l.in(span{-forever, forever}) {
		lower = append(lower, s)
		for bound, both := range limit.in(during) {
			bounded := s
			bounded.from = both.from
			if bound.isKnown {
				bounded.count = min(s.count, bound.count)
			}
			lower = append(lower, bounded)
		}
	}
	return lower
}

// in yields the steps that hold in a span, each with the part of the span in which it does.
func (l level) in(wanted span) iter.Seq2[step, span] {
	return func(yield func(step, span) bool) {
		first := sort.Search(len(l), func(i int) bool { return l[i].from > wanted.from })
		for i := max(first-1, 0); i < len(l) && l[i].from < wanted.until; i++ {
			during := span{l[i].from, forever}
			if i+1 < len(l) {
				during.until = l[i+1].from
			}
			if during.overlaps(wanted) && !yield(l[i], during.within(wanted)) {
				return
			}
		}
	}
}

// seconds returns the count times the time, or NULL if it is known at no moment of the span.
func (l level) seconds(wanted span) (sum schemas.Float) {
	for s, during := range l.in(wanted) {
		if s.isKnown {
			sum = sum.Add(schemas.FloatOf(float64(s.count) * during.length()))
		}
	}
	return sum
}

func (l level) largest(wanted span) (count schemas.Int) {
	for s := range l.in(wanted) {
		if s.isKnown {
			count = count.Max(schemas.IntOf(s.installed))
		}
	}
	return count
}

func (l level) isInstalled(wanted span) bool { return l.largest(wanted).Value() > 0 }
