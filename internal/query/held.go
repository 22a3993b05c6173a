package query

import (
	"iter"
	"strings"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// heldJobs is the chosen jobs of one part of a file, while they wait for their attempts.
type heldJobs struct {
	cluster, month string
	jobs           []heldJob
	// byKey gives positions in jobs. Unlike one map for a batch, it fits a processor's cache.
	byKey map[string]int32
	// numbers is joined.
	numbers ranges.Set
	// lacksNumber says that some job has none. It counts as 0 here, but no query finds its attempts by that.
	lacksNumber bool
	// sizeBytes is a guess at what the jobs take with their attempts.
	sizeBytes int64
}

type heldJob struct {
	packed       schemas.Row
	attemptCount int64
	attempts     []schemas.Row
}

var (
	jobKeyColumn        = schemas.Jobs.Index("job_key")
	attemptKeyColumn    = schemas.Attempts.Index("job_key")
	attemptNumberColumn = schemas.Attempts.Index("job_number")
)

func hold(file load.File, jobs iter.Seq[*Job]) *heldJobs {
	held := &heldJobs{cluster: file.Cluster, month: file.Month}
	for job := range jobs {
		packed, attempts := toKeep(job.packed, len(held.jobs), job.serial), job.AttemptCount.Value()
		held.jobs = append(held.jobs, heldJob{packed: packed, attemptCount: attempts})
		held.sizeBytes += int64(len(packed)) * (1 + attempts)
		held.numbers.Add(job.JobNumber.Value(), job.JobNumber.Value())
		held.lacksNumber = held.lacksNumber || !job.JobNumber.Valid()
	}
	held.numbers = held.numbers.Joined()
	held.byKey = make(map[string]int32, len(held.jobs))
	for i, job := range held.jobs {
		held.byKey[textIn(job.packed, jobKeyColumn)] = int32(i)
	}
	return held
}

// toKeep copies a row if most of those read so far were not kept, since it shares its memory with them.
func toKeep(row schemas.Row, rowsKept, rowsRead int) schemas.Row {
	if rowsKept < rowsRead/2 {
		return clone(row)
	}
	return row
}

func clone(row schemas.Row) schemas.Row { return schemas.Row(strings.Clone(string(row))) }

// ownerOf returns the job of an attempt, or nil. It moves the part that has it to the front,
// since that mostly has the next one too.
func ownerOf(attempt schemas.Row, parts []*heldJobs) *heldJob {
	key, number := textIn(attempt, attemptKeyColumn), intIn(attempt, attemptNumberColumn)
	for i, part := range parts {
		if number < part.numbers[0][0] || number > part.numbers[len(part.numbers)-1][1] {
			continue
		}
		if at, isThere := part.byKey[key]; isThere {
			parts[0], parts[i] = part, parts[0]
			return &part.jobs[at]
		}
	}
	return nil
}

func textIn(row schemas.Row, column int) (text string) {
	if at, isThere := row.Find(column); isThere {
		text, _ = row.Text(at)
	}
	return text
}

func intIn(row schemas.Row, column int) int64 {
	at, isThere := row.Find(column)
	if !isThere {
		return 0
	}
	number, _ := row.Number(at)
	return number.Int()
}
