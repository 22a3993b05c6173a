package query

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// JobList asks for the jobs of a question, one row each.
type JobList struct {
	Fields Fields[schemas.Job]
	// SortBy has one field, or none for the lake's order: by cluster, then by the day
	// of submission and job number.
	SortBy Fields[schemas.Job]
	// Limit is the most rows wanted, or 0 for all.
	Limit int
}

// listedJob is a job in far less memory than its values would take.
type listedJob struct {
	packed    schemas.Row
	cluster   string
	labels    []string
	sortValue any
}

// Run passes the values of each listed job to write, and returns how many jobs there
// are without the limit. It holds rows only to sort them.
func (l JobList) Run(ctx context.Context, q Question, write func(values []any) error) (total int64, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	type part struct {
		jobs  []listedJob
		total int64
	}
	var held []listedJob
	err = JobScan[part]{
		Fields: slices.Concat(l.Fields, l.SortBy),
		Read: func(rows iter.Seq[*Row[schemas.Job]]) part {
			jobs, total := l.read(rows)
			return part{jobs, total}
		},
		Collect: func(p part) {
			total += p.total
			held = l.trimmed(append(held, p.jobs...))
			if len(l.SortBy) == 0 && l.Limit == 0 {
				if err := l.write(held, write); err != nil {
					stop(err)
				}
				held = nil
			}
		},
	}.Run(ctx, q)
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return 0, err
	}
	return total, l.write(l.first(held), write)
}

func (l JobList) read(rows iter.Seq[*Row[schemas.Job]]) (jobs []listedJob, total int64) {
	var buffer []byte
	var isTrimmed bool
	for row := range rows {
		total++
		job := listedJob{cluster: row.Cluster, labels: row.Labels}
		if len(l.SortBy) > 0 {
			job.sortValue = l.SortBy[0].Value(row)
		}
		// After a trim, a job that does not beat the last one kept cannot be among the first.
		if isTrimmed && l.compare(job, jobs[l.Limit-1]) >= 0 {
			continue
		}
		buffer = schemas.Jobs.Pack(buffer[:0], row.Stored)
		job.packed = schemas.Row(buffer)
		jobs = l.trimmed(append(jobs, job))
		isTrimmed = int64(len(jobs)) < total
	}
	return jobs, total
}

// trimmed drops jobs beyond the limit, once they are enough to be worth a sort.
func (l JobList) trimmed(jobs []listedJob) []listedJob {
	if l.Limit > 0 && len(jobs)/2 >= l.Limit {
		return l.first(jobs)
	}
	return jobs
}

// first sorts jobs, and returns those within the limit.
func (l JobList) first(jobs []listedJob) []listedJob {
	if len(l.SortBy) > 0 {
		slices.SortStableFunc(jobs, l.compare)
	}
	return jobs[:min(len(jobs), cmp.Or(l.Limit, len(jobs)))]
}

func (l JobList) compare(a, b listedJob) int {
	if len(l.SortBy) == 0 {
		return 0
	}
	return LargestFirst(l.SortBy[0].Name, a.sortValue, b.sortValue)
}

func (l JobList) write(jobs []listedJob, write func([]any) error) error {
	row, values := Row[schemas.Job]{Stored: new(schemas.Job)}, make([]any, len(l.Fields))
	for _, job := range jobs {
		schemas.Jobs.Unpack(job.packed, row.Stored)
		row.Cluster, row.Labels = job.cluster, job.labels
		for i := range l.Fields {
			values[i] = l.Fields[i].Value(&row)
		}
		if err := write(values); err != nil {
			return err
		}
	}
	return nil
}

// LargestFirst orders two values of the named field, with NULL last. Ids count as
// numbers, so 7.10 is larger than 7.9.
func LargestFirst(name string, a, b any) int {
	if a == nil || b == nil {
		return CompareValues(a, b)
	}
	if text, isText := a.(string); isText && strings.HasSuffix(name, "_id") {
		return compareIDs(b.(string), text)
	}
	return CompareValues(b, a)
}

func compareIDs(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		if order := cmp.Compare(schemas.LeadingNumber(a).Value(), schemas.LeadingNumber(b).Value()); order != 0 {
			return order
		}
		a, b = strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		if a == "" || b == "" || a[0] != b[0] {
			break
		}
		a, b = a[1:], b[1:]
	}
	return cmp.Compare(a, b)
}
