package query

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// heldJobs is the chosen jobs of one part of a file, while they wait for their attempts.
type heldJobs struct {
	cluster, month string
	jobs           []heldJob
	// inOrder gives the positions in jobs by number and key. Files mostly have that order already.
	inOrder []int32
	// numbers is joined, and may have more than those of the jobs.
	numbers ranges.Set
	// lacksNumber says that some job has none. It counts as 0 here, but no query finds its attempts by that.
	lacksNumber bool
	// sizeBytes is a guess at what the jobs take with their attempts.
	sizeBytes int64
}

type heldJob struct {
	joinKey
	packed       schemas.Row
	attemptCount int64
	attempts     []schemas.Row
}

// joinKey is what an attempt shares with its job. The key would do, but numbers are quicker to compare.
type joinKey struct {
	number int64
	key    string
}

func (k joinKey) compare(other joinKey) int {
	if k.number != other.number {
		return cmp.Compare(k.number, other.number)
	}
	return strings.Compare(k.key, other.key)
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
		key := joinKey{number.Value(), textIn(row, jobKeyColumn)}
		held.jobs = append(held.jobs, heldJob{joinKey: key, packed: row, attemptCount: attempts})
		held.sizeBytes += int64(len(row)) * (1 + attempts)
		held.lacksNumber = held.lacksNumber || !number.Valid()
	}
	held.index(isWhole)
	return held
}

// index fills inOrder and numbers. If no job was left out, a small gap in the numbers is seldom
// another job's, so 1001, 1004 and 1009 become one range and not three.
func (h *heldJobs) index(isWhole bool) {
	const smallGap = 64
	h.inOrder = make([]int32, len(h.jobs))
	for i := range h.inOrder {
		h.inOrder[i] = int32(i)
	}
	slices.SortFunc(h.inOrder, func(a, b int32) int { return h.jobs[a].compare(h.jobs[b].joinKey) })
	for i, at := range h.inOrder {
		number, previous := h.jobs[at].number, h.jobs[h.inOrder[max(i-1, 0)]].number
		if isWhole && number-previous <= smallGap {
			h.numbers.Add(previous, number)
		} else {
			h.numbers.Add(number, number)
		}
	}
}

// rowsInPart is a guess, for the room that a list of them needs.
func rowsInPart(file load.File) int {
	const usualRowGroupRows = 1 << 14
	return int(min(file.Rows(), usualRowGroupRows))
}

// from returns the job with a key and those after it, or nil.
func (h *heldJobs) from(key joinKey) []heldJob {
	if key.number < h.numbers[0][0] || key.number > h.numbers[len(h.numbers)-1][1] {
		return nil
	}
	at, isThere := slices.BinarySearchFunc(h.inOrder, key, func(at int32, key joinKey) int { return h.jobs[at].compare(key) })
	if !isThere {
		return nil
	}
	return h.jobs[h.inOrder[at]:]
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
	key := joinKey{intIn(attempt, attemptNumberColumn).Value(), textIn(attempt, attemptKeyColumn)}
	if len(o.next) > 0 && o.next[0].joinKey == key {
		job := &o.next[0]
		o.next = o.next[1:]
		return job
	}
	for i, part := range o.parts {
		if jobs := part.from(key); jobs != nil {
			o.parts[0], o.parts[i] = part, o.parts[0]
			o.next = jobs[1:]
			return &jobs[0]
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
