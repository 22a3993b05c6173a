package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
)

// Places finds the hosts or sites on which more goes wrong than can be chance. Its zero value
// looks for failures on hosts. blame.go has the rule.
//
// It keeps a few numbers for each place, and the starts of one day's submissions. A [JobScan]
// yields jobs in that order, so the starts are compared and dropped when the next day begins.
type Places struct {
	Of Trouble

	// byCluster holds the places by their names, which mean nothing across clusters.
	byCluster map[string]map[string]*Place

	// open holds the starts that are not yet compared, in a list for each group of peers, and
	// openAt the position of that list. Their jobs were submitted on openDay.
	open    [][]trial
	openAt  map[peers]int
	openDay calendar.Day
	// visited holds the places of all open starts, end to end.
	visited []*Place
}

const (
	// A day with more visits than this is compared in several parts.
	maxOpenVisits = 1 << 17
	// The next day reuses the short lists, which most are. Long ones would add up over the days.
	maxReusedTrials = 64
)

// Place is a host or a site, with what happened there.
type Place struct {
	Cluster, Name string
	// These are as in the view host_failures, but for the trouble in question.
	Attempts, Failures, HostFaults, FailedStarts int64
	// UsersAffected is sorted.
	UsersAffected []string

	// StandsOut says that its failures can hardly be chance.
	StandsOut bool
	evidence
	// shareAt is 0, or 1 more than its position in the shares of a comparison.
	shareAt int
}

// Add counts some starts. Give it those of each part of a scan, in order.
func (p *Places) Add(starts *Starts) {
	for _, list := range starts.full {
		for i := range list {
			p.add(&list[i])
		}
	}
	for i := range starts.last {
		p.add(&starts.last[i])
	}
}

func (p *Places) add(one *start) {
	if one.submitted != p.openDay || len(p.visited) >= maxOpenVisits {
		p.compareOpenStarts()
		p.openDay = one.submitted
	}
	names, spared := one.hosts, one.spared
	if p.Of != HostFailures {
		names, spared = []string{one.site}, nil
	}
	if len(names) == 0 || names[0] == "" {
		return
	}
	for _, name := range spared {
		p.place(one.peers.cluster, name).Attempts++
	}
	isFailure, first := p.Of.shownBy(one.outcome), len(p.visited)
	for _, name := range names {
		place := p.place(one.peers.cluster, name)
		place.count(one, isFailure)
		p.visited = append(p.visited, place)
	}
	if isFailure || ranItsCourse(one.outcome) {
		trials := p.trialsOf(one.peers)
		*trials = append(*trials, trial{one.at, one.jobNumber, int32(first), int32(len(p.visited)), isFailure})
	}
}

// The texts of a row share their memory with thousands of other rows, so those that outlast a day are cloned.

func (p *Places) place(cluster, name string) *Place {
	place := p.byCluster[cluster][name]
	if place != nil {
		return place
	}
	if p.byCluster == nil {
		p.byCluster = map[string]map[string]*Place{}
	}
	if p.byCluster[cluster] == nil {
		p.byCluster[cluster] = map[string]*Place{}
	}
	place = &Place{Cluster: cluster, Name: strings.Clone(name)}
	p.byCluster[cluster][place.Name] = place
	return place
}

// trialsOf returns a pointer that is valid until the next call.
func (p *Places) trialsOf(key peers) *[]trial {
	at, isOpen := p.openAt[key]
	if !isOpen {
		if p.openAt == nil {
			p.openAt = map[peers]int{}
		}
		at = len(p.openAt)
		p.openAt[key] = at
	}
	if at == len(p.open) {
		p.open = append(p.open, nil)
	}
	return &p.open[at]
}

func (p *Place) count(one *start, isFailure bool) {
	if one.outcome == failedStart {
		p.FailedStarts++
	} else {
		p.Attempts++
	}
	if !isFailure {
		return
	}
	if one.outcome != failedStart {
		p.Failures++
	}
	if isHostFault(one.outcome) {
		p.HostFaults++
	}
	if at, isKnown := slices.BinarySearch(p.UsersAffected, one.peers.user); !isKnown && one.peers.user != "" {
		p.UsersAffected = slices.Insert(p.UsersAffected, at, strings.Clone(one.peers.user))
	}
}

func (p *Places) compareOpenStarts() {
	c := comparison{visited: p.visited}
	for at, trials := range p.open[:len(p.openAt)] {
		c.weigh(trials)
		p.open[at] = nil
		if len(trials) <= maxReusedTrials {
			p.open[at] = trials[:0]
		}
	}
	clear(p.openAt)
	p.visited = p.visited[:0]
}

// Failing returns the places that have a failure. Call it when all starts are added. First come
// those that stand out, and then those with the most failures.
func (p *Places) Failing() (failing []*Place) {
	p.compareOpenStarts()
	for _, places := range p.byCluster {
		for _, place := range places {
			if place.Failures+place.FailedStarts > 0 {
				place.StandsOut = place.isBeyondChance(len(places))
				failing = append(failing, place)
			}
		}
	}
	slices.SortFunc(failing, func(a, b *Place) int {
		return cmp.Or(
			trueFirst(a.StandsOut, b.StandsOut),
			cmp.Compare(b.Failures+b.FailedStarts, a.Failures+a.FailedStarts),
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Cluster, b.Cluster),
		)
	})
	return failing
}

// Outliers returns the places that stand out, the one with the most failures first.
func (p *Places) Outliers() []*Place {
	return slices.DeleteFunc(p.Failing(), func(place *Place) bool { return !place.StandsOut })
}
