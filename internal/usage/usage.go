// Package usage adds up hours by any names, with their charges and the share of
// capacity that they fill.
package usage

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

const secondsPerHour = 3600

// Summary is the answer of etl usage.
type Summary struct {
	By query.Fields[schemas.Attempt]
	// Rows are in the order of their values. A group without usage has none.
	Rows []Row

	HasCharge, HasUtilization bool
	// Flaws say why the lake's files may lack rows.
	Flaws []string
	// Unpriced is what the charges leave out.
	Unpriced Unpriced
	// WithoutCapacity names the clusters whose hours count in no utilization, and
	// NotInLake those of capacity.csv whose capacity counts in none.
	WithoutCapacity, NotInLake []string
}

// Row is the usage of one group.
type Row struct {
	// Values holds a string, or nil for NULL, for each of [Summary.By].
	Values []any
	query.Usage
	Jobs   int64
	Charge schemas.Float
	// CoreCapacitySeconds and GPUCapacitySeconds are the capacity times the time of the group.
	CoreCapacitySeconds, GPUCapacitySeconds schemas.Float
	CoreUtilization, GPUUtilization         schemas.Float
}

// sum is what one group adds up to.
type sum struct {
	used            query.UsageTotal
	jobs            query.JobCount
	chargeTimes3600 query.Total
	// filled is the usage that has capacity, and offered that capacity.
	filled, offered coresAndGPUs
}

func (s *sum) merge(part *sum) {
	s.used.Merge(&part.used)
	s.jobs.Merge(&part.jobs)
	s.chargeTimes3600.Merge(part.chargeTimes3600)
	s.filled.coreSeconds.Merge(part.filled.coreSeconds)
	s.filled.gpuSeconds.Merge(part.filled.gpuSeconds)
}

type groups = query.Groups[schemas.Attempt, sum]

// tally is what some rows add up to.
type tally struct {
	groups   *groups
	unpriced Unpriced
	days     dayRange
	// withoutCapacity holds names of clusters.
	withoutCapacity map[string]bool
}

func newTally(by query.Fields[schemas.Attempt]) *tally {
	return &tally{groups: query.NewGroups[schemas.Attempt, sum](by), days: noDays, withoutCapacity: map[string]bool{}}
}

// Summarize adds up the usage of a question by the named fields, or all in one row if
// there are none. Capacity counts up to now.
func Summarize(ctx context.Context, q query.Question, files *site.Site, by []string, now time.Time) (*Summary, error) {
	fields, err := q.UsageFields().Named(by...)
	if err != nil {
		return nil, err
	}
	if q.Source, err = q.Listed(); err != nil {
		return nil, err
	}
	capacity, err := capacityFor(q, files.Capacity, fields.Names())
	if err != nil {
		return nil, err
	}
	summary, all := &Summary{By: fields, HasCharge: files.Rates != nil, HasUtilization: capacity != nil}, newTally(fields)
	scan := query.UsageScan[*tally]{
		Fields: fields,
		Read: func(rows iter.Seq[*query.UsageRow]) *tally {
			part := newTally(fields)
			for row := range rows {
				part.add(row, files.Rates, capacity)
			}
			return part
		},
		Collect: func(part *tally) {
			all.groups.Merge(part.groups, (*sum).merge)
			all.days = all.days.including(part.days)
			maps.Copy(all.withoutCapacity, part.withoutCapacity)
			summary.Unpriced.Merge(&part.unpriced)
		},
	}
	if files.Rates != nil {
		scan.Columns = PriceColumns(files.Rates)
	}
	if capacity != nil {
		// An open period spans the months of all usage, so the tally applies the conditions.
		q.Where, scan.Columns = nil, append(scan.Columns, capacity.columns()...)
	}
	if err := scan.Run(ctx, q); err != nil {
		return nil, err
	}
	if capacity != nil {
		capacity.offer(all.groups, q.Period, all.days, now)
		summary.WithoutCapacity, summary.NotInLake = slices.Sorted(maps.Keys(all.withoutCapacity)), capacity.notInLake
	}
	summary.Rows = rowsOf(all.groups)
	summary.Flaws, err = q.Flaws()
	return summary, err
}

// add takes nil for the rates or the capacity if they do not apply.
func (t *tally) add(row *query.UsageRow, rates *site.Rates, capacity *capacity) {
	var charge schemas.Float
	var offers resources
	if capacity != nil {
		t.days = t.days.including(dayRange{row.Day, row.Day})
		if !capacity.keeps(&row.Row) {
			return
		}
		offers = capacity.resourcesOf(&row.Row)
		if !capacity.clusters[row.Cluster] {
			t.withoutCapacity[row.Cluster] = true
		}
	}
	if rates != nil {
		if rate := t.unpriced.Rate(rates, row); rate != nil {
			charge = rate.ChargeTimes3600(row.Usage)
		}
	}
	for sum := range t.groups.Of(&row.Row) {
		sum.used.Add(row.Usage)
		sum.jobs.Add(row)
		sum.chargeTimes3600.Add(charge)
		sum.filled.add(offers, row.CoreSeconds, row.GPUSeconds)
	}
}

func rowsOf(all *groups) (rows []Row) {
	for _, group := range all.Sorted() {
		sum := &group.Sum
		if sum.jobs.Value() == 0 {
			continue
		}
		rows = append(rows, Row{
			Values: group.Values, Usage: sum.used.Value(), Jobs: sum.jobs.Value(),
			Charge:              Hours(sum.chargeTimes3600.Value()),
			CoreCapacitySeconds: sum.offered.coreSeconds.Value(), GPUCapacitySeconds: sum.offered.gpuSeconds.Value(),
			CoreUtilization: share(sum.filled.coreSeconds, sum.offered.coreSeconds),
			GPUUtilization:  share(sum.filled.gpuSeconds, sum.offered.gpuSeconds),
		})
	}
	return rows
}

// Hours divides by 3,600, and leaves an unknown value unknown.
func Hours(seconds schemas.Float) schemas.Float {
	if !seconds.Valid() {
		return seconds
	}
	return schemas.FloatOf(seconds.Value() / secondsPerHour)
}

func share(filled, offered query.Total) schemas.Float {
	if !filled.Value().Valid() || offered.Value().Value() <= 0 {
		return schemas.Float{}
	}
	return schemas.FloatOf(filled.Value().Value() / offered.Value().Value())
}
