package query

import (
	"math"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// The rule by which a place stands out.
//
// Most failures are the job's own, so a start is compared only with its [peers]. If a tenth of
// those failed, a host that had 30 of them is expected to have 3 failures. If all failed, or
// all ran on one host, they say nothing of any host. A place stands out if, over all groups of
// peers, it has so many more failures than expected that this can hardly be chance.
//
// Failures also come in streaks. A broken script fails 50 times on whichever hosts are free,
// and is then mended. So failures with no success between them count once on each host.

const (
	// Were all places alike, one would stand out in fewer than one list in a hundred.
	falseAlarms = 0.01
	// Fewer failures than this say nothing of a place, however few its starts.
	minFailures = 3
	// Among very many starts, even a difference that matters to nobody is no chance.
	minRateRatio = 1.5
)

// trial is a start that either failed or ran its course.
type trial struct {
	at        schemas.Time
	jobNumber int64
	// Its places are visited[first:end].
	first, end int32
	isFailure  bool
}

// Tally is how many of some starts failed.
type Tally struct{ Failures, Starts int64 }

// evidence is what the groups of peers say of a place. Its fractions are totals, so that
// they do not depend on the order in which the groups are compared.
type evidence struct {
	// Compared counts its starts that have peers elsewhere.
	Compared Tally
	// asElsewhere is how many of those would have failed at the rate of these peers.
	asElsewhere Total

	// In the rest a streak counts once: the failures that it had, that it could
	// have had, and that it is expected to have if places do not matter.
	observed, possible int64
	expected           Total
}

// RateElsewhere is the share of failures among the peers of its compared starts.
func (e *evidence) RateElsewhere() schemas.Float {
	return Scaled(e.asElsewhere.Value(), 1/float64(e.Compared.Starts))
}

func (e *evidence) excess() float64 { return float64(e.observed) - e.expected.Value().Value() }

// add takes a group of peers, of which here ran at the place. repeats are the failures among
// those that only go on a streak.
func (e *evidence) add(here, all Tally, repeats int64) {
	startsElsewhere := all.Starts - here.Starts
	if startsElsewhere == 0 {
		return
	}
	e.Compared.Failures += here.Failures
	e.Compared.Starts += here.Starts
	if all.Failures == 0 {
		return
	}
	e.asElsewhere.Add(schemas.FloatOf(float64(here.Starts*(all.Failures-here.Failures)) / float64(startsElsewhere)))
	if all.Failures == all.Starts {
		return
	}
	starts, failures := here.Starts-repeats, all.Failures-repeats
	e.observed += here.Failures - repeats
	e.possible += min(starts, failures)
	e.expected.Add(schemas.FloatOf(float64(starts*failures) / float64(all.Starts-repeats)))
}

// isBeyondChance reports whether the place stands out among so many.
func (e *evidence) isBeyondChance(places int) bool {
	if e.observed < minFailures || e.excess() < 1 || float64(e.Compared.Failures) < minRateRatio*e.asElsewhere.Value().Value() {
		return false
	}
	// The exact chance would take every group's own distribution. By Hoeffding's theorem on
	// sums of unlike trials, it is no greater than that of like trials with the same mean.
	chance := chanceOfAsMany(e.observed, e.possible, e.expected.Value().Value()/float64(e.possible))
	return chance*float64(places) < falseAlarms
}

// chanceOfAsMany returns the chance of at least so many failures in trials that each fail at a rate.
func chanceOfAsMany(failures, trials int64, rate float64) (chance float64) {
	const negligible = 1e-15
	for k := failures; k <= trials; k++ {
		ways := logFactorial(trials) - logFactorial(k) - logFactorial(trials-k)
		exactly := math.Exp(ways + float64(k)*math.Log(rate) + float64(trials-k)*math.Log1p(-rate))
		if exactly <= chance*negligible {
			break
		}
		chance += exactly
	}
	return chance
}

func logFactorial(n int64) float64 {
	logarithm, _ := math.Lgamma(float64(n + 1))
	return logarithm
}

// comparison weighs groups of peers, one at a time.
type comparison struct {
	visited []*Place
	// shares holds each place's part of the present group.
	shares []share
}

type share struct {
	Tally
	place   *Place
	repeats int64
	// lastStreak is the number, from 1, of the last streak that had a failure there.
	lastStreak int
}

// weigh adds what a group of peers shows to the evidence on each of its places.
func (c *comparison) weigh(trials []trial) {
	if len(trials) < 2 {
		return
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return a.at.Compare(b.at) })
	all, streak, countsOnce := Tally{Starts: int64(len(trials))}, 0, false
	for i, one := range trials {
		if one.isFailure {
			all.Failures++
		}
		if one.isFailure && (i == 0 || !trials[i-1].isFailure) {
			streak++
			countsOnce = !c.followsOnePlace(trials, i)
		}
		for _, place := range c.placesOf(one) {
			here := c.shareOf(place)
			here.Starts++
			if !one.isFailure {
				continue
			}
			here.Failures++
			if countsOnce && here.lastStreak == streak {
				here.repeats++
			}
			here.lastStreak = streak
		}
	}
	for _, here := range c.shares {
		here.place.add(here.Tally, all, here.repeats)
		here.place.shareAt = 0
	}
	c.shares = c.shares[:0]
}

// followsOnePlace reports whether the streak that begins at first came and went with one place:
// tasks 32 to 63 of an array failed on one host, while 31 and 64 ran well on others. No script
// was mended in between, so each of these failures counts.
func (c *comparison) followsOnePlace(trials []trial, first int) bool {
	place, number := c.placesOf(trials[first])[0], trials[first].jobNumber
	end := first
	for ; end < len(trials) && trials[end].isFailure; end++ {
		if places := c.placesOf(trials[end]); len(places) > 1 || places[0] != place || trials[end].jobNumber != number {
			return false
		}
	}
	isWithinOneArray := false
	for _, beside := range []int{first - 1, end} {
		if beside < 0 || beside == len(trials) {
			continue
		}
		if slices.Contains(c.placesOf(trials[beside]), place) {
			return false
		}
		isWithinOneArray = isWithinOneArray || trials[beside].jobNumber == number
	}
	return isWithinOneArray
}

func (c *comparison) placesOf(one trial) []*Place { return c.visited[one.first:one.end] }

// shareOf returns a pointer that is valid until the next call.
func (c *comparison) shareOf(place *Place) *share {
	if place.shareAt == 0 {
		c.shares = append(c.shares, share{place: place})
		place.shareAt = len(c.shares)
	}
	return &c.shares[place.shareAt-1]
}
