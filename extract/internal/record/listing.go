package record

import (
	"maps"
	"slices"
	"strings"
)

// Listing says which rows of the table capacity a log has all of, so that what it lacks did not happen.
type Listing struct {
	// Kinds is "down", "reservation" or "down,reservation".
	Kinds string
	// Span is zero for dumps made by hand, which state none.
	Span
	// SlurmCluster is that of a dump of etl collect, which names it also if it has no rows.
	SlurmCluster string
}

// Listings gathers the dumps of sacctmgr in one log, whose parsers do not split it.
// A nil Listings keeps nothing.
type Listings struct {
	byHand    []string
	collected map[string]*Coverage
	clusters  []string
}

// AddByHand takes the kind of a dump that states no span.
func (l *Listings) AddByHand(kind string) {
	if l != nil && !slices.Contains(l.byHand, kind) {
		l.byHand = append(l.byHand, kind)
	}
}

// AddCollected takes a dump of etl collect that has been read to its end.
func (l *Listings) AddCollected(kind, slurmCluster string, span Span) {
	if l == nil || !span.From.Before(span.To) {
		return
	}
	if l.collected == nil {
		l.collected = map[string]*Coverage{}
	}
	if l.collected[kind] == nil {
		l.collected[kind] = new(Coverage)
	}
	l.collected[kind].Add(span)
	if !slices.Contains(l.clusters, slurmCluster) {
		l.clusters = append(l.clusters, slurmCluster)
	}
}

// Whole returns what holds for the log. Where dumps were joined into one file, that is the
// time that all kinds have in common, and nothing if they are of several clusters.
func (l *Listings) Whole() Listing {
	if l.collected == nil {
		slices.Sort(l.byHand)
		return Listing{Kinds: strings.Join(l.byHand, ",")}
	}
	whole := Listing{Kinds: strings.Join(slices.Sorted(maps.Keys(l.collected)), ","), SlurmCluster: l.clusters[0]}
	for _, coverage := range l.collected {
		span, _ := coverage.Longest()
		if span.From.After(whole.From) {
			whole.From = span.From
		}
		if whole.To.IsZero() || span.To.Before(whole.To) {
			whole.To = span.To
		}
	}
	if len(l.clusters) > 1 || !whole.From.Before(whole.To) {
		return Listing{}
	}
	return whole
}
