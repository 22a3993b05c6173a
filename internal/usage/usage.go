// Package usage adds up hours by any names, with their charges and the share of
// capacity that they fill.
package usage

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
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
	// Breakdowns has the rows of each further grouping. They have no utilization.
	Breakdowns [][]Row
	// DailyCapacity has the days on which there is any.
	DailyCapacity map[calendar.Day]Capacity

	HasCharge, HasUtilization bool
	// Unpriced is what the charges leave out.
	Unpriced Unpriced
	// WithoutCapacity names the clusters whose hours count in no utilization, and
	// NotInLake those of capacity.csv whose capacity counts in none.
	WithoutCapacity, NotInLake []string
}

// Capacity is cores and GPUs times the time for which they were there.
type Capacity struct{ CoreSeconds, GPUSeconds float64 }

// Row is the usage of one group.
type Row struct {
	// Values holds a string, or nil for NULL, for each of [Summary.By].
	Values []any
	query.Usage
	Jobs                            int64
	Charge                          schemas.Float
	CoreUtilization, GPUUtilization schemas.Float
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
	// groupings begins with the one that has utilization.
	groupings []*groups
	unpriced  Unpriced
	days      calendar.Days
	// withoutCapacity holds names of clusters.
	withoutCapacity map[string]bool
}

func newTally(groupings []query.Fields[schemas.Attempt]) *tally {
	t := &tally{days: calendar.NoDays, withoutCapacity: map[string]bool{}}
	for _, by := range groupings {
		t.groupings = append(t.groupings, query.NewGroups[schemas.Attempt, sum](by))
	}
	return t
}

func (t *tally) merge(part *tally) {
	for i, groups := range t.groupings {
		groups.Merge(part.groupings[i], (*sum).merge)
	}
	t.unpriced.Merge(&part.unpriced)
	t.days = t.days.Including(part.days)
	maps.Copy(t.withoutCapacity, part.withoutCapacity)
}

// Summarize adds up the usage of a question by the named fields, or all in one row if
// there are none, and in the same scan by those of each breakdown. Capacity counts up to now.
func Summarize(ctx context.Context, q query.Question, files *site.Site, by []string, now time.Time, breakdowns ...[]string) (_ *Summary, err error) {
	groupings := make([]query.Fields[schemas.Attempt], 1+len(breakdowns))
	for i, names := range slices.Concat([][]string{by}, breakdowns) {
		if groupings[i], err = q.UsageFields().Named(names...); err != nil {
			return nil, err
		}
	}
	capacity, err := capacityFor(q, files.Capacity, groupings[0].Names())
	if err != nil {
		return nil, err
	}
	all := newTally(groupings)
	scan := query.UsageScan[*tally]{
		Fields: slices.Concat(groupings...), Collect: all.merge,
		Read: func(rows iter.Seq[*query.UsageRow]) *tally {
			part := newTally(groupings)
			for row := range rows {
				part.add(row, files.Rates, capacity)
			}
			return part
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
	summary := &Summary{By: groupings[0], HasCharge: files.Rates != nil, HasUtilization: capacity != nil, Unpriced: all.unpriced}
	if capacity != nil {
		summary.DailyCapacity = capacity.offer(all.groupings[0], q.Period, all.days, now)
		summary.WithoutCapacity, summary.NotInLake = slices.Sorted(maps.Keys(all.withoutCapacity)), capacity.notInLake
	}
	summary.Rows = rowsOf(all.groupings[0])
	for _, groups := range all.groupings[1:] {
		summary.Breakdowns = append(summary.Breakdowns, rowsOf(groups))
	}
	return summary, nil
}

// add takes nil for the rates or the capacity if they do not apply.
func (t *tally) add(row *query.UsageRow, rates *site.Rates, capacity *capacity) {
	var charge schemas.Float
	var offers resources
	if capacity != nil {
		t.days = t.days.Including(calendar.Days{First: row.Day, Last: row.Day})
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
	for _, groups := range t.groupings {
		for sum := range groups.Of(&row.Row) {
			sum.used.Add(row.Usage)
			sum.jobs.Add(row)
			sum.chargeTimes3600.Add(charge)
			sum.filled.add(offers, row.CoreSeconds, row.GPUSeconds)
		}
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
			Charge:          Hours(sum.chargeTimes3600.Value()),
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

// Cautions says what the charges and the utilization leave out. With examples it names jobs.
func (s *Summary) Cautions(withExamples bool) (cautions []string) {
	for _, warning := range s.Unpriced.Warnings(withExamples) {
		cautions = append(cautions, "the charges are not complete: "+warning)
	}
	if names := s.WithoutCapacity; len(names) > 0 {
		cautions = append(cautions, fmt.Sprintf("%s has no row for %s, so utilization leaves out the hours there", site.CapacityFile, strings.Join(names, ", ")))
	}
	if names := s.NotInLake; len(names) > 0 {
		cautions = append(cautions, fmt.Sprintf("the lake has no cluster %s, so utilization leaves out those rows of %s", strings.Join(names, ", "), site.CapacityFile))
	}
	return cautions
}
