package query

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// JobList asks for the jobs of a question, one row each.
type JobList struct {
	Fields Fields
	// SortBy puts the largest first. Without it the order is the lake's: by cluster, then by
	// the day of submission and job number.
	SortBy *Field
	// Limit is the most rows wanted, or 0 for all.
	Limit int

	// maxInMemory, unless 0, lets a test overflow with few jobs.
	maxInMemory int
}

// Beyond this many, the jobs of a list wait in a temporary file.
const maxJobsInMemory = 100_000

// listedJob is a job in far less memory than its values would take.
type listedJob struct {
	// packed is empty if the job is in the overflow.
	packed           schemas.Row
	inOverflow       extent
	cluster, sortKey string
}

// listedPart is the jobs of a part that may be within the limit, and the number of all.
type listedPart struct {
	jobs  []listedJob
	total int64
}

// Run passes the values of each listed job to write, and returns how many jobs there
// are without the limit. It holds rows only to sort them.
func (l JobList) Run(ctx context.Context, q Question, write func(values []any) error) (total int64, _ error) {
	scan := JobScan[listedPart]{Fields: l.Fields, Read: l.read}
	if l.SortBy != nil {
		scan.Fields = append(slices.Clip(l.Fields), l.SortBy)
	}
	var held []listedJob
	var rest overflow
	defer rest.close()
	err := scan.Stream(ctx, q, func(part listedPart) (err error) {
		total += part.total
		if l.SortBy == nil && l.Limit == 0 {
			return l.write(q, part.jobs, &rest, write)
		}
		for _, job := range part.jobs {
			if len(held) >= cmp.Or(l.maxInMemory, maxJobsInMemory) {
				if job.inOverflow, err = rest.add(job.packed); err != nil {
					return err
				}
				job.packed = ""
			}
			held = l.trimmed(append(held, job))
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return total, l.write(q, l.first(held), &rest, write)
}

func (l JobList) read(jobs iter.Seq[*Job]) (part listedPart) {
	var buffer []byte
	for job := range jobs {
		isTrimmed := int64(len(part.jobs)) < part.total
		part.total++
		listed := listedJob{cluster: job.Cluster}
		if l.SortBy != nil {
			buffer = l.SortBy.appendKey(buffer[:0], job.Row())
			listed.sortKey = string(buffer)
		}
		// After a trim, a job that does not beat the last one kept cannot be among the first.
		if isTrimmed && l.compare(listed, part.jobs[l.Limit-1]) >= 0 {
			continue
		}
		listed.packed = job.packed
		if l.SortBy != nil || l.Limit > 0 {
			listed.packed = clone(job.packed) // It may be held long after its neighbours.
		}
		part.jobs = l.trimmed(append(part.jobs, listed))
	}
	return part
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
	slices.SortStableFunc(jobs, l.compare)
	return jobs[:min(len(jobs), cmp.Or(l.Limit, len(jobs)))]
}

func (l JobList) compare(a, b listedJob) int {
	if l.SortBy == nil {
		return 0
	}
	return l.SortBy.largestFirst(a.sortKey, b.sortKey)
}

func (l JobList) write(q Question, jobs []listedJob, rest *overflow, write func([]any) error) (err error) {
	job, values := q.newJob("", Filter{}), make([]any, len(l.Fields))
	for _, listed := range jobs {
		if listed.packed == "" {
			if listed.packed, err = rest.read(listed.inOverflow); err != nil {
				return err
			}
		}
		job.Cluster = listed.cluster
		job.unpack(listed.packed)
		row := job.Row()
		for i, field := range l.Fields {
			values[i] = field.Value(row)
		}
		if err := write(values); err != nil {
			return err
		}
	}
	return nil
}
