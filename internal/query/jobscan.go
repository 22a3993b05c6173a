package query

import (
	"context"
	"iter"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Detail says how much of each job a [JobScan] reads.
type Detail int

const (
	// JobsAlone reads no attempts.
	JobsAlone Detail = iota
	// WithAttempts fills [Job.Attempts].
	WithAttempts
	// WithUsage also serves [Job.Usage]. A condition on a column of attempts, on a label or on
	// the day then chooses rows of usage, and no longer jobs.
	WithUsage
)

// JobScan says what to do with the jobs that a question is about: those that waited or
// ran in its period, and for which its conditions hold. Its memory does not grow with their number.
type JobScan[Result any] struct {
	Detail Detail
	// Only what Fields, Columns and AttemptColumns name is sure to be read.
	Fields                  Fields
	Columns, AttemptColumns []string
	// MayMatter, if set, chooses the files of jobs to read.
	MayMatter func(load.File) bool
	// Rows can choose jobs by its JobRanges and Match, so that most files stay unread.
	Rows load.Query

	// Read turns some thousands of jobs of one cluster into a result. Workers call it at the same time.
	Read func(jobs iter.Seq[*Job]) Result
	// Collect takes the results one at a time, in the order of the jobs. So an answer
	// does not depend on which worker was faster.
	Collect func(Result)
}

// Run reads the jobs by cluster, and then in the order of their files.
func (s JobScan[Result]) Run(ctx context.Context, q Question) error {
	return s.Stream(ctx, q, infallible(s.Collect))
}

// Stream is [JobScan.Run] with a collect function that can fail, in place of Collect.
func (s JobScan[Result]) Stream(ctx context.Context, q Question, collect func(Result) error) error {
	r, err := s.newReader(q)
	if err != nil {
		return err
	}
	if s.Detail == JobsAlone {
		read := func(file load.File, rows iter.Seq[schemas.Row]) Result { return s.Read(r.choose(file.Cluster, rows)) }
		return readJobs(ctx, r, read, collect)
	}
	return joinAttempts(ctx, r, func(parts []*heldJobs) error {
		tasks := func(yield func(task[Result]) bool) {
			for _, part := range parts {
				if !yield(func() (Result, error) { return s.Read(r.unpack(part)), nil }) {
					return
				}
			}
		}
		return runInOrder(ctx, q.Workers, tasks, collect)
	})
}

// Each is [JobScan.Stream] for work that cannot be divided. It reads [WithAttempts], and passes the
// jobs in order to visit, in place of Read and Collect.
func (s JobScan[Result]) Each(ctx context.Context, q Question, visit func(*Job) error) error {
	s.Detail = WithAttempts
	r, err := s.newReader(q)
	if err != nil {
		return err
	}
	return joinAttempts(ctx, r, func(parts []*heldJobs) error {
		for _, part := range parts {
			for job := range r.unpack(part) {
				if err := visit(job); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// jobReader is what a [JobScan] has to read.
type jobReader struct {
	Question
	files                      []load.File
	rows                       load.Query
	jobColumns, attemptColumns []string
	// jobs chooses the jobs, and usage their rows of usage.
	jobs, usage Filter
	isOutdated  bool
}

// coverColumns are those that [Period.covers] needs.
var coverColumns = []string{"submit_time", "start_time", "end_time", "first_event_time", "last_event_time"}

func (s JobScan[Result]) newReader(q Question) (r *jobReader, err error) {
	r = &jobReader{Question: q, rows: s.Rows, isOutdated: q.IsOutdated()}
	if s.Detail == WithUsage {
		r.usage, r.jobs, err = q.UsageFilters()
	} else {
		r.jobs, err = q.JobFilter()
	}
	for _, file := range q.Files(schemas.Jobs.Table) {
		if q.Period.mayHold(file) && (s.MayMatter == nil || s.MayMatter(file)) {
			r.files = append(r.files, file)
		}
	}

	r.jobColumns, r.attemptColumns = slices.Concat(coverColumns, s.Columns), slices.Clone(s.AttemptColumns)
	for _, field := range slices.Concat(s.Fields, r.jobs.Fields, r.usage.Fields) {
		r.jobColumns = append(r.jobColumns, field.jobColumns...)
		r.attemptColumns = append(r.attemptColumns, field.attemptColumns...)
	}
	if s.Detail == WithUsage {
		for _, column := range r.attemptColumns {
			if slices.Contains(unseenAttemptColumns, column) {
				r.jobColumns = append(r.jobColumns, column)
			}
		}
		r.jobColumns = append(r.jobColumns, usageJobColumns...)
		r.attemptColumns = append(r.attemptColumns, usageAttemptColumns...)
	}
	if s.Detail != JobsAlone {
		r.jobColumns = append(r.jobColumns, "job_key", "job_number", "attempt_count")
		r.attemptColumns = append(r.attemptColumns, "job_key", "job_number", "attempt")
	}
	if r.isOutdated {
		r.attemptColumns = append(r.attemptColumns, fillColumns...)
	}
	return r, err
}

// readJobs reads the rows of jobs that may be chosen.
func readJobs[Result any](
	ctx context.Context, r *jobReader, read func(load.File, iter.Seq[schemas.Row]) Result, collect func(Result) error,
) error {
	readPart := func(file load.File, part load.Query) (result Result, err error) {
		rows := rowsOf(&err, func(visit func(schemas.Row) error) error {
			return load.ScanPacked(schemas.Jobs.Table, file, part, visit)
		})
		result = read(file, rows)
		return result, err
	}
	rows := r.rows
	rows.Columns = r.jobColumns
	return runInOrder(ctx, r.Workers, partsOf(schemas.Jobs.Table, r.files, rows, readPart), collect)
}

func (r *jobReader) choose(cluster string, rows iter.Seq[schemas.Row]) iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		job := r.newJob(cluster, Filter{})
		for row := range rows {
			if r.keeps(job, row) && !yield(job) {
				return
			}
		}
	}
}

// keeps unpacks a row into job, and reports whether the question is about it.
func (r *jobReader) keeps(job *Job, row schemas.Row) bool {
	job.unpack(row)
	return r.Period.covers(&job.Job) && r.jobs.KeepsJob(job)
}
