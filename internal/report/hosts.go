package report

import (
	"fmt"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
)

// addHosts counts the attempts of a job that ended in the period, and its failed starts.
func (f *jobFigures) addHosts(job *query.Job, period query.Period) {
	f.starts.Add(job, period)
	if period.Holds(query.FailedStartTime(&job.Job)) {
		f.failedStartsOnUnknownHosts += job.FailedStartCount.Value() - int64(len(job.FailedStartHosts))
	}
}

func (f *figures) hostTable() table {
	hosts := f.hosts.Failing()
	t := table{
		ID: "hosts", Title: "Failures by host", IfEmpty: "No attempt or start is known to have failed on any host.",
		Note: topOf(int64(len(hosts)), "Most failures are the job's own. A host stands out only if the same users' jobs failed "+
			"so much less on other hosts, on the same days, that this can hardly be chance. "+
			"Host faults are node failures and lost contact. A failed start is a match that ended before the job ran."),
		Headings:    []string{"Host", "Host faults", "Failed starts", "Failures", "Attempts", "Failure rate", "Users affected", "Stands out"},
		TextColumns: 1,
	}
	if f.failedStartsOnUnknownHosts > 0 {
		unnamed := fmt.Sprintf("The logs name no host for %s.", words.Count(f.failedStartsOnUnknownHosts, "failed start"))
		t.Note, t.IfEmpty = t.Note+" "+unnamed, unnamed
	}
	for _, host := range hosts[:min(len(hosts), rankedRows)] {
		users, standsOut := text(""), text("no")
		if len(host.UsersAffected) > 0 {
			users = count(int64(len(host.UsersAffected)))
		}
		if host.StandsOut {
			standsOut = text("yes")
		}
		t.Rows = append(t.Rows, []cell{f.label(host.Cluster, host.Name), count(host.HostFaults), count(host.FailedStarts),
			count(host.Failures), count(host.Attempts), percent(share(host.Failures, host.Attempts)), users, standsOut})
	}
	return t
}
