package site

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
)

// Seen is the names in some usage, against which the cells of site files can be checked.
type Seen struct {
	values [len(query.TraitNames)]map[string]bool
	last   query.Traits
	// gpuQueues holds the queues that have GPU hours.
	gpuQueues map[string]bool
	// used holds the rates that matched.
	used map[*Rate]bool
	// unpricedTypes are the types of a job's GPUs that got no price by being several.
	unpricedTypes string
}

// NewSeen returns the names of no usage.
func NewSeen() *Seen {
	s := &Seen{gpuQueues: map[string]bool{}, used: map[*Rate]bool{}}
	for i := range s.values {
		s.values[i] = map[string]bool{}
	}
	return s
}

// Add takes a row of usage, and the one of rates that it matched, or nil.
func (s *Seen) Add(row *query.UsageRow, rates *Rates, rate *Rate) {
	traits := query.TraitsOf(row.Cluster, row.Stored)
	for i, value := range traits {
		if value != s.last[i] && !s.values[i][value] {
			s.values[i][strings.Clone(value)] = true
		}
	}
	s.last, s.used[rate] = traits, true
	if row.GPUSeconds.Value() <= 0 {
		return
	}
	if queue := row.Stored.Queue; !s.gpuQueues[queue] {
		s.gpuQueues[strings.Clone(queue)] = true
	}
	if types := row.Stored.GPUType; s.unpricedTypes == "" && strings.Contains(types, ",") && !rate.pricesGPUs() {
		for traits[gpuTypeTrait] = range strings.SplitSeq(types, ",") {
			if rates.Of(&traits, row.Day).pricesGPUs() {
				s.unpricedTypes = strings.Clone(types)
			}
		}
	}
}

// Merge adds the names of other usage.
func (s *Seen) Merge(other *Seen) {
	for i := range s.values {
		maps.Copy(s.values[i], other.values[i])
	}
	maps.Copy(s.gpuQueues, other.gpuQueues)
	maps.Copy(s.used, other.used)
	s.unpricedTypes = cmp.Or(s.unpricedTypes, other.unpricedTypes)
}

// IsEmpty reports whether there was no usage.
func (s *Seen) IsEmpty() bool { return len(s.used) == 0 }

var (
	clusterTrait = slices.Index(query.TraitNames[:], "cluster")
	queueTrait   = slices.Index(query.TraitNames[:], "queue")
	gpuTypeTrait = slices.Index(query.TraitNames[:], "gpu_type")
)

// Mismatches says where the rows that hold on some days seem to mean something else
// than they do, given the usage of those days and the lake's clusters.
func (s *Site) Mismatches(seen *Seen, clusters []string, days calendar.Days) (found []string) {
	for _, rs := range s.pricingRules() {
		found = append(found, rs.mismatches(seen, clusters, days)...)
	}
	if types := seen.unpricedTypes; types != "" {
		found = append(found, fmt.Sprintf("the GPU hours of a job with the types %s get no price, though one type alone would; "+
			`add a row to %s with the gpu_type "%[1]s"`, types, RatesFile))
	}
	for i := range s.Rates.rates {
		rate, rule := &s.Rates.rates[i], &s.Rates.all[i]
		at := slices.IndexFunc(rule.cells, func(cell matchCell) bool { return cell.trait == queueTrait })
		if at >= 0 && seen.used[rate] && rate.pricesGPUs() && !rule.cells[at].fitsAny(maps.Keys(seen.gpuQueues)) {
			found = append(found, s.Rates.describe(rule, "it prices the GPUs of the queue %s, whose jobs show none; "+
				"if they had GPUs, load logs that count them", rule.cells[at]))
		}
	}
	return found
}

// mismatches returns the first cell of each kind, since a fault is often in every row.
func (rs *rules) mismatches(seen *Seen, clusters []string, days calendar.Days) []string {
	var lacksCluster, differsInCase string
	var folded [len(query.TraitNames)]map[string]string
	for trait, values := range seen.values {
		folded[trait] = map[string]string{}
		for value := range values {
			folded[trait][strings.ToLower(value)] = value
		}
	}
	for i := range rs.all {
		rule := &rs.all[i]
		if rule.Overlap(days).Count() == 0 {
			continue
		}
		for _, cell := range rule.cells {
			if cell.trait == clusterTrait && lacksCluster == "" && !cell.fitsAny(slices.Values(clusters)) {
				lacksCluster = rs.describe(rule, "the lake has no cluster %s; it has %s", cell, strings.Join(clusters, ", "))
			}
			if value := cell.inOtherCase(seen.values[cell.trait], folded[cell.trait]); value != "" && differsInCase == "" {
				differsInCase = rs.describe(rule, "the %s %s matches nothing, but the logs have %s; write it as they do",
					query.TraitNames[cell.trait], cell, value)
			}
		}
	}
	return slices.DeleteFunc([]string{lacksCluster, differsInCase}, func(text string) bool { return text == "" })
}

func (rs *rules) describe(r *rule, format string, args ...any) string {
	return fmt.Sprintf("%s, line %d: %s", rs.path, r.line, fmt.Sprintf(format, args...))
}

func (c matchCell) String() string { return strings.Join(c.pieces, "*") }

func (c matchCell) fitsAny(values iter.Seq[string]) bool {
	for value := range values {
		if c.fits(value) {
			return true
		}
	}
	return false
}

// inOtherCase returns a value that the cell would match but for the case of its letters, if
// it matches none as it is. folded gives the values by their spelling in lower case.
func (c matchCell) inOtherCase(values map[string]bool, folded map[string]string) (found string) {
	lower := strings.ToLower(c.String())
	if len(c.pieces) == 1 {
		if !values[c.pieces[0]] {
			found = folded[lower]
		}
		return found
	}
	pattern := matchCell{c.trait, strings.Split(lower, "*")}
	for spelling, value := range folded {
		if pattern.fits(spelling) {
			found = max(found, value)
		}
	}
	if found != "" && c.fitsAny(maps.Keys(values)) {
		return ""
	}
	return found
}
