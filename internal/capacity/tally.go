package capacity

import (
	"maps"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// AttemptColumns are those that a scan for a [Tally] must read, besides the usage.
var AttemptColumns = []string{"reservation"}

// Tally is what ran beside the downtime and within the reservations. It must be given all jobs
// of the period. Each part of a scan needs its own.
type Tally struct {
	clusters *Clusters
	// unreserved holds the core seconds of the jobs outside reservations, by cluster.
	unreserved map[*cluster]hourly
	// within holds those of the jobs in each reservation, and of all jobs during each outage.
	within map[*record]hourly
	// hasOlderJobs is true of a cluster with attempts that ended before etl collect began.
	hasOlderJobs map[*cluster]bool
	// keys remembers [slurmRecords.keyOf].
	keys map[string]string
}

// NewTally returns that of no job.
func (c *Clusters) NewTally() *Tally {
	return &Tally{
		clusters: c, unreserved: map[*cluster]hourly{}, within: map[*record]hourly{},
		hasOlderJobs: map[*cluster]bool{}, keys: map[string]string{},
	}
}

// Add adds all attempts of a job.
func (t *Tally) Add(job *query.Job) {
	c := t.clusters.byName[job.Cluster]
	if c == nil {
		return
	}
	for i := range job.Attempts {
		attempt := &job.Attempts[i]
		ranSeconds := attempt.WallSeconds.Value() + attempt.SuspendedSeconds.Value()
		from := unixSeconds(attempt.StartTime)
		ran := span{from, from + ranSeconds}.within(t.clusters.period)
		if !attempt.StartTime.Valid() || attempt.WallSeconds.Value() <= 0 || ran.length() <= 0 {
			continue
		}
		if attempt.EndTime.Valid() && unixSeconds(attempt.EndTime) < c.slurm.jobs.from {
			t.hasOlderJobs[c] = true
		}
		if c.slurm.isEmpty() {
			continue
		}
		// A suspended job keeps its place in a reservation, but sreport does not count it as allocated.
		cpus := attempt.CoreSeconds.Value() / attempt.WallSeconds.Value()
		reservations, isReserved := c.slurm.reservationsNamed[t.keyOf(c, attempt.Reservation)]
		if !isReserved {
			add(t.unreserved, c, ran, attempt.CoreSeconds.Value()/ranSeconds, c.slurm.hourOriginSeconds)
		}
		for _, records := range [...]timeline{reservations, c.slurm.outages} {
			for _, r := range records.overlapping(ran) {
				add(t.within, r, ran.within(r.span), cpus, c.slurm.hourOriginSeconds)
			}
		}
	}
}

func (t *Tally) keyOf(c *cluster, reservation string) string {
	if reservation == "" || len(c.slurm.policy.Forgotten) == 0 {
		return reservation
	}
	if _, isKnown := t.keys[reservation]; !isKnown {
		t.keys[reservation] = c.slurm.keyOf(reservation)
	}
	return t.keys[reservation]
}

// Merge adds the tally of another part, which must not be used again.
func (t *Tally) Merge(part *Tally) {
	merge(t.unreserved, part.unreserved)
	merge(t.within, part.within)
	maps.Copy(t.hasOlderJobs, part.hasOlderJobs)
}

// LacksJobs reports whether a cluster was there in a span before its jobs were first collected,
// and no other log has the jobs of that time. It then seems idle.
func (t *Tally) LacksJobs(cluster string, from, until schemas.Time) bool {
	c := t.clusters.byName[cluster]
	if c == nil || t.hasOlderJobs[c] {
		return false
	}
	uncollected := spanOf(from, until).within(span{-forever, c.slurm.jobs.from})
	return uncollected.length() > 0 && c.cores.isInstalled(uncollected)
}

// Of returns the amounts of a whole cluster in a span of the period. Slurm settles its accounts
// by the hour, so the amounts of whole hours or days add up, and those of shorter spans nearly do.
func (t *Tally) Of(cluster string, from, until schemas.Time) Amounts {
	amounts := t.clusters.Size(cluster, from, until)
	c, wanted := t.clusters.byName[cluster], spanOf(from, until)
	if c == nil || wanted.length() <= 0 || !amounts.CoreSeconds.Valid() && wanted.until <= c.slurm.firstSeconds {
		return amounts
	}
	records := &c.slurm
	if len(records.sizes) > 0 && records.sizes[0].from == records.firstSeconds && records.firstSeconds < wanted.until {
		wanted.from = max(wanted.from, records.firstSeconds) // Nothing was down before the cluster was there.
	}
	if records.reserved.holds(wanted) && !t.LacksJobs(cluster, from, until) {
		amounts.IdleReservedCoreSeconds = t.idleReserved(records, wanted)
	}
	// If etl collect was not shown the reservations, the time of maintenance is unknown.
	if records.events.holds(wanted) && (records.reserved.holds(wanted) || records.events.isOnlyByHand()) {
		amounts.DownCoreSeconds = t.down(c, wanted)
	}
	return amounts
}

// hourly holds core seconds by the number of the hour. It is by day first, so that a
// long job costs few look-ups.
type hourly map[int64]*[24]float64

func add[K comparable](sums map[K]hourly, key K, ran span, cpus, hourOriginSeconds float64) {
	days := sums[key]
	if days == nil {
		days = hourly{}
		sums[key] = days
	}
	var day *[24]float64
	for hour, during := range ran.hours(hourOriginSeconds) {
		if day == nil || hour%24 == 0 {
			day = query.Entry(days, hour/24)
		}
		day[hour%24] += cpus * during.length()
	}
}

// in returns the core seconds of a part of an hour, given the part for which they were counted.
func (h hourly) in(hour int64, wanted, counted span) float64 {
	day := h[hour/24]
	if day == nil || !wanted.overlaps(counted) {
		return 0
	}
	return day[hour%24] * wanted.within(counted).length() / counted.length()
}

func merge[K comparable](sums, parts map[K]hourly) {
	for key, part := range parts {
		if sums[key] == nil {
			sums[key] = part
			continue
		}
		for number, added := range part {
			day := query.Entry(sums[key], number)
			for hour := range day {
				day[hour] += added[hour]
			}
		}
	}
}
