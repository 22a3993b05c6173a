package site

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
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

// AddNames takes those of some usage.
func (s *Seen) AddNames(traits *query.Traits) {
	for i, value := range traits {
		if value != s.last[i] && !s.values[i][value] {
			s.values[i][strings.Clone(value)] = true
		}
	}
	s.last = *traits
}

// Add takes a row of usage, and the one of rates that it matched, or nil.
func (s *Seen) Add(row *query.Row, rates *Rates, rate *Rate) {
	s.AddNames(row.Traits())
	s.used[rate] = true
	if row.GPUSeconds.Value() <= 0 {
		return
	}
	if queue := row.Attempt.Queue; !s.gpuQueues[queue] {
		s.gpuQueues[strings.Clone(queue)] = true
	}
	if types := row.Attempt.GPUType; s.unpricedTypes == "" && strings.Contains(types, ",") && !rate.pricesGPUs() {
		traits := s.last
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
		ofFile, _ := rs.mismatches(seen, clusters, days)
		found = append(found, ofFile...)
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

// mismatches describes the first mistyped cell of each kind, since a fault is often in every
// row. It also returns the set of all such cells.
func (rs *rules) mismatches(seen *Seen, clusters []string, days calendar.Days) (found []string, isMistyped map[cellKey]bool) {
	isMistyped = map[cellKey]bool{}
	isDescribed := map[string]bool{}
	add := func(cell placedCell, format string, args ...any) {
		if !isDescribed[format] {
			found = append(found, rs.describe(cell.rule, format, args...))
		}
		isDescribed[format], isMistyped[cell.key()] = true, true
	}
	cells := rs.distinctCells(days)
	for _, cell := range cells {
		if cell.trait == clusterTrait && !cell.fitsAny(slices.Values(clusters)) {
			add(cell, "the lake has no cluster %s; it has %s", cell, strings.Join(clusters, ", "))
		}
	}
	for _, label := range rs.groups.Names() {
		values := rs.groups.Values(label, calendar.AllDays)
		given := cmp.Or(words.Some(slices.Sorted(maps.Keys(values))), "empty ones")
		for _, cell := range cells {
			if rs.names[cell.trait] == label && !values[cell.String()] && !cell.fitsAny(maps.Keys(values)) {
				add(cell, "the %s %s matches nothing, as %s gives only %s; correct it, or remove the row", label, cell, GroupsFile, given)
			}
		}
	}
	cells = slices.DeleteFunc(cells, placedCell.isLabel)
	for i, value := range inOtherCase(cells, seen) {
		if cell := cells[i]; value != "" {
			add(cell, "the %s %s matches nothing, but the logs have %s; write it as they do", rs.names[cell.trait], cell, value)
		}
	}
	return found, isMistyped
}

// cellKey is the same for equal cells.
type cellKey struct {
	trait int
	text  string
}

func (c matchCell) key() cellKey { return cellKey{c.trait, c.String()} }

// placedCell is a cell with the first row that has it.
type placedCell struct {
	matchCell
	rule *rule
}

// distinctCells returns those of the rows that hold on any of some days.
func (rs *rules) distinctCells(days calendar.Days) (cells []placedCell) {
	isTaken := map[cellKey]bool{}
	for i := range rs.all {
		for _, cell := range rs.all[i].cells {
			if key := cell.key(); !isTaken[key] && rs.all[i].Overlap(days).Count() > 0 {
				cells, isTaken[key] = append(cells, placedCell{cell, &rs.all[i]}), true
			}
		}
	}
	return cells
}

// inOtherCase returns, for each cell that fits no seen value, one that it would fit but for
// the case of its letters. The others have "".
func inOtherCase(cells []placedCell, seen *Seen) []string {
	var byLowerCase index
	lowered := make([]matchCell, len(cells))
	for i, cell := range cells {
		lowered[i] = matchCell{cell.trait, strings.Split(strings.ToLower(cell.String()), "*")}
		byLowerCase.add(i, lowered[i])
	}
	others, fitsAsItIs := make([]string, len(cells)), make([]bool, len(cells))
	for trait, values := range seen.values {
		var traits query.Traits
		for value := range values {
			traits[trait] = strings.ToLower(value)
			for candidates := range byLowerCase.candidates(subject{traits: &traits}) {
				for _, i := range candidates {
					if lowered[i].fits(traits[lowered[i].trait]) {
						others[i] = max(others[i], value)
						fitsAsItIs[i] = fitsAsItIs[i] || cells[i].fits(value)
					}
				}
			}
		}
	}
	for i := range others {
		if fitsAsItIs[i] {
			others[i] = ""
		}
	}
	return others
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
