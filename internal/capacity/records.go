package capacity

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// record is a row of the table capacity, with the time for which it counts.
type record struct {
	span
	name              string
	cpus, gpus, nodes schemas.Int
	// isMaintenance is true of a reservation with that flag, and of a node that is down within one.
	isMaintenance bool
	// These are those of a reservation. Its hosts are sorted.
	ignoresJobs, lacksFlags bool
	hosts                   []string

	// isFinal says that its end is. seenAt is 0 if etl collect never found it.
	isFinal bool
	seenAt  float64
}

func compareStarts(a, b *record) int {
	return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.name, b.name))
}

// slurmRecords is what sacctmgr has said of a cluster.
type slurmRecords struct {
	sizes []*record
	// outages are the times in which the controller was down.
	registered, downs, outages, reservations timeline
	// reservationsNamed is by the name that an attempt gives. See [slurmRecords.keyOf].
	reservationsNamed map[string]timeline
	policy            load.Policy

	events, reserved knowledge
	lacksMaintenance bool
	// firstSeconds is the earliest start, and hourOriginSeconds that of some hour on the cluster's clock.
	firstSeconds, hourOriginSeconds float64
	// jobs runs from the first collected dump of jobs to the last word on any. Without such dumps it is all time.
	jobs span
}

func (s *slurmRecords) isEmpty() bool {
	return s.firstSeconds == forever && s.events.isEmpty() && s.reserved.isEmpty()
}

var recordColumns = []string{
	"kind", "name", "state", "start_time", "end_time", "cpus", "gpus", "nodes", "hosts", "end_is_final", "seen_time",
}

func readRecords(q query.Question, cluster *load.Cluster) (slurmRecords, error) {
	s := slurmRecords{policy: q.Policy, firstSeconds: forever, jobs: span{-forever, forever}}
	if covered := cluster.Inventory().Covered; len(covered) > 0 {
		s.jobs = spanOf(schemas.TimeOf(covered[0].From), schemas.TimeOf(covered[len(covered)-1].To))
		s.jobs.until = max(s.jobs.until, lastJobTime(cluster))
	}
	byKind, byHandUntil := map[string][]*record{}, -forever
	period := spanOf(q.Period.From(), q.Period.Until())
	for _, file := range cluster.Files(schemas.Capacities.Table) {
		err := load.Scan(schemas.Capacities, file, load.Query{Columns: recordColumns}, func(row *schemas.Capacity) error {
			r := recordOf(row)
			byKind[row.Kind] = append(byKind[row.Kind], r)
			s.firstSeconds = min(s.firstSeconds, r.from)
			if r.seenAt == 0 && r.isFinal {
				byHandUntil = max(byHandUntil, r.until)
			} else if r.seenAt == 0 {
				byHandUntil = max(byHandUntil, r.from)
			}
			s.lacksMaintenance = s.lacksMaintenance || r.lacksFlags && r.overlaps(period)
			return nil
		})
		if err != nil {
			return s, err
		}
	}
	var err error
	if s.events, s.reserved, err = readKnowledge(cluster, byHandUntil); err != nil {
		return s, err
	}
	s.lacksMaintenance = s.lacksMaintenance || s.events.isOnlyByHand() && s.reserved.isEmpty()
	s.arrange(byKind, period)
	if len(s.sizes) > 0 {
		_, offset := time.Unix(int64(s.sizes[len(s.sizes)-1].from), 0).In(q.Period.Zone).Zone()
		s.hourOriginSeconds = float64(-offset % hourSeconds)
	}
	return s, nil
}

func recordOf(row *schemas.Capacity) *record {
	r := &record{
		span: spanOf(row.StartTime, row.EndTime), name: row.Name,
		cpus: row.CPUs, gpus: row.GPUs, nodes: row.Nodes,
		isFinal: row.EndIsFinal.Value(), seenAt: unixSeconds(row.SeenTime),
	}
	if !row.EndTime.Valid() {
		r.until = forever
	}
	if row.Kind == schemas.CapacityReservation {
		flags := strings.Split(row.State, ",")
		r.isMaintenance, r.ignoresJobs = slices.Contains(flags, "MAINT"), slices.Contains(flags, "IGNORE_JOBS")
		r.lacksFlags = row.State == "" && r.seenAt == 0
		r.hosts = slices.Sorted(slices.Values(row.Hosts))
	} else {
		r.isMaintenance = strings.HasSuffix(row.State, "$")
	}
	return r
}

// arrange settles the ends of the records, and keeps those of the period.
func (s *slurmRecords) arrange(byKind map[string][]*record, period span) {
	for _, records := range byKind {
		slices.SortFunc(records, compareStarts)
	}
	sizes, downs := byKind[schemas.CapacitySize], byKind[schemas.CapacityDown]
	// The size counts for as long as the jobs are known, or else the time since the last dump would pass for idle.
	s.events.settleEnds(sizes, s.jobs.until)
	sizes = slices.DeleteFunc(sizes, func(r *record) bool { return r.length() <= 0 })
	s.events.settleEnds(downs, s.events.endSeconds)
	endAtNextSize(downs, sizes)
	fillCPUs(downs)
	s.reserved.settleEnds(byKind[schemas.CapacityReservation], s.reserved.endSeconds)

	var nodes, outages, reservations []*record
	for _, r := range downs {
		switch {
		case !r.overlaps(period) || r.isMaintenance: // sreport counts the reservation instead.
		case r.name == "":
			outages = append(outages, r)
		default:
			nodes = append(nodes, r)
		}
	}
	named := map[string][]*record{}
	for _, r := range byKind[schemas.CapacityReservation] {
		if r.overlaps(period) {
			key := s.keyOf(r.name)
			reservations, named[key] = append(reservations, r), append(named[key], r)
		}
	}
	s.sizes, s.registered = sizes, newTimeline(sizes)
	s.downs, s.outages = newTimeline(nodes), newTimeline(outages)
	s.reservations, s.reservationsNamed = newTimeline(reservations), map[string]timeline{}
	for key, records := range named {
		s.reservationsNamed[key] = newTimeline(records)
	}
}

// endAtNextSize ends what is open where the cluster's size changes, as slurmdbd does.
func endAtNextSize(downs, sizes []*record) {
	for _, r := range downs {
		if r.isFinal {
			continue
		}
		if next := slices.IndexFunc(sizes, func(size *record) bool { return size.from > r.from }); next >= 0 {
			r.until = min(r.until, sizes[next].from)
		}
	}
}

// fillCPUs gives a node that a dump without TRES shows the CPUs that another dump gives it.
func fillCPUs(downs []*record) {
	known := map[string]schemas.Int{}
	fill := func(_ int, r *record) bool {
		r.cpus = cmp.Or(r.cpus, known[r.name])
		known[r.name] = r.cpus
		return true
	}
	slices.All(downs)(fill)
	slices.Backward(downs)(fill)
}

// keyOf spells the name of a reservation the same in the table and in every attempt. etl forget
// takes a user's name out of it in the table and in that user's jobs, but not in those of others.
func (s *slurmRecords) keyOf(name string) string {
	for _, user := range s.policy.Forgotten {
		for at := 0; at+user.NameBytes <= len(name); at++ {
			if !strings.HasPrefix(name[at:], user.Pseudonym) && s.policy.Pseudonym(name[at:at+user.NameBytes]) == user.Pseudonym {
				name = name[:at] + user.Pseudonym + name[at+user.NameBytes:]
			}
			if strings.HasPrefix(name[at:], user.Pseudonym) {
				at += len(user.Pseudonym) - 1
			}
		}
	}
	return name
}
