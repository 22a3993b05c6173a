// Package usage adds up hours by any names, with their charges and the share of
// capacity that they fill.
package usage

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
)

// Plan says how to add up the usage of a question. [Plan.Run] reads the lake for it. A caller
// that scans the jobs for more than their usage gives them to a [Tally].
type Plan struct {
	question  query.Question
	rates     *site.Rates
	groupings []grouping
}

type grouping struct {
	by query.Fields
	// capacity is nil if the groups have no utilization.
	capacity *capacity
}

// NewPlan plans to add up the usage once for each list of names. An empty list gives one group.
func NewPlan(q query.Question, files *site.Site, groupings ...[]string) (*Plan, error) {
	p, fields := &Plan{question: q, rates: files.Rates}, q.UsageFields()
	for _, names := range groupings {
		by, err := fields.Named(names...)
		if err != nil {
			return nil, err
		}
		capacity, err := capacityFor(q, files.Capacity, by)
		if err != nil {
			return nil, err
		}
		p.groupings = append(p.groupings, grouping{by, capacity})
	}
	return p, nil
}

// By returns the fields of the first grouping.
func (p *Plan) By() query.Fields { return p.groupings[0].by }

// Fields returns those of all groupings, which a scan must read.
func (p *Plan) Fields() (fields query.Fields) {
	for _, grouping := range p.groupings {
		fields = append(fields, grouping.by...)
	}
	return fields
}

// AttemptColumns returns the further columns that a scan must read.
func (p *Plan) AttemptColumns() []string {
	if p.rates == nil {
		return nil
	}
	return PriceColumns(p.rates)
}

// Run reads the usage. Capacity counts up to now.
func (p *Plan) Run(ctx context.Context, now time.Time) (*Summary, error) {
	all := p.NewTally()
	err := query.JobScan[*Tally]{
		Detail: query.WithUsage, Fields: p.Fields(), AttemptColumns: p.AttemptColumns(),
		Read: func(jobs iter.Seq[*query.Job]) *Tally {
			part := p.NewTally()
			for job := range jobs {
				part.Add(job)
			}
			return part
		},
		Collect: all.Merge,
	}.Run(ctx, p.question)
	if err != nil {
		return nil, err
	}
	return all.Finish(now), nil
}

// Tally is what some jobs add up to. Each part of a scan needs its own.
type Tally struct {
	plan *Plan
	// groups follows the plan's groupings.
	groups   []*query.Groups[Sum]
	unpriced Unpriced
	// days are those with usage, whatever the conditions. They close an open period for capacity.
	days calendar.Days
	// withoutCapacity holds names of clusters.
	withoutCapacity map[string]bool
}

// NewTally returns that of no job.
func (p *Plan) NewTally() *Tally {
	t := &Tally{plan: p, days: calendar.NoDays, withoutCapacity: map[string]bool{}}
	for _, grouping := range p.groupings {
		t.groups = append(t.groups, query.NewGroups[Sum](grouping.by))
	}
	return t
}

// Add adds the usage of a job.
func (t *Tally) Add(job *query.Job) {
	capacity := t.plan.groupings[0].capacity
	if capacity != nil {
		t.days = t.days.Including(job.UsageDays())
	}
	for row := range job.Usage() {
		if capacity != nil && !capacity.clusters[job.Cluster] {
			t.withoutCapacity[job.Cluster] = true
		}
		charge := t.unpriced.chargeTimes3600(t.plan.rates, row)
		for i, groups := range t.groups {
			for sum := range groups.Of(row) {
				sum.add(row, charge, t.plan.groupings[i].capacity)
			}
		}
	}
}

// Merge adds the tally of a later part, which must not be used again.
func (t *Tally) Merge(part *Tally) {
	for i, groups := range t.groups {
		groups.Merge(part.groups[i], (*Sum).merge)
	}
	t.unpriced.Merge(&part.unpriced)
	t.days = t.days.Including(part.days)
	maps.Copy(t.withoutCapacity, part.withoutCapacity)
}

// Finish adds the capacity up to now, and returns the result. It leaves the tally empty.
func (t *Tally) Finish(now time.Time) *Summary {
	s := &Summary{unpriced: t.unpriced, withoutCapacity: slices.Sorted(maps.Keys(t.withoutCapacity))}
	for i, groups := range t.groups {
		if capacity := t.plan.groupings[i].capacity; capacity != nil {
			daily := capacity.offer(groups, t.plan.question.Period, t.days, now)
			if i == 0 {
				s.DailyCapacity, s.notInLake = daily, capacity.notInLake
			}
		}
		s.Groupings = append(s.Groupings, slices.DeleteFunc(groups.Finish(), func(g Group) bool { return g.Sum.Jobs() == 0 }))
	}
	return s
}
