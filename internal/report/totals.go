package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
)

// total is a headline figure.
type total struct {
	ID, Label string
	Value     cell
	// Before compares it with the period before, if that has jobs.
	Before string

	// isRatio says that a change is not put in percent. isOptional leaves it out where it is unknown.
	isRatio, isOptional bool
}

func (f *figures) totals(sortedWaits []float64) []total {
	used := f.total.Usage()
	inDoubt, energy := count(f.jobsInDoubt), f.energyJoules.Value()
	if f.IsOutdated() {
		inDoubt = text("")
	}
	return []total{
		{ID: "jobs", Label: "Jobs", Value: count(f.jobCount)},
		{ID: "active_users", Label: "Active users", Value: f.activeUsers(), isOptional: true},
		{ID: "charge", Label: "Charges", Value: roundMoney(f.total.Charge()), isOptional: true},
		{ID: "core_hours", Label: "Core hours", Value: hours(used.CoreSeconds)},
		{ID: "core_utilization", Label: "Core utilization", Value: percent(f.total.CoreUtilization()), isRatio: true, isOptional: true},
		{ID: "gpu_hours", Label: "GPU hours", Value: hours(used.GPUSeconds)},
		{ID: "gpu_utilization", Label: "GPU utilization", Value: percent(f.total.GPUUtilization()), isRatio: true, isOptional: true},
		{ID: "node_hours", Label: "Node hours", Value: hours(used.NodeSeconds)},
		{ID: "billing_hours", Label: "Billing hours", Value: hours(used.BillingSeconds)},
		{ID: "lost_core_hours", Label: "Lost core hours", Value: hours(used.LostCoreSeconds)},
		{ID: "wall_hours", Label: "Hours of run time", Value: hours(used.WallSeconds)},
		{ID: "energy", Label: "Energy", Value: cell{words.Energy(energy), energy}, isOptional: true},
		{ID: "cpu_efficiency", Label: "CPU efficiency", Value: percent(f.cpuUse.mean()), isRatio: true},
		{ID: "gpu_efficiency", Label: "GPU efficiency", Value: percent(f.gpuUse.mean()), isRatio: true, isOptional: true},
		{ID: "median_wait", Label: "Median wait", Value: duration(query.Percentile(sortedWaits, 50))},
		{ID: "jobs_in_doubt", Label: "Jobs in doubt", Value: inDoubt},
	}
}

// compared returns the totals that are shown, each with its figure in the period before.
func compared(totals []total, previous *figures) []total {
	if previous.jobCount > 0 {
		for i, before := range previous.totals(previous.allWaits()) {
			totals[i].Before = totals[i].changeFrom(before.Value)
		}
	}
	return slices.DeleteFunc(totals, func(t total) bool { return t.isOptional && !t.Value.Exact.Valid() })
}

func (t *total) changeFrom(before cell) string {
	change := ratio(t.Value.Exact, before.Exact).Value() - 1
	switch {
	case !before.Exact.Valid():
		return ""
	case before.Text == t.Value.Text:
		return "as before"
	case t.isRatio || !t.Value.Exact.Valid() || before.Exact.Value() == 0 || change >= 10:
		return "from " + before.Text
	case math.Abs(change) < 0.1:
		return fmt.Sprintf("%+.1f%% from %s", 100*change, before.Text)
	default:
		return fmt.Sprintf("%+.0f%% from %s", 100*change, before.Text)
	}
}

// comparison says what the totals are compared with, and whether that is fair.
func comparison(current, previous *figures) string {
	if previous.jobCount == 0 {
		return ""
	}
	said := "Compared with " + periodName(previous.Period) + "."
	for _, f := range []*figures{current, previous} {
		// A quiet weekend is not worth a word.
		if days, all := f.daysWithEvents(), int64(f.Period.Days.Count()); 4*days < 3*all {
			said += fmt.Sprintf(" %s has events on only %d of its %d days.", periodName(f.Period), days, all)
		}
	}
	return said
}
