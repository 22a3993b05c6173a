package query

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// IsFailure reports whether an attempt's outcome counts against its host, as in the
// view host_failures.
func IsFailure(outcome string) bool {
	return outcome == schemas.Failed || outcome == schemas.NodeFail || outcome == schemas.LostContact
}

// Tally is how many of some starts failed.
type Tally struct{ Failures, Starts int64 }

func (t Tally) rate() float64 { return float64(t.Failures) / float64(t.Starts) }

// Places counts starts and failures by host, or by site. Its zero value is ready to use.
type Places struct {
	byName map[string]*Tally
	all    Tally
}

// Add counts the tally at a place, unless that is unknown.
func (p *Places) Add(name string, tally Tally) {
	if name == "" {
		return
	}
	here := p.byName[name]
	if here == nil {
		if p.byName == nil {
			p.byName = map[string]*Tally{}
		}
		here = &Tally{}
		p.byName[strings.Clone(name)] = here
	}
	for _, sum := range []*Tally{here, &p.all} {
		sum.Failures += tally.Failures
		sum.Starts += tally.Starts
	}
}

// Place is a host or a site with failures.
type Place struct {
	Name            string
	Here, Elsewhere Tally
	// Chance is that of as many failures here, if all places are alike.
	Chance float64
	// StandsOut says that this can hardly be chance. Were all places alike, one would stand
	// out in fewer than one list in a hundred.
	StandsOut bool
}

// Fewer failures than this say nothing of a place, however few its starts.
const minFailures = 3

// ComparePlaces puts first the place that stands out the furthest.
func ComparePlaces(a, b Place) int {
	return cmp.Or(
		trueFirst(a.StandsOut, b.StandsOut),
		trueFirst(a.Here.Failures >= minFailures, b.Here.Failures >= minFailures),
		cmp.Compare(a.Chance, b.Chance),
		cmp.Compare(b.Here.Failures, a.Here.Failures),
		cmp.Compare(a.Name, b.Name),
	)
}

// Failing returns the places that have a failure, in no order.
func (p *Places) Failing() (places []Place) {
	const (
		falseAlarms = 0.01
		// Among very many starts, even a difference that matters to nobody is no chance.
		minRateRatio = 1.5
	)
	for name, here := range p.byName {
		if here.Failures == 0 {
			continue
		}
		elsewhere := Tally{p.all.Failures - here.Failures, p.all.Starts - here.Starts}
		place := Place{Name: name, Here: *here, Elsewhere: elsewhere, Chance: chanceOfAsMany(*here, p.all)}
		place.StandsOut = here.Failures >= minFailures && place.Elsewhere.Starts > 0 &&
			here.rate() >= minRateRatio*place.Elsewhere.rate() && place.Chance*float64(len(p.byName)) < falseAlarms
		places = append(places, place)
	}
	return places
}

// Outliers returns the places that stand out, the one with the most failures first.
func (p *Places) Outliers() []Place {
	outliers := slices.DeleteFunc(p.Failing(), func(place Place) bool { return !place.StandsOut })
	slices.SortFunc(outliers, func(a, b Place) int {
		return cmp.Or(cmp.Compare(b.Here.Failures, a.Here.Failures), cmp.Compare(a.Name, b.Name))
	})
	return outliers
}

// chanceOfAsMany is Fisher's exact test: the chance that a place has at least its
// failures if those of all places fall on the starts at random.
func chanceOfAsMany(here, all Tally) (chance float64) {
	const negligible = 1e-15
	for failures := here.Failures; failures <= min(here.Starts, all.Failures); failures++ {
		exactly := math.Exp(logChoose(all.Failures, failures) +
			logChoose(all.Starts-all.Failures, here.Starts-failures) - logChoose(all.Starts, here.Starts))
		if exactly < chance*negligible {
			break
		}
		chance += exactly
	}
	return chance
}

// logChoose returns the logarithm of the number of ways to choose k of n.
func logChoose(n, k int64) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int64) float64 {
	logarithm, _ := math.Lgamma(float64(n + 1))
	return logarithm
}
