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
	// numbers is joined, and may have more than those of the jobs.
	numbers ranges.Set
	// lacksNumber says that some job has none. It counts as 0 here, but no query finds its attempts by that.
	lacksNumber bool
	// sizeBytes is a guess at what the jobs take with their attempts.
	sizeBytes int64
}

type heldJob struct {
	key          string
	packed       schemas.Row
	attemptCount int64
	attempts     []schemas.Row
}

var (
	jobKeyColumn        = schemas.Jobs.Index("job_key")
	jobNumberColumn     = schemas.Jobs.Index("job_number")
	attemptCountColumn  = schemas.Jobs.Index("attempt_count")
	attemptKeyColumn    = schemas.Attempts.Index("job_key")
	attemptNumberColumn = schemas.Attempts.Index("job_number")
)

// hold unpacks jobs only if it must choose among them.
func (r *jobReader) hold(file load.File, rows iter.Seq[schemas.Row]) *heldJobs {
	held, job, rowsRead := &heldJobs{cluster: file.Cluster, month: file.Month}, r.newJob(file.Cluster, Filter{}), 0
	first, last, isKnown := file.Times()
	keepsAll := isKnown && r.Period.Holds(first) && r.Period.Holds(last) && len(r.jobs.tests) == 0
	isWhole := keepsAll && r.rows.JobRanges == nil && r.rows.Match == nil
	if isWhole {
		held.jobs = make([]heldJob, 0, rowsInPart(file))
	}
	for row := range rows {
		if rowsRead++; !keepsAll && !r.keeps(job, row) {
			continue
		}
		row = toKeep(row, len(held.jobs), rowsRead)
		number, attempts := intIn(row, jobNumberColumn), intIn(row, attemptCountColumn).Value()
		held.jobs = append(held.jobs, heldJob{key: textIn(row, jobKeyColumn), packed: row, attemptCount: attempts})
		held.sizeBytes += int64(len(row)) * (1 + attempts)
		held.addNumber(number.Value(), isWhole)
		held.lacksNumber = held.lacksNumber || !number.Valid()
	}
	held.numbers = held.numbers.Joined()
	held.byKey = make(map[string]int32, len(held.jobs))
	for i, job := range held.jobs {
		held.byKey[job.key] = int32(i)
	}
	return held
}

// rowsInPart is a guess, for the room that a list of them needs.
func rowsInPart(file load.File) int {
	const usualRowGroupRows = 1 << 14
	return int(min(file.Rows(), usualRowGroupRows))
}

// addNumber bridges small gaps if no job is left out, since those are then seldom other jobs'.
// So 1001, 1004 and 1009 become one range and not three.
func (h *heldJobs) addNumber(number int64, isWhole bool) {
	const smallGap = 64
	first := number
	if isWhole && len(h.numbers) > 0 {
		if previous := h.numbers[len(h.numbers)-1][1]; previous < number && number-previous <= smallGap {
			first = previous
		}
	}
	h.numbers.Add(first, number)
}

// toKeep copies a row if most of those read so far were not kept, since it shares its memory with them.
func toKeep(row schemas.Row, rowsKept, rowsRead int) schemas.Row {
	if rowsKept < rowsRead/2 {
		return clone(row)
	}
	return row
}

func clone(row schemas.Row) schemas.Row { return schemas.Row(strings.Clone(string(row))) }

// owners finds the jobs of the attempts of one file.
type owners struct {
	parts []*heldJobs
	// next is the jobs after the last one found. Attempts mostly come in their order.
	next []heldJob
}

// of returns the job of an attempt, or nil. It moves the part that has it to the front,
// since that mostly has the next one too.
func (o *owners) of(attempt schemas.Row) *heldJob {
	parts, key := o.parts, textIn(attempt, attemptKeyColumn)
	if len(o.next) > 0 && o.next[0].key == key {
		job := &o.next[0]
		o.next = o.next[1:]
		return job
	}
	number := intIn(attempt, attemptNumberColumn).Value()
	for i, part := range parts {
		if number < part.numbers[0][0] || number > part.numbers[len(part.numbers)-1][1] {
			continue
		}
		if at, isThere := part.byKey[key]; isThere {
			parts[0], parts[i] = part, parts[0]
			o.next = part.jobs[at+1:]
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

func intIn(row schemas.Row, column int) schemas.Int {
	at, isThere := row.Find(column)
	if !isThere {
		return schemas.Int{}
	}
	number, _ := row.Number(at)
	return schemas.Int(number)
}
