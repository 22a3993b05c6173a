package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// hostRecord is a row of the view host_failures.
type hostRecord struct {
	attempts, failures, hostFaults, failedStarts int64
	usersAffected                                map[string]bool
}

func (h *hostRecord) addAttempt(outcome, user string) {
	h.attempts++
	if !query.IsFailure(outcome) {
		return
	}
	if outcome != schemas.Failed {
		h.hostFaults++
	}
	h.failures++
	h.addUser(user)
}

func (h *hostRecord) addFailedStart(user string) {
	h.failedStarts++
	h.addUser(user)
}

func (h *hostRecord) addUser(user string) {
	if user == "" || h.usersAffected[user] {
		return
	}
	if h.usersAffected == nil {
		h.usersAffected = map[string]bool{}
	}
	h.usersAffected[strings.Clone(user)] = true
}

func (h *hostRecord) merge(other *hostRecord) {
	h.attempts += other.attempts
	h.failures += other.failures
	h.hostFaults += other.hostFaults
	h.failedStarts += other.failedStarts
	for user := range other.usersAffected {
		h.addUser(user)
	}
}

// addHosts counts the attempts of a job that ended in the period, and its failed starts.
func (f *jobFigures) addHosts(job *query.Job, period query.Period) {
	for i := range job.Attempts {
		if attempt := &job.Attempts[i]; period.Holds(attempt.EndTime) {
			for host, outcome := range query.HostOutcomes(attempt) {
				entry(f.hosts, named{job.Cluster, host}).addAttempt(outcome, attempt.UserName)
			}
		}
	}
	if period.Holds(query.FailedStartTime(&job.Job)) {
		f.failedStartsOnUnknownHosts += job.FailedStartCount.Value() - int64(len(job.FailedStartHosts))
		for _, host := range job.FailedStartHosts {
			entry(f.hosts, named{job.Cluster, host}).addFailedStart(job.UserName)
		}
	}
}

type failingHost struct {
	query.Place
	cluster string
}

// failingHosts compares each host with the others of its cluster.
func (f *figures) failingHosts() (hosts []failingHost) {
	byCluster := map[named]*query.Places{}
	for host, record := range f.hosts {
		tally := query.Tally{Failures: record.failures + record.failedStarts, Starts: record.attempts + record.failedStarts}
		entry(byCluster, named{cluster: host.cluster}).Add(host.name, tally)
	}
	for key, places := range byCluster {
		for _, place := range places.Failing() {
			hosts = append(hosts, failingHost{place, key.cluster})
		}
	}
	slices.SortFunc(hosts, func(a, b failingHost) int {
		return cmp.Or(query.ComparePlaces(a.Place, b.Place), cmp.Compare(a.cluster, b.cluster))
	})
	return hosts
}

func (f *figures) hostTable() table {
	hosts := f.failingHosts()
	t := table{
		ID: "hosts", Title: "Failing hosts", IfEmpty: "No attempt or start is known to have failed on any host.",
		Note: topOf(int64(len(hosts)), "By how far each fails more often than the others; it stands out if that can hardly be chance. "+
			"Host faults are node failures and lost contact. A failed start is a match that ended before the job ran. "+
			"Failures also count jobs that failed by themselves, so suspect the host when many users are affected."),
		Headings:    []string{"Host", "Host faults", "Failed starts", "Failures", "Attempts", "Failure rate", "Users affected", "Stands out"},
		TextColumns: 1,
	}
	if f.failedStartsOnUnknownHosts > 0 {
		unnamed := fmt.Sprintf("The logs name no host for %s.", words.Count(f.failedStartsOnUnknownHosts, "failed start"))
		t.Note, t.IfEmpty = t.Note+" "+unnamed, unnamed
	}
	for _, host := range hosts[:min(len(hosts), rankedRows)] {
		record := f.hosts[named{host.cluster, host.Name}]
		users, standsOut := text(""), text("no")
		if len(record.usersAffected) > 0 {
			users = count(int64(len(record.usersAffected)))
		}
		if host.StandsOut {
			standsOut = text("yes")
		}
		t.Rows = append(t.Rows, []cell{f.label(host.cluster, host.Name), count(record.hostFaults), count(record.failedStarts),
			count(record.failures), count(record.attempts), percent(share(record.failures, record.attempts)), users, standsOut})
	}
	return t
}
