package usage

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/capacity"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
)

// daysByCluster has the first and the last of some days of each cluster.
type daysByCluster map[string]calendar.Days

func (d daysByCluster) add(cluster string, days calendar.Days) {
	if known, isKnown := d[cluster]; isKnown {
		days = days.Including(known)
	}
	d[cluster] = days
}

// String gives "hpc (2025-03-01 to 2025-03-09), gpu (2025-03-04)".
func (d daysByCluster) String() string {
	var texts []string
	for _, cluster := range slices.Sorted(maps.Keys(d)) {
		days := slices.Compact([]string{d[cluster].First.String(), d[cluster].Last.String()})
		texts = append(texts, fmt.Sprintf("%s (%s)", cluster, strings.Join(days, " to ")))
	}
	return strings.Join(texts, ", ")
}

// offerAndNote offers capacity to the first grouping, and notes in the summary what that lacks.
func (t *Tally) offerAndNote(groups *query.Groups[Sum], now time.Time, s *Summary) {
	sharing, clusters := t.plan.groupings[0].sharing, t.plan.clusters
	withoutJobs, withoutDowntime, withoutMaintenance := daysByCluster{}, daysByCluster{}, map[string]bool{}
	t.offer(groups, sharing, now, func(row *query.Row, amounts capacity.Amounts) {
		if day := t.plan.periodOf(row.Day); t.capacity.LacksJobs(row.Job.Cluster, day.From(), day.Until()) {
			withoutJobs.add(row.Job.Cluster, calendar.Days{First: row.Day, Last: row.Day})
		}
		switch dumped := clusters.Dumped(row.Job.Cluster); {
		case sharing.tellsQueuesApart || !dumped.Any:
		case !amounts.DownCoreSeconds.Valid():
			withoutDowntime.add(row.Job.Cluster, calendar.Days{First: row.Day, Last: row.Day})
		case dumped.LacksMaintenance:
			withoutMaintenance[row.Job.Cluster] = true
		}
	})

	caution := func(subject, format string, args ...any) {
		if subject != "" {
			s.capacityCautions = append(s.capacityCautions, fmt.Sprintf(format, append([]any{subject}, args...)...))
		}
	}
	caution(t.withoutSize.String(), "no size is known of %s, so the share of capacity leaves out the hours there; "+
		"etl collect slurm or a row in %s gives it", site.CapacityFile)
	caution(strings.Join(t.plan.notInLake, ", "), "the lake has no cluster %s, so the share of capacity leaves out those rows of %s",
		site.CapacityFile)
	caution(withoutJobs.String(), "the jobs of %s were not collected, so the share of capacity may be too low; "+
		"etl collect slurm --from fetches them")
	caution(withoutDowntime.String(), "the downtime of %s is unknown, since no dump has all node events and reservations "+
		"of that time with their TRES; etl collect slurm, without --quiet, fetches them or says why it cannot")
	caution(strings.Join(slices.Sorted(maps.Keys(withoutMaintenance)), ", "), "the downtime of %s may lack maintenance; "+
		"load a dump of sacctmgr show reservation that has Flags, NodeName and TRES")
}
