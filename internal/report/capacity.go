package report

import (
	"fmt"
	"slices"

	"github.com/joblake/joblake/internal/usage"
	"github.com/joblake/joblake/schemas"
)

// capacitySplit is what became of the core seconds of a capacity. Only down and reserved can be unknown.
type capacitySplit struct{ all, allocated, down, reserved, free schemas.Float }

// splitOf is zero if there is no capacity.
func splitOf(sum *usage.Sum) capacitySplit {
	offered := sum.Capacity()
	if offered.CoreSeconds.Value() <= 0 {
		return capacitySplit{}
	}
	s := capacitySplit{all: offered.CoreSeconds, down: offered.DownCoreSeconds, reserved: offered.IdleReservedCoreSeconds}
	s.allocated = schemas.FloatOf(sum.CoreUtilization().Value() * s.all.Value())
	s.free = schemas.FloatOf(max(s.all.Value()-s.allocated.Value()-s.down.Value()-s.reserved.Value(), 0))
	return s
}

func (p *page) capacityChart() *barChart {
	s := splitOf(&p.total)
	c := &barChart{
		Title: "What became of the capacity",
		Note:  fmt.Sprintf("Of %s core hours. Allocated CPUs were held by jobs, busy or not.", hours(s.all).Text),
	}
	if p.Period.Holds(schemas.TimeOf(p.loggedUntil)) {
		c.Note += " Capacity counts up to the end of the logs, on " + p.loggedUntil.In(p.Period.Zone).Format(minuteLayout) + "."
	}
	add := func(label string, seconds schemas.Float, colour colour) {
		if seconds.Valid() {
			c.bars = append(c.bars, bar{Label: label, Value: percent(ratio(seconds, s.all)).Text, Colour: colour, size: seconds.Value()})
		}
	}
	add("allocated", s.allocated, plain)
	add("down", s.down, bad)
	add("reserved, idle", s.reserved, badLight)
	add(s.freeLabel(), s.free, neutral)
	return c
}

// freeLabel claims no more than is known: without the downtime, CPUs that ran nothing may have been down.
func (s capacitySplit) freeLabel() string {
	if s.down.Valid() {
		return "left free"
	}
	return "not allocated"
}

// occupancy is the mean number of CPUs in each step of an axis.
type occupancy struct{ running, waiting, capacity, down []float64 }

func (p *page) occupancy(c *timeChart) occupancy {
	o := occupancy{c.zeros(), c.zeros(), c.zeros(), c.zeros()}
	for step, days := range c.axis.steps {
		var seconds, allocated float64
		for day := days.First; day <= days.Last; day++ {
			seconds += p.Period.SecondsOf(day, p.loggedUntil)
			if waited := p.waitingCoreSeconds[day]; waited != nil {
				o.waiting[step] += waited.Value().Value()
			}
			if sum := p.days[day]; sum != nil {
				split := splitOf(sum)
				allocated += split.allocated.Value()
				o.running[step] += sum.Usage().CoreSeconds.Value()
				o.capacity[step] += split.all.Value()
				o.down[step] += split.down.Value()
			}
		}
		// The size of one cluster is no limit to the CPUs of two.
		if o.running[step] > allocated+1 {
			o.capacity[step], o.down[step] = 0, 0
		}
		for _, values := range [][]float64{o.running, o.waiting, o.capacity, o.down} {
			values[step] = ratio(schemas.FloatOf(values[step]), schemas.FloatOf(seconds)).Value()
		}
	}
	return o
}

// occupancyCharts hangs the downtime from the line of capacity, and piles the waiting CPUs on it.
// The gap below the line is then what stood free.
func (p *page) occupancyCharts() []*timeChart {
	const minDays, maxDays = 3, 2 * 366
	// A queue many times the size of the machine would flatten all else, so it gets its own chart.
	const maxWaitingRatio = 2
	axis, days := p.axis, p.axis.days().Overlap(p.loggedPart(p.Period.Days))
	if days.Count() <= maxDays {
		axis = newTimeAxis(days, daily)
	}
	if days.Count() < minDays {
		return nil
	}
	c := newTimeChart(axis, "CPUs running and waiting, mean of each "+axis.name)
	o, working, highest := p.occupancy(c), c.zeros(), c.zeros()
	for step := range axis.steps {
		working[step] = o.capacity[step] - o.down[step]
		highest[step] = max(o.capacity[step], o.running[step])
	}
	queue, charts := layer{Name: "Waiting", Colour: waitingLight, shape: area, values: o.waiting}, []*timeChart{c}
	c.add(layer{Name: "Running", Colour: plain, shape: area, values: o.running})
	c.add(layer{Name: "Down", Colour: bad, shape: area, base: working, values: o.down})
	if slices.Max(o.waiting) <= maxWaitingRatio*slices.Max(highest) {
		queue.base = highest
		c.add(queue)
	} else {
		c.Title = "CPUs running, mean of each " + axis.name
		charts = append(charts, newTimeChart(axis, "CPUs waiting, mean of each "+axis.name))
		charts[1].add(queue)
	}
	c.add(layer{Name: "Capacity", Colour: limit, shape: line, values: o.capacity})
	if queue.base != nil && slices.Max(o.capacity) > 0 && slices.Max(o.waiting) > 0 {
		c.Note = "Waiting CPUs stand on the line of capacity. The gap below it ran nothing."
	}
	return charts
}

func (p *page) capacityFindings() (found []*finding) {
	s := splitOf(&p.total)
	add := func(seconds schemas.Float, minShare float64, colour colour, says, detail string) {
		if share := ratio(seconds, s.all); share.Value() >= minShare {
			f := newFinding(seconds, coreHours, colour)
			f.Says, f.Detail = fmt.Sprintf(says, percent(share).Text), detail
			found = append(found, f)
		}
	}
	allocated := fmt.Sprintf("Jobs held %s of it.", percent(ratio(s.allocated, s.all)).Text)
	if rest := ratio(s.down.Add(s.reserved), s.all); rest.Value() >= minTroubleShare {
		allocated += fmt.Sprintf(" Another %s was down, or reserved and idle.", percent(rest).Text)
	}
	add(s.free, minLargeShare, neutral, "%s of the capacity was "+s.freeLabel()+".", allocated)
	add(s.down, minTroubleShare, bad, "%s of the capacity was down.", "Nodes were down, drained or in maintenance.")
	add(s.reserved, minTroubleShare, bad, "%s of the capacity stood idle in reservations.", "Other jobs could not use those CPUs.")
	return found
}
