// Package usage adds up hours by any names, with their charges and the share of
// capacity that they fill.
package usage

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/capacity"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

// Plan says how to add up the usage of a question. [Plan.Run] reads the lake for it. A caller
// that scans the jobs for more than their usage gives them to a [Tally].
type Plan struct {
	// KeepIdle also gives the groups that had capacity and left it all unused.
	KeepIdle bool
	// Logs, unless it is nil, confines each cluster's capacity to the time that its logs cover.
	Logs map[string]Span

	question  query.Question
	rates     *site.Rates
	groupings []grouping
	// clusters is nil if no grouping has utilization.
	clusters *capacity.Clusters
	// notInLake names the clusters of capacity.csv that the lake lacks.
	notInLake []string
}

// Span is the time from one moment until another.
type Span struct{ From, Until schemas.Time }

type grouping struct {
	by query.Fields
	// sharing is nil if the groups have no utilization.
	sharing *sharing
}

// NewPlan plans to add up the usage once for each list of names. An empty list gives one group.
func NewPlan(q query.Question, files *site.Site, groupings ...[]string) (*Plan, error) {
	p, fields := &Plan{question: q, rates: files.Rates}, q.UsageFields()
	for _, names := range groupings {
		by, err := fields.Named(names...)
		if err != nil {
			return nil, err
		}
		sharing, err := sharingFor(q, by)
		if err != nil {
			return nil, err
		}
		// Only capacity.csv knows the size of a queue.
		if sharing != nil && sharing.tellsQueuesApart && files.Capacity == nil {
			sharing = nil
		}
		p.groupings = append(p.groupings, grouping{by, sharing})
	}
	return p, p.readCapacity(files.Capacity)
}

func (p *Plan) readCapacity(file *site.Capacity) (err error) {
	if slices.ContainsFunc(p.groupings, func(g grouping) bool { return g.sharing != nil }) {
		p.clusters, err = capacity.Read(p.question, file)
	}
	if p.clusters == nil {
		for i := range p.groupings {
			p.groupings[i].sharing = nil
		}
	}
	if file != nil {
		for _, row := range file.Rows {
			if !slices.Contains(p.question.AllNames(), row.Cluster) && !slices.Contains(p.notInLake, row.Cluster) {
				p.notInLake = append(p.notInLake, row.Cluster)
			}
		}
	}
	return err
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
func (p *Plan) AttemptColumns() (columns []string) {
	if p.rates != nil {
		columns = PriceColumns(p.rates)
	}
	if p.clusters != nil {
		columns = slices.Concat(columns, capacity.AttemptColumns)
	}
	return columns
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
	// capacity is nil if the plan's clusters are. resources remembers what they have.
	capacity  *capacity.Tally
	resources map[placeAndDay]resources
	// withoutSize has the days on which a cluster has usage and no known size.
	withoutSize daysByCluster
}

// NewTally returns that of no job.
func (p *Plan) NewTally() *Tally {
	t := &Tally{plan: p, days: calendar.NoDays, resources: map[placeAndDay]resources{}, withoutSize: daysByCluster{}}
	if p.clusters != nil {
		t.capacity = p.clusters.NewTally()
	}
	for _, grouping := range p.groupings {
		t.groups = append(t.groups, query.NewGroups[Sum](grouping.by))
	}
	return t
}

// Add adds the usage of a job, and returns it.
func (t *Tally) Add(job *query.Job) (used query.Usage) {
	if t.capacity != nil {
		t.days = t.days.Including(job.UsageDays())
		t.capacity.Add(job)
	}
	for row := range job.Usage() {
		used.Add(row.Usage)
		if t.plan.groupings[0].sharing != nil && t.resourcesOf(row, wholeClusters) == (resources{}) {
			t.withoutSize.add(job.Cluster, calendar.Days{First: row.Day, Last: row.Day})
		}
		charge := t.unpriced.chargeTimes3600(t.plan.rates, row)
		for i, groups := range t.groups {
			has := t.resourcesOf(row, t.plan.groupings[i].sharing)
			for _, sum := range groups.Of(row) {
				sum.add(row, charge, has)
			}
		}
	}
	return used
}

// Merge adds the tally of a later part, which must not be used again.
func (t *Tally) Merge(part *Tally) {
	for i, groups := range t.groups {
		groups.Merge(part.groups[i], (*Sum).merge)
	}
	t.unpriced.Merge(&part.unpriced)
	t.days = t.days.Including(part.days)
	for cluster, days := range part.withoutSize {
		t.withoutSize.add(cluster, days)
	}
	if t.capacity != nil {
		t.capacity.Merge(part.capacity)
	}
}

// Finish adds the capacity up to now, and returns the result. It leaves the tally empty.
func (t *Tally) Finish(now time.Time) *Summary {
	s := &Summary{unpriced: t.unpriced}
	for i, groups := range t.groups {
		switch sharing := t.plan.groupings[i].sharing; {
		case sharing == nil:
		case i == 0:
			t.offerAndNote(groups, now, s)
		default:
			t.offer(groups, sharing, now, func(*query.Row, capacity.Amounts) {})
		}
		isLeftOut := func(g Group) bool { return g.Sum.isIdle() && !t.plan.KeepIdle }
		s.Groupings = append(s.Groupings, slices.DeleteFunc(groups.Finish(), isLeftOut))
	}
	return s
}
