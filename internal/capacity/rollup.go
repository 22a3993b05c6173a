package capacity

import (
	"slices"

	"github.com/joblake/joblake/schemas"
)

// This file follows slurmdbd's hourly rollup, from which sreport has its figures.

// rollup works out one hour of one cluster, or the part of it that is asked about.
type rollup struct {
	*Tally
	records *slurmRecords
	number  int64
	span
	// whole is all of the hour that lies in the period, for which the jobs were counted.
	whole span
}

func (t *Tally) rollupOf(records *slurmRecords, number int64, wanted span) rollup {
	from := records.hourOriginSeconds + float64(number)*hourSeconds
	return rollup{t, records, number, wanted, span{from, from + hourSeconds}.within(t.clusters.period)}
}

// used returns the core seconds of the jobs in a reservation, or of all during an outage.
func (h rollup) used(r *record) float64 {
	return h.Tally.within[r].in(h.number, h.span, h.whole.within(r.span))
}

// offered returns the core seconds of a record.
func (h rollup) offered(r *record) float64 {
	return float64(r.cpus.Value()) * r.within(h.span).length()
}

// idleReserved is each reservation's CPUs times its time, less its jobs'. A node that is down
// counts as idle in it.
func (t *Tally) idleReserved(records *slurmRecords, wanted span) schemas.Float {
	sum := 0.0
	for _, r := range records.reservations.overlapping(wanted) {
		if r.lacksCPUs() {
			return schemas.Float{}
		}
		idle := 0.0
		for number, during := range r.within(wanted).hours(records.hourOriginSeconds) {
			hour := t.rollupOf(records, number, during)
			idle += hour.offered(r) - hour.used(r)
		}
		sum += max(idle, 0) // The jobs of a FLEX reservation may use more than it has.
	}
	return schemas.FloatOf(sum)
}

// lacksCPUs is false for a reservation of licenses alone, which a dump shows without nodes but with flags.
func (r *record) lacksCPUs() bool { return !r.cpus.Valid() && (len(r.hosts) > 0 || r.lacksFlags) }

func (t *Tally) down(c *cluster, wanted span) schemas.Float {
	sum := 0.0
	for number, during := range wanted.hours(c.slurm.hourOriginSeconds) {
		hour := t.rollupOf(&c.slurm, number, during)
		seconds, isKnown := hour.down(t.unreserved[c].in(number, during, hour.whole))
		if !isKnown {
			return schemas.Float{}
		}
		sum += seconds
	}
	return schemas.FloatOf(sum)
}

// down returns sreport's Down plus its PLND Down, given the core seconds of the jobs outside reservations.
func (h rollup) down(allocated float64) (down float64, isKnown bool) {
	nodes, outages := h.records.downs.overlapping(h.span), h.records.outages.overlapping(h.span)
	reservations := h.records.reservations.overlapping(h.span)
	if slices.ContainsFunc(slices.Concat(nodes, outages), func(r *record) bool { return !r.cpus.Valid() }) {
		return 0, false
	}
	// left holds the core seconds of each reservation on nodes that are up.
	left := make([]float64, len(reservations))
	for i, r := range reservations {
		left[i] = h.offered(r)
	}
	size := h.size()
	for _, node := range nodes {
		down += float64(node.cpus.Value()) * h.nodeSeconds(node, size.span, reservations, left)
	}
	for i, r := range reservations {
		switch {
		case r.ignoresJobs:
			allocated += h.used(r)
		case r.isMaintenance && r.lacksCPUs():
			return 0, false
		case r.isMaintenance:
			down += left[i]
		default:
			allocated += left[i] // Others cannot use it, so it is allocated whether or not jobs run.
		}
	}
	for _, outage := range outages {
		idle := h.offered(outage) - h.used(outage)
		for _, node := range nodes {
			// Slurm takes off the whole cluster for as long as any node is down.
			idle -= size.cpus * max(node.within(outage.span).within(h.span).length(), 0)
		}
		down += max(idle, 0)
	}
	// Maintenance may overlap jobs and other reservations, and then only fills the rest.
	if size.coreSeconds > 0 {
		down = min(down, max(size.coreSeconds-allocated, 0))
	}
	return down, true
}

// nodeSeconds returns for how long Slurm counts a node as down, and takes that time out of left.
//
// Slurm counts the time in each reservation of the node, and then the whole time less its overlap
// with the last of them. If the two are apart, that overlap is minus the gap: a node that is down
// from 10:00 to 10:10 and reserved from 10:30 counts for 30 minutes. That is a flaw of the rollup,
// which is kept so that the figures equal sreport's.
func (h rollup) nodeSeconds(node *record, registered span, reservations []*record, left []float64) (seconds float64) {
	during, lastOverlap := node.within(h.span), 0.0
	for i, r := range reservations {
		if _, hasNode := slices.BinarySearch(r.hosts, node.name); !hasNode {
			continue
		}
		lastOverlap = during.within(r.span).length()
		if lastOverlap > 0 {
			seconds += lastOverlap
			left[i] = max(left[i]-lastOverlap*float64(node.cpus.Value()), 0)
		}
	}
	if !during.overlaps(registered) {
		return seconds
	}
	return seconds + max(during.within(registered).length()-lastOverlap, 0)
}

// hourSize is what the cluster had registered in an hour.
type hourSize struct {
	// span is the whole hour if no size is known.
	span
	coreSeconds float64
	// cpus is the last count.
	cpus float64
}

func (h rollup) size() hourSize {
	sizes := h.records.registered.overlapping(h.span)
	if len(sizes) == 0 {
		return hourSize{span: h.span}
	}
	last := sizes[len(sizes)-1]
	size := hourSize{span: span{sizes[0].from, last.until}.within(h.span), cpus: float64(last.cpus.Value())}
	for _, r := range sizes {
		size.coreSeconds += h.offered(r)
	}
	if slices.ContainsFunc(sizes, func(r *record) bool { return !r.cpus.Valid() }) {
		size.coreSeconds = 0
	}
	return size
}
