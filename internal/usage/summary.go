package usage

import (
	"github.com/joblake/joblake/internal/capacity"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// Summary is the result of a [Plan].
type Summary struct {
	// Groupings has the groups of each of the plan's, in the order of their values. There is no
	// group without usage, downtime or an idle reservation.
	Groupings [][]Group

	unpriced         Unpriced
	capacityCautions []string
}

// Cautions says what the charges and the utilization leave out. With examples it names jobs.
func (s *Summary) Cautions(withExamples bool) (cautions []string) {
	for _, warning := range s.unpriced.Warnings(withExamples) {
		cautions = append(cautions, "the charges are not complete: "+warning)
	}
	return append(cautions, s.capacityCautions...)
}

// Group is the usage that has the same values in the fields of a grouping.
type Group = query.Group[Sum]

// Sum is what a group adds up to. An answer may have a million, so keep it small.
type Sum struct {
	used            query.UsageTotal
	jobs            query.JobCount
	chargeTimes3600 query.Total
	// These are the usage that has capacity, and that capacity, which is nil if there is none.
	filledCores, filledGPUs query.Total
	offered                 *offered
}

func (s *Sum) add(row *query.Row, chargeTimes3600 schemas.Float, has resources) {
	s.used.Add(row.Usage)
	s.jobs.Add(row)
	s.chargeTimes3600.Add(chargeTimes3600)
	if has.cores {
		s.filledCores.Add(row.CoreSeconds)
	}
	if has.gpus {
		s.filledGPUs.Add(row.GPUSeconds)
	}
}

// merge leaves out offered, which is added only after the last merge.
func (s *Sum) merge(part *Sum) {
	s.used.Merge(&part.used)
	s.jobs.Merge(part.jobs)
	s.chargeTimes3600.Merge(part.chargeTimes3600)
	s.filledCores.Merge(part.filledCores)
	s.filledGPUs.Merge(part.filledGPUs)
}

// isIdle is false for a day on which nothing ran because all was down.
func (s *Sum) isIdle() bool {
	amounts := s.Capacity()
	return s.Jobs() == 0 && amounts.DownCoreSeconds.Value() == 0 && amounts.IdleReservedCoreSeconds.Value() == 0
}

// Capacity returns what the group had to offer, as far as that is known.
func (s *Sum) Capacity() capacity.Amounts { return s.offered.amounts() }

// Usage returns the group's seconds.
func (s *Sum) Usage() query.Usage { return s.used.Value() }

// Jobs returns the number of distinct jobs.
func (s *Sum) Jobs() int64 { return s.jobs.Value() }

// Charge is unknown if no usage has a price.
func (s *Sum) Charge() schemas.Float { return hours(s.chargeTimes3600.Value()) }

// CoreUtilization is core hours over capacity, or unknown without capacity.
func (s *Sum) CoreUtilization() schemas.Float { return share(s.filledCores, s.Capacity().CoreSeconds) }

// GPUUtilization is GPU hours over capacity, or unknown without capacity.
func (s *Sum) GPUUtilization() schemas.Float { return share(s.filledGPUs, s.Capacity().GPUSeconds) }

// FirstCapacityFigure begins those of [Plan.Figures] that need capacity. They come last.
const FirstCapacityFigure = "core_utilization"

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
	if p.groupings[0].sharing != nil {
		figures = append(figures,
			float(FirstCapacityFigure, (*Sum).CoreUtilization),
			float("gpu_utilization", (*Sum).GPUUtilization),
			float("capacity_core_hours", func(s *Sum) schemas.Float { return hours(s.Capacity().CoreSeconds) }),
			float("capacity_gpu_hours", func(s *Sum) schemas.Float { return hours(s.Capacity().GPUSeconds) }),
			float("down_core_hours", func(s *Sum) schemas.Float { return hours(s.Capacity().DownCoreSeconds) }),
			float("idle_reserved_core_hours", func(s *Sum) schemas.Float { return hours(s.Capacity().IdleReservedCoreSeconds) }),
		)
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

func share(filled query.Total, offered schemas.Float) schemas.Float {
	if !filled.Value().Valid() || offered.Value() <= 0 {
		return schemas.Float{}
	}
	return schemas.FloatOf(filled.Value().Value() / offered.Value())
}
