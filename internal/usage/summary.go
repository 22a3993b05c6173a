package usage

import (
	"fmt"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

// Summary is the result of a [Plan].
type Summary struct {
	// Groupings has the groups of each of the plan's, in the order of their values. There is no
	// group without usage.
	Groupings [][]Group
	// DailyCapacity has the days on which there is any, if the first grouping has utilization.
	DailyCapacity map[calendar.Day]Capacity

	unpriced Unpriced
	// withoutCapacity names the clusters whose hours count in no utilization, and
	// notInLake those of capacity.csv whose capacity counts in none.
	withoutCapacity, notInLake []string
}

// Cautions says what the charges and the utilization leave out. With examples it names jobs.
func (s *Summary) Cautions(withExamples bool) (cautions []string) {
	for _, warning := range s.unpriced.Warnings(withExamples) {
		cautions = append(cautions, "the charges are not complete: "+warning)
	}
	if names := strings.Join(s.withoutCapacity, ", "); names != "" {
		cautions = append(cautions, fmt.Sprintf("%s has no row for %s, so utilization leaves out the hours there", site.CapacityFile, names))
	}
	if names := strings.Join(s.notInLake, ", "); names != "" {
		cautions = append(cautions, fmt.Sprintf("the lake has no cluster %s, so utilization leaves out those rows of %s",
			names, site.CapacityFile))
	}
	return cautions
}

// Group is the usage that has the same values in the fields of a grouping.
type Group = query.Group[Sum]

// Sum is what a group adds up to. An answer may have a million, so keep it small.
type Sum struct {
	used            query.UsageTotal
	jobs            query.JobCount
	chargeTimes3600 query.Total
	// filled is the usage that has capacity, and offered that capacity.
	filled, offered coresAndGPUs
}

// add takes nil for a grouping without capacity.
func (s *Sum) add(row *query.Row, chargeTimes3600 schemas.Float, capacity *capacity) {
	s.used.Add(row.Usage)
	s.jobs.Add(row)
	s.chargeTimes3600.Add(chargeTimes3600)
	if capacity != nil {
		s.filled.add(capacity.resourcesOf(row), row.CoreSeconds, row.GPUSeconds)
	}
}

// merge leaves out offered, which is added only after the last merge.
func (s *Sum) merge(part *Sum) {
	s.used.Merge(&part.used)
	s.jobs.Merge(part.jobs)
	s.chargeTimes3600.Merge(part.chargeTimes3600)
	s.filled.coreSeconds.Merge(part.filled.coreSeconds)
	s.filled.gpuSeconds.Merge(part.filled.gpuSeconds)
}

// Usage returns the group's seconds.
func (s *Sum) Usage() query.Usage { return s.used.Value() }

// Jobs returns the number of distinct jobs.
func (s *Sum) Jobs() int64 { return s.jobs.Value() }

// Charge is unknown if no usage has a price.
func (s *Sum) Charge() schemas.Float { return hours(s.chargeTimes3600.Value()) }

// CoreUtilization is core hours over capacity, or unknown without capacity.
func (s *Sum) CoreUtilization() schemas.Float {
	return share(s.filled.coreSeconds, s.offered.coreSeconds)
}

// GPUUtilization is GPU hours over capacity, or unknown without capacity.
func (s *Sum) GPUUtilization() schemas.Float { return share(s.filled.gpuSeconds, s.offered.gpuSeconds) }

// Figures returns the columns that etl usage gives each group of the first grouping.
func (p *Plan) Figures() []query.Figure[Sum] {
	float := func(name string, of func(*Sum) schemas.Float) query.Figure[Sum] {
		return query.Figure[Sum]{Name: name, Type: schemas.FloatType, Number: of}
	}
	figures := []query.Figure[Sum]{
		float("wall_hours", func(s *Sum) schemas.Float { return hours(s.used.Wall.Value()) }),
		float("core_hours", func(s *Sum) schemas.Float { return hours(s.used.Core.Value()) }),
		float("gpu_hours", func(s *Sum) schemas.Float { return hours(s.used.GPU.Value()) }),
		float("node_hours", func(s *Sum) schemas.Float { return hours(s.used.Node.Value()) }),
		float("billing_hours", func(s *Sum) schemas.Float { return hours(s.used.Billing.Value()) }),
		float("lost_core_hours", func(s *Sum) schemas.Float { return hours(s.used.LostCore.Value()) }),
		{Name: "jobs", Type: schemas.IntType, Number: func(s *Sum) schemas.Float { return schemas.FloatOf(float64(s.Jobs())) }},
	}
	if p.rates != nil {
		figures = append(figures, float("charge", (*Sum).Charge))
	}
	if p.groupings[0].capacity != nil {
		figures = append(figures, float("core_utilization", (*Sum).CoreUtilization), float("gpu_utilization", (*Sum).GPUUtilization))
	}
	return figures
}

// hours divides by 3,600, and leaves an unknown value unknown.
func hours(seconds schemas.Float) schemas.Float {
	const secondsPerHour = 3600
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
