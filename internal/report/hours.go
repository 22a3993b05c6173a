package report

import (
	"fmt"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// A site has more accounts or departments than fit among the ten largest.
const maxBreakdownRows = 50

// breakdown is the names by which a page's hours are stacked.
type breakdown struct {
	// noun is like "account".
	noun     string
	isByUser bool
	// isByTime says that two periods have no name in common.
	isByTime bool
	uses     func(*figures) []use
}

var byUser = breakdown{noun: "user", isByUser: true, uses: func(f *figures) []use { return f.byUser }}

// chooseBreakdown goes by user where a single account would say nothing.
func (p *page) chooseBreakdown() breakdown {
	isSingle := len(p.measure.largestFirst(p.byName)) < 2
	if p.by.Name == "user_name" || p.By == "" && isSingle && !p.NoNames {
		return byUser
	}
	isByTime := p.by.Kind == query.Time || p.by.Name == "submit_month"
	return breakdown{noun: nounOf(p.by), isByTime: isByTime, uses: func(f *figures) []use { return f.byName }}
}

func (p *page) nameOf(used use) cell {
	return p.label(named{used.cluster, p.withoutUserNames(used.name)})
}

// hoursLede says who used most.
func (p *page) hoursLede() string {
	sums := p.measure.largestFirst(p.breakdown.uses(p.figures))
	if len(sums) < 2 || sums[0].name == "" || p.seconds.Value() <= 0 {
		return ""
	}
	shareOf := func(sums []use) string {
		var together use
		for _, sum := range sums {
			together.add(sum)
		}
		return percent(ratio(p.measure.seconds(together.Usage), p.seconds)).Text
	}
	lede := fmt.Sprintf("%s %s had %s of the %s", sentence(p.breakdown.noun), p.nameOf(sums[0]).Text, shareOf(sums[:1]), p.measure.name)
	if len(sums) > 2*stackedNames {
		lede += fmt.Sprintf(", and the %d largest of %s had %s", stackedNames, words.Comma(len(sums)), shareOf(sums[:stackedNames]))
	}
	return lede + "."
}

// hoursChart stacks the largest names, beside the same time a year before.
func (p *page) hoursChart(m measure) *timeChart {
	c := newTimeChart(p.axis, sentence(m.name)+" per "+p.axis.name)
	uses := p.breakdown.uses(p.figures)
	largest := slices.DeleteFunc(m.largestFirst(uses), func(sum use) bool { return m.seconds(sum.Usage).Value() <= 0 })
	if len(largest) == 0 {
		return nil
	}
	var stack []layer
	for i, sum := range largest[:min(len(largest), stackedNames)] {
		stack = append(stack, layer{Name: p.nameOf(sum).Text, Colour: m.shades[i], values: c.zeros()})
	}
	switch rest := largest[len(stack):]; {
	case len(largest) == 1 && largest[0].name == "":
		stack[0].Name = sentence(m.name)
	case len(rest) == 1:
		stack = append(stack, layer{Name: p.nameOf(rest[0]).Text, Colour: neutral, values: c.zeros()})
	case len(rest) > 1:
		stack = append(stack, layer{Name: words.Comma(len(rest)) + " others", Colour: neutral, values: c.zeros()})
	}
	if len(largest) > 1 {
		c.Title += ", by " + p.breakdown.noun
	}
	for _, used := range uses {
		place := slices.IndexFunc(largest[:len(stack)], func(sum use) bool { return sum.named == used.named })
		if place < 0 {
			place = len(stack) - 1
		}
		if step := p.axis.stepOfUse(used); step != offAxis {
			stack[place].values[step] += m.seconds(used.Usage).Value() / secondsPerHour
		}
	}
	var base []float64
	for _, next := range stack {
		next.base = base
		base = next.tops()
		c.add(next)
	}
	c.add(p.yearBeforeLayer(c, m))
	return c
}

// yearBeforeLayer gives days the mean of their month, since a date falls on another day of the
// week in each year.
func (p *page) yearBeforeLayer(c *timeChart, m measure) layer {
	l, before := layer{Name: "A year before", Colour: earlier, shape: beside, values: c.zeros()}, p.yearBefore.of(p.group)
	if p.axis.timeUnit == daily {
		l.Name, l.Colour, l.shape = "Daily mean a year before", earlierMean, line
	}
	for step, days := range p.axis.steps {
		if p.axis.timeUnit == daily {
			days = days.WholeMonths()
		}
		if days = days.Overlap(p.loggedPart(p.Period.Days)); !days.Holds(p.axis.steps[step].First) {
			continue
		}
		days = yearEarlier(days)
		l.values[step] = m.seconds(before.usedOn(days)).Value() / secondsPerHour
		if p.axis.timeUnit == daily && p.yearBefore != nil {
			l.values[step] = ratio(schemas.FloatOf(l.values[step]), schemas.FloatOf(p.yearBefore.lengthInDays(days))).Value()
		}
	}
	return l
}

func (f *hourFigures) usedOn(days calendar.Days) (used query.Usage) {
	for day := days.First; day <= days.Last; day++ {
		if sum := f.days[day]; sum != nil {
			used.Add(sum.Usage())
		}
	}
	return used
}

// hoursHeadings are those of [Report.hoursCells].
func (r *Report) hoursHeadings(first string, m measure) []string {
	return []string{first, sentence(m.name), "Share", "GPU hours", "Node hours", "Billing hours", "Lost core hours", r.inCurrency("Charge")}
}

func hoursCells(name cell, used use, m measure, allSeconds schemas.Float) []cell {
	seconds := m.seconds(used.Usage)
	return []cell{
		name, hours(seconds), shareBar(ratio(seconds, allSeconds)), hours(used.GPUSeconds),
		hours(used.NodeSeconds), hours(used.BillingSeconds), hours(used.LostCoreSeconds), money(used.charge),
	}
}

// hoursTable has the largest names, and adds up the others in one row.
func (p *page) hoursTable(id string, by breakdown, maxRows int) *table {
	sums := p.measure.largestFirst(by.uses(p.figures))
	if len(sums) == 1 && sums[0].name == "" {
		return nil
	}
	t := &table{ID: id, Title: "Hours by " + by.noun, names: 1, headings: p.hoursHeadings(sentence(by.noun), p.measure)}
	if len(sums) == maxRows+1 {
		maxRows++ // One other takes as much room as its name.
	}
	var rest use
	for i, sum := range sums {
		if i < maxRows {
			t.rows = append(t.rows, hoursCells(p.nameOf(sum), sum, p.measure, p.seconds))
		} else {
			rest.add(sum)
		}
	}
	if others := len(sums) - maxRows; others > 0 {
		t.rows = append(t.rows, hoursCells(text(words.Count(others, "other")), rest, p.measure, p.seconds))
	}
	return t
}

func (p *page) hoursTables() []*table {
	if p.breakdown.isByUser {
		return []*table{p.hoursTable("users", byUser, maxBreakdownRows), p.gpuTable(), p.stepTable()}
	}
	tables := []*table{p.hoursTable("breakdown", p.breakdown, maxBreakdownRows)}
	if !p.NoNames {
		tables = append(tables, p.hoursTable("users", byUser, rankedRows))
	}
	return append(tables, p.gpuTable(), p.stepTable())
}

func (p *page) gpuTable() *table {
	sums := slices.DeleteFunc(gpuHours.largestFirst(p.byGPUType), func(sum use) bool { return sum.GPUSeconds.Value() == 0 })
	if len(sums) == 1 && sums[0].name == "" {
		return nil
	}
	t := &table{ID: "gpu-types", Title: "Hours by GPU type", names: 1, headings: []string{"GPU type", "GPU hours", "Share"}}
	for _, sum := range sums {
		t.rows = append(t.rows, []cell{p.nameOf(sum), hours(sum.GPUSeconds), shareBar(ratio(sum.GPUSeconds, p.total.Usage().GPUSeconds))})
	}
	return t
}

// stepTable has the figures behind the charts.
func (p *page) stepTable() *table {
	t := &table{
		ID: "steps", Title: "Figures for each " + p.axis.name, IsFolded: true, names: 1,
		headings: append(p.hoursHeadings(sentence(p.axis.name), p.measure), "Active users"),
	}
	uses := make([][]use, len(p.axis.steps))
	for _, used := range p.byUser {
		if step := p.axis.stepOfUse(used); step != offAxis {
			uses[step] = append(uses[step], used)
		}
	}
	for step, days := range p.axis.steps {
		var sum use
		for _, used := range uses[step] {
			sum.add(used)
		}
		if len(uses[step]) > 0 {
			row := hoursCells(text(days.First.Format(p.axis.tableLayout)), sum, p.measure, p.seconds)
			t.rows = append(t.rows, append(row, activeUsers(uses[step])))
		}
	}
	return t
}
