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

// Outlier is a place where more fails than elsewhere.
type Outlier struct {
	Name            string
	Here, Elsewhere Tally
}

// Outliers returns the places that stand out, the one with the most failures first.
// If all places are alike, fewer than one list in a hundred names any.
func (p *Places) Outliers() (outliers []Outlier) {
	const (
		falseAlarms = 0.01
		// Among very many starts, even a difference that matters to nobody is no chance.
		minRateRatio = 1.5
		minFailures  = 3
	)
	for name, here := range p.byName {
		elsewhere := Tally{p.all.Failures - here.Failures, p.all.Starts - here.Starts}
		if here.Failures < minFailures || elsewhere.Starts == 0 || here.rate() < minRateRatio*elsewhere.rate() {
			continue
		}
		if chanceOfAsMany(*here, p.all)*float64(len(p.byName)) < falseAlarms {
			outliers = append(outliers, Outlier{name, *here, elsewhere})
		}
	}
	slices.SortFunc(outliers, func(a, b Outlier) int {
		return cmp.Or(cmp.Compare(b.Here.Failures, a.Here.Failures), cmp.Compare(a.Name, b.Name))
	})
	return outliers
}

// chanceOfAsMany is Fisher's exact test: the chance that a place has at least its
// failures if those of all places fall on the starts at random.
func chanceOfAsMany(here, all Tally) (chance float64) {
	for failures := here.Failures; failures <= min(here.Starts, all.Failures); failures++ {
		chance += math.Exp(logChoose(all.Failures, failures) +
			logChoose(all.Starts-all.Failures, here.Starts-failures) - logChoose(all.Starts, here.Starts))
	}
	return chance
}

// logChoose returns the logarithm of the number of ways to choose k of n.
func logChoose(n, k int64) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int64) float64 {
	logarithm, _ := math.Lgamma(float64(n + 1))
	return logarithm
}
