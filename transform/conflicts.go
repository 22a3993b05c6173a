package transform

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// billed is the values of an event on which its copies must agree, because
// they decide who pays and how much.
type billed struct {
	user, group, account           string
	cpus, gpus, nodes, memoryBytes schemas.Int
	billing                        schemas.Float
}

func billedIn(e *schemas.Event) billed {
	return billed{e.UserName, e.GroupName, e.Account, e.AllocCPUs, e.AllocGPUs, e.AllocNodes, e.AllocMemoryBytes, e.Billing}
}

// noteConflicts takes an event that has the larger of two copies' values. It
// lists the values that lost, and puts the event in doubt if there are any.
func noteConflicts(merged *schemas.Event, a, b billed) {
	if a == b && merged.Conflicts == nil {
		return
	}
	merged.UserName, merged.GroupName = betterOwner(a.user, b.user), betterOwner(a.group, b.group)
	stated := slices.Concat(merged.Conflicts, a.items(), b.items())
	isWinner := map[string]bool{}
	for _, item := range billedIn(merged).items() {
		isWinner[meaningOf(item)] = true
	}

	// Of the spellings of one value only the largest is listed, whichever copies met first.
	losers := map[string]string{}
	for _, item := range stated {
		if key := meaningOf(item); !isWinner[key] {
			losers[key] = max(losers[key], item)
		}
	}
	merged.Conflicts = slices.Sorted(maps.Values(losers))
	if merged.Conflicts != nil {
		merged.Doubts = fold.AddSorted(merged.Doubts, schemas.DoubtSourcesDisagree)
	}
}

// items returns the values that can conflict, as column=value.
func (b billed) items() (items []string) {
	if fold.IsRealName(b.user) {
		items = append(items, "user_name="+b.user)
	}
	if b.account != "" {
		items = append(items, "account="+b.account)
	}
	addFigure := func(column string, figure float64) {
		// A copy that says 0 does not track the resource.
		if figure > 0 {
			items = append(items, column+"="+strconv.FormatFloat(figure, 'f', -1, 64))
		}
	}
	addFigure("alloc_cpus", float64(b.cpus.Value()))
	addFigure("alloc_gpus", float64(b.gpus.Value()))
	addFigure("alloc_nodes", float64(b.nodes.Value()))
	addFigure("alloc_memory_bytes", float64(b.memoryBytes.Value()))
	addFigure("billing", b.billing.Value())
	return items
}

// meaningOf is the same for two items that differ only in how they were printed.
func meaningOf(item string) string {
	column, value, _ := strings.Cut(item, "=")
	switch column {
	case "user_name":
		return item
	case "account":
		// Slurm's database keeps accounts in lower case, and its controller as they were typed.
		return strings.ToLower(item)
	}
	figure, _ := strconv.ParseFloat(value, 64) // items wrote it.
	return column + "=" + strconv.FormatFloat(asPrinted(figure), 'f', -1, 64)
}

// asPrinted rounds a figure as Slurm may print it: to two decimals of its
// largest unit, such as 1.95G or 2.05K.
func asPrinted(figure float64) float64 {
	unit := 1.0
	for figure >= 1024*unit {
		unit *= 1024
	}
	return math.Round(100*figure/unit) * unit
}

// betterOwner prefers a real name to a stand-in, and then the larger. A pseudonym
// counts as the largest, since the name that it stands for has already won.
func betterOwner(a, b string) string {
	owner, larger := min(a, b), max(a, b)
	if schemas.IsPseudonym(owner) && !schemas.IsPseudonym(larger) {
		owner, larger = larger, owner
	}
	fold.UpdateOwner(&owner, larger)
	return owner
}

// union returns a sorted list with the items of both. It changes neither.
func union(a, b []string) []string {
	if len(b) == 0 || slices.Equal(a, b) {
		return a
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
