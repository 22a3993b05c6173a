package query

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// A job is filed under the day of its submission. Its attempts lie in the same month's folder,
// but each under the day of its own start, so the files of the two tables do not pair up.
// The join therefore holds a batch of jobs in memory, packed, and then fetches their attempts
// by job number. Files and row groups without those numbers stay unread.

// A batch holds about this much for each worker, up to a few workers. A larger one decodes
// fewer row groups of attempts twice, and has parts for more workers.
const (
	batchBytesPerWorker = 16 << 20
	maxBatchBytes       = 96 << 20
)

// joinAttempts reads the jobs, and passes them on in batches, with their attempts.
func joinAttempts(ctx context.Context, r *jobReader, use func(batch []*heldJobs) error) error {
	var batch []*heldJobs
	var heldBytes int64
	finish := func() error {
		defer func() { batch, heldBytes = nil, 0 }()
		if err := r.fetchAttempts(ctx, batch); err != nil {
			return err
		}
		return use(batch)
	}
	fullBytes := min(int64(r.Workers)*batchBytesPerWorker, maxBatchBytes, cmp.Or(r.maxBatchBytes, math.MaxInt64))
	err := readJobs(ctx, r, r.hold, func(part *heldJobs) (err error) {
		if len(part.jobs) == 0 {
			return nil
		}
		// Keys repeat between clusters if one's folders were copied under another name.
		if len(batch) > 0 && (heldBytes+part.sizeBytes > fullBytes || batch[0].cluster != part.cluster) {
			err = finish()
		}
		batch = append(batch, part)
		heldBytes += part.sizeBytes
		return err
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return finish()
}

// fetchAttempts gives the jobs of a batch their attempts.
func (r *jobReader) fetchAttempts(ctx context.Context, batch []*heldJobs) error {
	type match struct {
		job     *heldJob
		attempt schemas.Row
	}
	read := func(file load.File, part load.Query) (matches []match, _ error) {
		owners := owners{parts: slices.DeleteFunc(slices.Clone(batch), func(jobs *heldJobs) bool { return jobs.month != file.Month })}
		matches = make([]match, 0, min(rowsInPart(file), len(batch[0].jobs)))
		rowsRead := 0
		err := load.ScanPacked(schemas.Attempts.Table, file, part, func(attempt schemas.Row) error {
			rowsRead++
			if job := owners.of(attempt); job != nil {
				matches = append(matches, match{job, toKeep(attempt, len(matches), rowsRead)})
			}
			return nil
		})
		return matches, err
	}
	files, query := r.attemptsOf(batch)
	err := runInOrder(ctx, r.Workers, partsOf(schemas.Attempts.Table, files, query, read), infallible(func(matches []match) {
		for _, m := range matches {
			m.job.attempts = append(m.job.attempts, m.attempt)
		}
	}))
	return cmp.Or(err, checkAttempts(batch))
}

// attemptsOf returns where to look for the attempts of a batch.
func (r *jobReader) attemptsOf(batch []*heldJobs) ([]load.File, load.Query) {
	var numbers ranges.Set
	months := map[string]bool{}
	for _, part := range batch {
		numbers = append(numbers, part.numbers...)
		months[part.month] = true
	}
	query := load.Query{Columns: r.attemptColumns}
	// All tasks of an array have one number, so only its key spares one task the attempts of the others.
	if match := r.rows.Match; match != nil && slices.Equal(match.Columns, []string{"job_key"}) {
		query.Match = match
	}
	if !slices.ContainsFunc(batch, func(part *heldJobs) bool { return part.lacksNumber }) {
		query.JobRanges = numbers.Joined()
	}
	return slices.DeleteFunc(r.Files(schemas.Attempts.Table), func(file load.File) bool {
		return file.Cluster != batch[0].cluster || !months[file.Month]
	}), query
}

// checkAttempts notices a lost or doubled file where no manifest is left to show it.
func checkAttempts(batch []*heldJobs) error {
	for _, part := range batch {
		for _, job := range part.jobs {
			if int64(len(job.attempts)) != job.attemptCount {
				return fmt.Errorf("job %s has an attempt_count of %d, but the table attempts has %d, so the figures would be wrong; "+
					"etl verify says how to mend it", textIn(job.packed, jobKeyColumn), job.attemptCount, len(job.attempts))
			}
		}
	}
	return nil
}

// unpack yields the jobs of a part, with their attempts in order.
func (r *jobReader) unpack(part *heldJobs) iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		job := r.newJob(part.cluster, r.usage)
		for _, held := range part.jobs {
			job.unpack(held.packed)
			job.Attempts = slices.Grow(job.Attempts[:0], len(held.attempts))[:len(held.attempts)]
			for i, packed := range held.attempts {
				schemas.Attempts.Unpack(packed, &job.Attempts[i])
				if r.isOutdated {
					fillAttempt(&job.Attempts[i])
				}
			}
			slices.SortFunc(job.Attempts, func(a, b schemas.Attempt) int { return cmp.Compare(a.Attempt.Value(), b.Attempt.Value()) })
			if !yield(job) {
				return
			}
		}
	}
}
