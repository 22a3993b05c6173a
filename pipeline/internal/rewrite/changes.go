package rewrite

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
)

// Changes says how the rows of jobs and attempts differ from the old ones.
type Changes struct {
	// JobsUpdated counts the jobs that are new or changed, and JobsInDoubt those of
	// them that have doubts. DoubtExample describes the first.
	JobsUpdated, JobsInDoubt int64
	DoubtExample             string
	// Hours holds, for each month, the digest of its new hours less that of its old.
	Hours map[calendar.Month]spill.Digest
}

func (c *Changes) add(other Changes) {
	c.JobsUpdated += other.JobsUpdated
	c.JobsInDoubt += other.JobsInDoubt
	c.DoubtExample = cmp.Or(c.DoubtExample, other.DoubtExample)
	for month, digest := range other.Hours {
		c.addHours(month, digest)
	}
}

func (c *Changes) addHours(month calendar.Month, digest spill.Digest) {
	if c.Hours == nil {
		c.Hours = map[calendar.Month]spill.Digest{}
	}
	c.Hours[month] += digest
}

// MonthsChanged returns the months whose hours have changed, in no order.
func (c *Changes) MonthsChanged() (months []calendar.Month) {
	for month, digest := range c.Hours {
		if digest != 0 {
			months = append(months, month)
		}
	}
	return months
}

// changeCounter finds one task's changes.
type changeCounter struct {
	Changes
	attempt schemas.Attempt
	hashed  []byte
}

var doubtsColumn = schemas.Jobs.Index("doubts")

func (c *changeCounter) noteJob(row schemas.Row, isAdded bool) {
	if !isAdded {
		return
	}
	c.JobsUpdated++
	if !hasDoubts(row) {
		return
	}
	c.JobsInDoubt++
	if c.DoubtExample == "" {
		var job schemas.Job
		schemas.Jobs.Unpack(row, &job)
		c.DoubtExample = fmt.Sprintf("job %s (%s)", job.JobID, strings.Join(job.Doubts, ", "))
	}
}

func hasDoubts(job schemas.Row) bool {
	at, found := job.Find(doubtsColumn)
	if !found {
		return false
	}
	doubts, _ := job.Text(at)
	return doubts != ""
}

// noteAttempt takes what the attempt adds to the bill of each month. A month
// that a running job has left behind does not change when the job runs on.
func (c *changeCounter) noteAttempt(row schemas.Row, isAdded bool) {
	a := &c.attempt
	schemas.Attempts.Unpack(row, a)
	wallSeconds := a.WallSeconds.Value()
	if !a.StartTime.Valid() || wallSeconds <= 0 {
		return
	}
	c.hashed = c.hashed[:0]
	for _, label := range [...]string{a.JobID, a.UserName, a.GroupName, a.Account, a.Queue, a.QOS, a.GPUType, a.Reservation, a.WCKey, a.GridSite} {
		c.hashed = append(append(c.hashed, label...), 0)
	}
	start, end := a.StartTime, a.EndTime.Max(a.StartTime.AddSeconds(wallSeconds+a.SuspendedSeconds.Value()))
	spanSeconds, labelBytes := end.SecondsSince(start).Value(), len(c.hashed)
	for month := calendar.DayOf(start).Month(); start.Before(end); month++ {
		until := end.Min((month + 1).FirstDay().Start())
		share := until.SecondsSince(start).Value() / spanSeconds
		c.hashed = c.hashed[:labelBytes]
		for _, seconds := range [...]schemas.Float{a.WallSeconds, a.CoreSeconds, a.GPUSeconds, a.NodeSeconds, a.BillingSeconds} {
			c.hashed = binary.AppendVarint(c.hashed, int64(math.Round(seconds.Value()*share)))
		}
		if digest := spill.DigestOf(schemas.Borrow(c.hashed)); isAdded {
			c.addHours(month, digest)
		} else {
			c.addHours(month, -digest)
		}
		start = until
	}
}
