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
	{"peak_memory_bytes", schemas.IntType, func(job *schemas.Job) schemas.Float { return floatOf(job.PeakMemoryBytes) }},
	{"peak_disk_bytes", schemas.IntType, func(job *schemas.Job) schemas.Float { return floatOf(job.PeakDiskBytes) }},
}

var spreadRanks = []struct {
	prefix  string
	percent int
}{{"p50_", 50}, {"p95_", 95}, {"max_", 100}}

// jobSum is what a group of jobs adds up to.
type jobSum struct {
	jobs         int64
	exampleJobID string
	// known holds each known value of [spreadColumns], since percentiles are exact.
	known [len(spreadColumns)][]float64
}

func (s *jobSum) add(job *schemas.Job) {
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

func (s *jobSum) merge(part *jobSum) {
	s.jobs += part.jobs
	s.exampleJobID = cmp.Or(s.exampleJobID, part.exampleJobID)
	for i := range s.known {
		s.known[i] = append(s.known[i], part.known[i]...)
	}
}

// JobGroupFields names the values of a row of [Question.GroupJobs]. They cannot be read from a job.
func JobGroupFields(by Fields[schemas.Job]) (Fields[schemas.Job], error) {
	figures := Fields[schemas.Job]{{Name: "jobs", Type: schemas.IntType}, {Name: "example_job_id", Type: schemas.TextType}}
	for _, column := range spreadColumns {
		for _, rank := range spreadRanks {
			figures = append(figures, Field[schemas.Job]{Name: rank.prefix + column.name, Type: column.valueType})
		}
	}
	var fields Fields[schemas.Job]
	for _, field := range by {
		if figures.index(field.Name) >= 0 {
			return nil, askErrorf("the label %s has the name of a figure; rename it", field.Name)
		}
		if field.Type == schemas.ListType {
			field.Type = schemas.TextType // A group has one item.
		}
		fields = append(fields, Field[schemas.Job]{Name: field.Name, Type: field.Type})
	}
	return append(fields, figures...), nil
}

// GroupJobs returns a row of [JobGroupFields] for each group of the question's jobs,
// the one with the most jobs first.
func (q Question) GroupJobs(ctx context.Context, by Fields[schemas.Job]) ([][]any, error) {
	columns := []string{"job_id"}
	for _, column := range spreadColumns {
		columns = append(columns, column.name)
	}
	all := NewGroups[schemas.Job, jobSum](by)
	err := JobScan[*Groups[schemas.Job, jobSum]]{
		Fields: by, Columns: columns,
		Read: func(jobs iter.Seq[*Row[schemas.Job]]) *Groups[schemas.Job, jobSum] {
			part := NewGroups[schemas.Job, jobSum](by)
			for job := range jobs {
				for sum := range part.Of(job) {
					sum.add(job.Stored)
				}
			}
			return part
		},
		Collect: func(part *Groups[schemas.Job, jobSum]) { all.Merge(part, (*jobSum).merge) },
	}.Run(ctx, q)
	if err != nil {
		return nil, err
	}
	groups := all.Sorted()
	slices.SortStableFunc(groups, func(a, b *Group[jobSum]) int { return cmp.Compare(b.Sum.jobs, a.Sum.jobs) })
	rows := make([][]any, len(groups))
	for i, group := range groups {
		rows[i] = group.Sum.appendFigures(group.Values)
	}
	return rows, nil
}

func (s *jobSum) appendFigures(row []any) []any {
	row = append(row, s.jobs, s.exampleJobID)
	for i, values := range s.known {
		slices.Sort(values)
		for _, rank := range spreadRanks {
			value := Percentile(values, rank.percent)
			if spreadColumns[i].valueType == schemas.IntType {
				row = append(row, known(int64(value.Value()), value.Valid()))
			} else {
				row = append(row, known(value.Value(), value.Valid()))
			}
		}
	}
	return row
}
