package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// CauseColumns are the columns of jobs that [CauseOf] and [Causes.Add] read.
var CauseColumns = []string{"job_id", "state", "native_state", "reason", "exit_code", "exit_signal", "hold_code", "post_exit_code", "findings"}

// Cause is how a job ended, or where it stands. Jobs with one cause mostly need one remedy.
type Cause struct {
	State                              string
	ExitCode, ExitSignal, PostExitCode schemas.Int
	// HoldCode is set for a job that is held, or was cancelled after a hold.
	HoldCode schemas.Int
	// Limit is the finding out_of_memory or out_of_time, unless State says as much; or [MissedDeadline].
	Limit string
}

// MissedDeadline is the limit of a job whose state timeout is for a date that it could not keep.
const MissedDeadline = "missed_deadline"

// CauseOf returns the cause of a job's state.
func CauseOf(job *schemas.Job) Cause {
	cause := Cause{State: job.State, PostExitCode: job.PostExitCode}
	switch job.State {
	case schemas.Failed:
		cause.ExitCode, cause.ExitSignal = job.ExitCode, job.ExitSignal
	case schemas.Held, schemas.Cancelled:
		cause.HoldCode = job.HoldCode
	case schemas.Timeout:
		if job.NativeState == "DEADLINE" || strings.HasPrefix(job.Reason, "TERM_DEADLINE") {
			cause.Limit = MissedDeadline
		}
		return cause
	default:
		return cause
	}
	for _, limit := range []string{schemas.FindingOutOfMemory, schemas.FindingOutOfTime} {
		if slices.Contains(job.Findings, limit) {
			cause.Limit = limit
			break
		}
	}
	return cause
}

// WentWrong reports whether jobs with this cause need their owner's attention. A
// DAG node's POST script has the last word. Cancelling is the owner's choice, unless a
// limit or a hold led to it.
func (c Cause) WentWrong() bool {
	if c.PostExitCode.Valid() {
		return c.PostExitCode.Value() != 0
	}
	switch c.State {
	case schemas.Failed, schemas.Timeout, schemas.OutOfMemory, schemas.NodeFail, schemas.Preempted, schemas.Held:
		return true
	default:
		return c.Limit != "" || c.HoldCode.Valid() && !slices.Contains(wantedHolds, c.HoldCode.Value())
	}
}

// wantedHolds are the codes of a hold on request, at submission, and while input is spooled.
var wantedHolds = []int64{1, 15, 16}

// CauseGroup is the jobs that have one cause.
type CauseGroup struct {
	Cause
	Jobs int64
	// ExampleJobID is that of the first job added.
	ExampleJobID string
}

// Causes groups jobs by cause. Its zero value is ready to use.
type Causes struct {
	groups  []CauseGroup
	indexOf map[Cause]int
}

// Add counts a row of jobs, which stands for the given number of them.
func (c *Causes) Add(job *schemas.Job, jobs int64) {
	cause := CauseOf(job)
	if at, isKnown := c.indexOf[cause]; isKnown {
		c.groups[at].Jobs += jobs
		return
	}
	if c.indexOf == nil {
		c.indexOf = map[Cause]int{}
	}
	// A row's text shares its memory with thousands of other rows.
	cause.State = strings.Clone(cause.State)
	c.indexOf[cause] = len(c.groups)
	c.groups = append(c.groups, CauseGroup{cause, jobs, strings.Clone(job.JobID)})
}

// List returns the groups, the largest first and equal ones in the order of their examples.
func (c *Causes) List() []CauseGroup {
	return slices.SortedStableFunc(slices.Values(c.groups), func(a, b CauseGroup) int { return cmp.Compare(b.Jobs, a.Jobs) })
}

// String returns the cause in a few words: "held, out of memory (hold code 34)".
func (c Cause) String() string {
	text := words.Ending(c.State, c.ExitCode, c.ExitSignal)
	switch hold := words.ExplainHold(c.HoldCode); {
	case c.Limit == MissedDeadline:
		text = words.Label(c.Limit)
	case c.Limit != "":
		text += ", " + words.Label(c.Limit)
	case c.HoldCode.Valid() && c.State != schemas.Held:
		text += strings.TrimSuffix(" after a hold, "+hold.Why, ", ")
	case hold.Why != "":
		text += ", " + hold.Why
	}
	if c.HoldCode.Valid() {
		text += fmt.Sprintf(" (hold code %s)", c.HoldCode)
	}
	return text + words.PostScript(c.PostExitCode)
}
