package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unique"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// failures holds when each job went wrong, by its user and cause, in order to find bursts.
type failures map[unique.Handle[origin]][]failureAt

type origin struct {
	cluster, user string
	cause         query.Cause
}

type failureAt struct {
	at schemas.Time
	// hosts has commas between them.
	hosts unique.Handle[string]
}

func (f failures) add(job *fullJob, cause query.Cause) {
	one := failureAt{at: cmp.Or(job.EndTime, job.LastEventTime), hosts: unique.Make(strings.Join(job.Hosts, ","))}
	key := unique.Make(origin{job.Cluster, job.UserName, cause}) // This also copies the texts out of their row.
	f[key] = append(f[key], one)
}

// burst is failures of one origin within an hour.
type burst struct {
	origin
	failures []failureAt
}

// bursts returns those that hold a tenth of all failures and came at ten times the usual pace,
// the largest first. spanSeconds is the time over which the jobs were seen.
func (f failures) bursts(spanSeconds float64) (found []burst) {
	const minFailures, minShare, minPace = 10, 0.1, 10
	var total float64
	for _, all := range f {
		total += float64(len(all))
	}
	for key, all := range f {
		slices.SortStableFunc(all, func(a, b failureAt) int { return a.at.Compare(b.at) })
		worst := worstHour(all)
		perHour := float64(len(all)) * secondsPerHour / max(spanSeconds, 1)
		if float64(len(worst)) >= max(minFailures, minShare*total, minPace*perHour) {
			found = append(found, burst{key.Value(), worst})
		}
	}
	slices.SortFunc(found, func(a, b burst) int {
		return cmp.Or(cmp.Compare(len(b.failures), len(a.failures)), cmp.Compare(fmt.Sprint(a.origin), fmt.Sprint(b.origin)))
	})
	return found
}

// worstHour returns the most failures that lie within an hour. all is sorted.
func worstHour(all []failureAt) (worst []failureAt) {
	first := 0
	for last := range all {
		for all[last].at.SecondsSince(all[first].at).Value() > secondsPerHour {
			first++
		}
		if last+1-first > len(worst) {
			worst = all[first : last+1]
		}
	}
	return worst
}

// describeBurst gives "991 jobs of ada in 29m from 2025-03-01 01:09:00, on 51 hosts: failed, exit code 1".
func (p *page) describeBurst(b burst, namesUser bool) string {
	first, last := b.failures[0].at, b.failures[len(b.failures)-1].at
	text := words.Count(int64(len(b.failures)), "job")
	if namesUser {
		text += figure(" of ", b.user, "")
	}
	if span := last.SecondsSince(first); span.Value() < 1 {
		text += " at " + p.when(first)
	} else {
		text += fmt.Sprintf(" in %s from %s", words.Duration(span), p.when(first))
	}
	hosts := map[string]bool{}
	for _, one := range b.failures {
		for host := range strings.SplitSeq(one.hosts.Value(), ",") {
			hosts[host] = true
		}
	}
	if delete(hosts, ""); len(hosts) > 0 {
		text += ", on " + words.Count(int64(len(hosts)), "host")
	}
	return text + ": " + b.cause.String()
}
