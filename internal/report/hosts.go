package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/words"
	"github.com/joblake/joblake/schemas"
)

// hostRecord is a row of the view host_failures.
type hostRecord struct {
	attempts, failures, hostFaults, failedStarts int64
	usersAffected                                map[string]bool
}

func (h *hostRecord) addAttempt(outcome, user string) {
	h.attempts++
	if outcome == schemas.NodeFail || outcome == schemas.LostContact {
		h.hostFaults++
	} else if outcome != schemas.Failed {
		return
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

func (f *figures) hostTable() table {
	hosts := slices.DeleteFunc(slices.Collect(maps.Keys(f.hosts)), func(host named) bool {
		return f.hosts[host].failures+f.hosts[host].failedStarts == 0
	})
	slices.SortFunc(hosts, func(a, b named) int {
		x, y := f.hosts[a], f.hosts[b]
		return cmp.Or(cmp.Compare(y.hostFaults+y.failedStarts, x.hostFaults+x.failedStarts), cmp.Compare(y.failures, x.failures),
			cmp.Compare(x.attempts, y.attempts), a.compare(b))
	})
	t := table{
		ID: "hosts", Title: "Failing hosts", IfEmpty: "No attempt or start is known to have failed on any host.",
		Note: topOf(int64(len(hosts)), "Host faults are node failures and lost contact. A failed start is a match that ended before the job ran. "+
			"Failures also count jobs that failed by themselves, so suspect the host when many users are affected."),
		Headings: []string{"Host", "Host faults", "Failed starts", "Failures", "Attempts", "Failure rate", "Users affected"}, TextColumns: 1,
	}
	if f.failedStartsOnUnknownHosts > 0 {
		unnamed := fmt.Sprintf("The logs name no host for %s.", words.Count(f.failedStartsOnUnknownHosts, "failed start"))
		t.Note, t.IfEmpty = t.Note+" "+unnamed, unnamed
	}
	for _, host := range hosts[:min(len(hosts), rankedRows)] {
		record := f.hosts[host]
		users := text("")
		if len(record.usersAffected) > 0 {
			users = count(int64(len(record.usersAffected)))
		}
		t.Rows = append(t.Rows, []cell{f.label(host.cluster, host.name), count(record.hostFaults), count(record.failedStarts),
			count(record.failures), count(record.attempts), percent(schemas.FloatOf(float64(record.failures) / float64(record.attempts))), users})
	}
	return t
}
