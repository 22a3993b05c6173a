package query

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// StartColumns and StartAttemptColumns are those that [Starts.Add] reads.
var (
	StartColumns        = []string{"job_number", "user_name", "queue", "alloc_cpus", "request_cpus", "failed_start_hosts"}
	StartAttemptColumns = []string{"start_time", "end_time", "hosts", "failed_host", "grid_site", "outcome"}
)

// Starts is what [Places] needs to know of some jobs. Workers can gather it side by side.
type Starts struct {
	// One list would be copied each time that it grew, which cost a report a tenth of its time.
	full [][]start
	last []start
}

const startsPerList = 256

func (s *Starts) append(one start) {
	if len(s.last) == startsPerList {
		s.full = append(s.full, s.last)
		s.last = make([]start, 0, startsPerList)
	}
	s.last = append(s.last, one)
}

// Reset drops the starts, and keeps some memory for the next.
func (s *Starts) Reset() { s.full, s.last = nil, s.last[:0] }

// start is an attempt that has ended, or a failed start.
type start struct {
	peers     peers
	submitted calendar.Day
	jobNumber int64
	at        schemas.Time
	outcome   string
	// The outcome counts on hosts. Where the log blames one of them, the others are spared.
	hosts, spared []string
	site          string
}

// failedStart is the outcome of a start that was no attempt.
const failedStart = "failed_start"

// peers names the starts that can be compared: those of one user's jobs of one size, in
// one queue on one day. Unknown users count as one.
type peers struct {
	day                  calendar.Day
	size                 int
	queue, user, cluster string
}

// Add takes a job's failed starts and its attempts that ended in the period, as the
// view host_failures counts them.
func (s *Starts) Add(job *Job, period Period) {
	add := func(one start) {
		one.peers = peers{calendar.DayOf(one.at), SizeOf(&job.Job), job.Queue, job.UserName, job.Cluster}
		one.submitted, one.jobNumber = calendar.DayOf(submission(&job.Job)), job.JobNumber.Value()
		s.append(one)
	}
	if at := FailedStartTime(&job.Job); period.Holds(at) {
		for i := range job.FailedStartHosts {
			add(start{at: at, outcome: failedStart, hosts: job.FailedStartHosts[i : i+1]})
		}
	}
	for i := range job.Attempts {
		attempt := &job.Attempts[i]
		if !period.Holds(attempt.EndTime) {
			continue
		}
		one := start{at: attempt.StartTime, outcome: attempt.Outcome, hosts: attempt.Hosts, site: attempt.GridSite}
		if blamed := attempt.FailedHost; blamed != "" {
			one.hosts = []string{blamed}
			one.spared = slices.DeleteFunc(slices.Clone(attempt.Hosts), func(host string) bool { return host == blamed })
		}
		add(one)
	}
}

// FailedStartTime returns when a job's failed starts count. Their own times are
// only in events, and most come just before this one.
func FailedStartTime(job *schemas.Job) schemas.Time { return cmp.Or(job.StartTime, job.LastEventTime) }

// Trouble is what a place may be blamed for.
type Trouble int

// The kinds of trouble. A failure is a failed start, a failed attempt, a node failure or lost contact.
const (
	HostFailures Trouble = iota
	SiteFailures
	SiteEvictions
)

// shownBy reports whether an outcome is this trouble.
func (t Trouble) shownBy(outcome string) bool {
	if t == SiteEvictions {
		return IsEviction(outcome)
	}
	return outcome == schemas.Failed || outcome == failedStart || isHostFault(outcome)
}

// IsEviction reports whether an attempt with this outcome had to make room for other work.
func IsEviction(outcome string) bool {
	return outcome == schemas.Evicted || outcome == schemas.Preempted
}

func isHostFault(outcome string) bool {
	return outcome == schemas.NodeFail || outcome == schemas.LostContact
}

// ranItsCourse is false for a start that was cut short from outside, as by a cancellation.
// Nobody knows how that would have ended, so it speaks neither for its place nor against it.
func ranItsCourse(outcome string) bool {
	return outcome == schemas.Completed || outcome == schemas.Failed || outcome == schemas.Timeout || outcome == schemas.OutOfMemory
}
