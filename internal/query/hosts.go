package query

import (
	"cmp"
	"iter"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// HostOutcomes yields each host of an attempt with the outcome that counts on it,
// as the view host_failures has it. Where the log blames one host, the others get
// no outcome.
func HostOutcomes(attempt *schemas.Attempt) iter.Seq2[string, string] {
	return func(yield func(host, outcome string) bool) {
		blamed := attempt.FailedHost
		for _, host := range attempt.Hosts {
			outcome := attempt.Outcome
			if blamed != "" && host != blamed {
				outcome = ""
			}
			if !yield(host, outcome) {
				return
			}
		}
		if blamed != "" && !slices.Contains(attempt.Hosts, blamed) {
			yield(blamed, attempt.Outcome)
		}
	}
}

// FailedStartTime returns when a job's failed starts count. Their own times are
// only in events, and most come just before this one.
func FailedStartTime(job *schemas.Job) schemas.Time { return cmp.Or(job.StartTime, job.LastEventTime) }
