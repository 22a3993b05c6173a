package keys

import (
	"math"
	"slices"
	"sort"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/transform"
)

// A set that would have more ranges than these takes in the keys between its
// closest ones. Every use of a set is right for a larger set too: that costs
// work, and changes no row.
const (
	maxRanges        = 1 << 16
	maxRangesOfATask = 1 << 10
)

// Set is keys with no day, as sorted ranges that do not touch.
type Set []spill.Range

// All holds every key.
var All = Set{spill.Everything}

// Holds reports whether the set has key.
func (s Set) Holds(key spill.Key) bool {
	at := s.firstEndingAfter(key)
	return at < len(s) && !key.Less(s[at].From)
}

// Meets reports whether the set has any of keys.
func (s Set) Meets(keys spill.Range) bool {
	at := s.firstEndingAfter(keys.From)
	return at < len(s) && s[at].From.Less(keys.Until)
}

func (s Set) firstEndingAfter(key spill.Key) int {
	return sort.Search(len(s), func(i int) bool { return key.Less(s[i].Until) })
}

// JobRanges returns the set's job numbers as load.Query takes them, which is nil for all.
func (s Set) JobRanges() [][2]int64 {
	if slices.Equal(s, All) {
		return nil
	}
	var numbers ranges.Set
	for _, keys := range s {
		first, until := Group(keys.From), Group(keys.Until)
		if until.Part == 0 {
			until.Number--
		}
		numbers.Add(first.Number, until.Number)
	}
	return numbers.Joined()
}

// Union returns a set that has the keys of all the sets.
func Union(sets ...Set) Set { return normalize(slices.Concat(sets...), maxRanges) }

// Builder collects the set that a task returns.
type Builder struct{ ranges []spill.Range }

// AddLink adds the job number of group, and a raw number that it is linked to.
func (b *Builder) AddLink(group transform.Group, rawNumber int64) {
	b.Add(Number(group, group.Number))
	b.Add(Number(group, rawNumber))
}

// Add adds keys.
func (b *Builder) Add(keys spill.Range) {
	// The two numbers of links come in turn, and each kind mostly in order.
	for i := max(len(b.ranges)-2, 0); i < len(b.ranges); i++ {
		if joinIfTouching(&b.ranges[i], keys) {
			return
		}
	}
	b.ranges = append(b.ranges, keys)
	if len(b.ranges) >= 2*maxRanges {
		b.ranges = normalize(b.ranges, maxRanges)
	}
}

// Set returns a set that has all the keys added.
func (b *Builder) Set() Set { return slices.Clone(normalize(b.ranges, maxRangesOfATask)) }

// joinIfTouching extends keys by next, if next starts within it or just after.
func joinIfTouching(keys *spill.Range, next spill.Range) bool {
	if next.From.Less(keys.From) || keys.Until.Less(next.From) {
		return false
	}
	if keys.Until.Less(next.Until) {
		keys.Until = next.Until
	}
	return true
}

func normalize(all []spill.Range, most int) Set {
	slices.SortFunc(all, func(a, b spill.Range) int { return a.From.Compare(b.From) })
	set := all[:0]
	for _, next := range all {
		if len(set) == 0 || !joinIfTouching(&set[len(set)-1], next) {
			set = append(set, next)
		}
	}
	if len(set) <= most {
		return set
	}
	gaps := make([]uint64, len(set)-1)
	for i := range gaps {
		gaps[i] = gap(set[i], set[i+1])
	}
	widestClosed := slices.Sorted(slices.Values(gaps))[len(set)-most-1]
	coarse := set[:1]
	for i, next := range set[1:] {
		if gaps[i] <= widestClosed {
			coarse[len(coarse)-1].Until = next.Until
		} else {
			coarse = append(coarse, next)
		}
	}
	return coarse
}

// gap returns how many job numbers lie between two ranges. There are too few
// schedulers for a gap between two of them ever to be closed.
func gap(before, after spill.Range) uint64 {
	from, until := Group(before.Until), Group(after.From)
	if from.Scheduler != until.Scheduler {
		return math.MaxUint64
	}
	return uint64(until.Number - from.Number)
}

// Cursor answers [Set.Holds] faster where most keys lie near the one before.
type Cursor struct {
	set Set
	// All keys in known are in the set, or none is.
	known spill.Range
	holds bool
}

// Cursor returns a cursor for one goroutine.
func (s Set) Cursor() Cursor { return Cursor{set: s} }

// Holds reports whether the set has key.
func (c *Cursor) Holds(key spill.Key) bool {
	if c.known.Holds(key) {
		return c.holds
	}
	at := c.set.firstEndingAfter(key)
	c.known, c.holds = spill.Everything, at < len(c.set) && c.set[at].Holds(key)
	if c.holds {
		c.known = c.set[at]
		return true
	}
	if at > 0 {
		c.known.From = c.set[at-1].Until
	}
	if at < len(c.set) {
		c.known.Until = c.set[at].From
	}
	return false
}
