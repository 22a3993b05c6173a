package query

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// spreadColumns are those of which a group of jobs has percentiles.
var spreadColumns = [...]struct {
	name      string
	valueType schemas.Type
	of        func(*schemas.Job) schemas.Float
}{
	{"wall_seconds", schemas.FloatType, func(job *schemas.Job) schemas.Float { return job.WallSeconds }},
	{"peak_memory_bytes", schemas.IntType, func(job *schemas.Job) schemas.Float { return FloatOf(job.PeakMemoryBytes) }},
	{"peak_disk_bytes", schemas.IntType, func(job *schemas.Job) schemas.Float { return FloatOf(job.PeakDiskBytes) }},
}

var spreadRanks = []struct {
	prefix  string
	percent int
}{{"p50_", 50}, {"p95_", 95}, {"max_", 100}}

// JobSum is what a group of jobs adds up to.
type JobSum struct {
	jobs         int64
	exampleJobID string
	// known holds each known value of [spreadColumns], since percentiles are exact.
	known [len(spreadColumns)][]float64
}

func (s *JobSum) add(job *schemas.Job) {
	if s.jobs == 0 {
		s.exampleJobID = strings.Clone(job.JobID)
	}
	s.jobs++
	for i := range spreadColumns {
		if value := spreadColumns[i].of(job); value.Valid() {
			s.known[i] = append(s.known[i], value.Value())
		}
	}
}

func (s *JobSum) merge(part *JobSum) {
	s.jobs += part.jobs
	for i := range s.known {
		s.known[i] = append(s.known[i], part.known[i]...)
	}
}

// JobFigures returns those of the groups of [Question.GroupJobs].
func JobFigures() []Figure[JobSum] {
	figures := []Figure[JobSum]{
		{Name: "jobs", Type: schemas.IntType, Number: func(s *JobSum) schemas.Float { return schemas.FloatOf(float64(s.jobs)) }},
		{Name: "example_job_id", Type: schemas.TextType, Text: func(s *JobSum) string { return s.exampleJobID }},
	}
	for i, column := range spreadColumns {
		for _, rank := range spreadRanks {
			figures = append(figures, Figure[JobSum]{
				Name: rank.prefix + column.name, Type: column.valueType,
				Number: func(s *JobSum) schemas.Float { return Percentile(s.known[i], rank.percent) },
			})
		}
	}
	return figures
}

// GroupJobs returns the groups of the question's jobs, the one with the most jobs first.
func (q Question) GroupJobs(ctx context.Context, by Fields) ([]Group[JobSum], error) {
	columns := []string{"job_id"}
	for _, column := range spreadColumns {
		columns = append(columns, column.name)
	}
	all := NewGroups[JobSum](by)
	err := JobScan[*Groups[JobSum]]{
		Fields: by, Columns: columns,
		Read: func(jobs iter.Seq[*Job]) *Groups[JobSum] {
			part := NewGroups[JobSum](by)
			for job := range jobs {
				for _, sum := range part.Of(job.Row()) {
					sum.add(&job.Job)
				}
			}
			return part
		},
		Collect: func(part *Groups[JobSum]) { all.Merge(part, (*JobSum).merge) },
	}.Run(ctx, q)
	if err != nil {
		return nil, err
	}
	groups := all.Finish()
	for _, group := range groups {
		for _, values := range group.Sum.known {
			slices.Sort(values)
		}
	}
	slices.SortStableFunc(groups, func(a, b Group[JobSum]) int { return cmp.Compare(b.Sum.jobs, a.Sum.jobs) })
	return groups, nil
}
