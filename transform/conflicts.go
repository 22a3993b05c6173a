package transform

import (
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
	if a == b {
		return
	}
	merged.UserName, merged.GroupName = betterOwner(a.user, b.user), betterOwner(a.group, b.group)
	lose := func(column, value string) {
		merged.Conflicts = fold.AddSorted(merged.Conflicts, column+"="+value)
		merged.Doubts = fold.AddSorted(merged.Doubts, schemas.DoubtSourcesDisagree)
	}
	if fold.OwnersDiffer(a.user, b.user) {
		loser := a.user
		if loser == merged.UserName {
			loser = b.user
		}
		lose("user_name", loser)
	}
	// Slurm's database keeps accounts in lower case, and its controller as they were typed.
	if a.account != "" && b.account != "" && !strings.EqualFold(a.account, b.account) {
		lose("account", min(a.account, b.account))
	}
	compare := func(column string, a, b float64) {
		// A copy that says 0 does not track the resource.
		if min(a, b) > 0 && asPrinted(a) != asPrinted(b) {
			lose(column, strconv.FormatFloat(min(a, b), 'f', -1, 64))
		}
	}
	compare("alloc_cpus", float64(a.cpus.Value()), float64(b.cpus.Value()))
	compare("alloc_gpus", float64(a.gpus.Value()), float64(b.gpus.Value()))
	compare("alloc_nodes", float64(a.nodes.Value()), float64(b.nodes.Value()))
	compare("alloc_memory_bytes", float64(a.memoryBytes.Value()), float64(b.memoryBytes.Value()))
	compare("billing", a.billing.Value(), b.billing.Value())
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
