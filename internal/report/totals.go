package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/joblake/joblake/internal/base/words"
)

const maxHeadlines = 6

// total is a figure of the whole page.
type total struct {
	Label string
	Value cell
	// Change compares it with before.
	Change string
	before cell
	// isRatio says that a change is not put in percent.
	isRatio bool
}

// totalsOf returns them in the order of their weight, since the first that are known head the page.
func (r *Report) totalsOf(f *figures, waits sample) []total {
	used, energy := f.total.Usage(), f.energyJoules.Value()
	return []total{
		{Label: "Core hours", Value: hours(used.CoreSeconds)},
		{Label: "CPUs allocated", Value: percent(f.total.CoreUtilization()), isRatio: true},
		{Label: "GPU hours", Value: hours(used.GPUSeconds)},
		{Label: r.inCurrency("Charges"), Value: roundMoney(f.total.Charge())},
		{Label: "Jobs", Value: count(f.jobs)},
		{Label: "Median wait", Value: duration(waits.percentile(50))},
		{Label: "Active users", Value: activeUsers(f.byUser)},
		{Label: "CPU efficiency", Value: percent(f.cpuUse.mean()), isRatio: true},
		{Label: "GPUs allocated", Value: percent(f.total.GPUUtilization()), isRatio: true},
		{Label: "GPU efficiency", Value: percent(f.gpuUse.mean()), isRatio: true},
		{Label: "Hours of run time", Value: hours(used.WallSeconds)},
		{Label: "Lost core hours", Value: hours(used.LostCoreSeconds)},
		{Label: "Node hours", Value: hours(used.NodeSeconds)},
		{Label: "Billing hours", Value: hours(used.BillingSeconds)},
		{Label: "Energy", Value: figure(words.Energy(energy), energy)},
		{Label: "Jobs in doubt", Value: count(f.inDoubt)},
	}
}

// totals leaves out what is unknown or none in both periods.
func (p *page) totals() []total {
	totals := p.totalsOf(p.figures, p.allWaits)
	if before := p.compared.of(p.group); before.jobs > 0 {
		for i, earlier := range p.totalsOf(before, p.waitsBefore) {
			totals[i].before = earlier.Value
			totals[i].Change = totals[i].change()
		}
	}
	return slices.DeleteFunc(totals, func(t total) bool { return t.Value.isBlank() && t.before.isBlank() })
}

func headlines(totals []total) []total {
	known := slices.DeleteFunc(slices.Clone(totals), func(t total) bool { return t.Value.isBlank() })
	return known[:min(len(known), maxHeadlines)]
}

// change gives "+12% from 100", or only "from 100" where a percentage would not help.
func (t *total) change() string {
	change := ratio(t.Value.Exact, t.before.Exact).Value() - 1
	switch {
	case !t.before.Exact.Valid():
		return ""
	case t.before.Text == t.Value.Text:
		return "as before"
	case t.isRatio || !t.Value.Exact.Valid() || t.before.Exact.Value() == 0 || change >= 10:
		return "from " + t.before.Text
	case math.Abs(change) < 0.1:
		return fmt.Sprintf("%+.1f%% from %s", 100*change, t.before.Text)
	default:
		return fmt.Sprintf("%+.0f%% from %s", 100*change, t.before.Text)
	}
}

func totalsTable(totals []total) *table {
	t := &table{ID: "totals", Title: "Totals", names: 1, headings: []string{"Figure", "Value", "Change"}}
	for _, total := range totals {
		t.rows = append(t.rows, []cell{text(total.Label), total.Value, {Text: total.Change}})
	}
	return t
}

// comparison says what the totals are compared with, and whether that is fair.
func (p *page) comparison() string {
	if p.compared.of(p.group).jobs == 0 {
		return ""
	}
	said := "Compared with " + p.compared.name() + "."
	for _, found := range []*reading{p.current, p.compared} {
		days := found.days
		if found == p.current {
			days = p.loggedPart(days)
		}
		// A quiet weekend is not worth a word.
		if used := len(found.usedDays); 4*used < 3*days.Count() {
			said += fmt.Sprintf(" Jobs ran on only %d of the %d days of %s.", used, days.Count(), periodName(days))
		}
	}
	return said
}
