package capacity

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// knowledge says for which time the lake has all node events, or all reservations. In other
// time, the lack of a record does not mean that nothing was down or reserved.
type knowledge struct {
	// collected is the time of the dumps of etl collect, and known adds what may be taken as listed.
	collected, known []span
	hasDumpByHand    bool
	// endSeconds is where what is still open stops counting.
	endSeconds float64
}

func (k *knowledge) isEmpty() bool { return len(k.known) == 0 }

func (k *knowledge) isOnlyByHand() bool { return k.hasDumpByHand && len(k.collected) == 0 }

func (k *knowledge) holds(wanted span) bool {
	return slices.ContainsFunc(k.known, func(s span) bool { return s.from <= wanted.from && wanted.until <= s.until })
}

// listingKinds are the values of capacity_kinds, in order.
var listingKinds = []string{"down", "down,reservation", "reservation"}

// readKnowledge takes the latest moment that the rows which only dumps made by hand have show to have passed.
func readKnowledge(cluster *load.Cluster, byHandUntil float64) (events, reserved knowledge, _ error) {
	byKind := map[string]*knowledge{schemas.CapacityDown: &events, schemas.CapacityReservation: &reserved}
	listings := load.Query{
		Columns: []string{"capacity_kinds", "capacity_from", "capacity_to", "status"},
		Match:   &load.TextMatch{Columns: []string{"capacity_kinds"}, Texts: listingKinds},
	}
	for _, file := range cluster.Files(schemas.Sources.Table) {
		err := load.Scan(schemas.Sources, file, listings, func(source *schemas.Source) error {
			for kind := range strings.SplitSeq(source.CapacityKinds, ",") {
				if k := byKind[kind]; source.CapacityTo.Valid() {
					k.collected = append(k.collected, spanOf(source.CapacityFrom, source.CapacityTo))
				} else if source.Status == schemas.SourceLoaded {
					k.hasDumpByHand = true
				}
			}
			return nil
		})
		if err != nil {
			return events, reserved, err
		}
	}
	// A dump made by hand states no span, and is taken to list all time, as one of sacct is. But beside
	// jobs that etl collect brings each night, it is more likely old, and reaches only as far as it shows.
	if len(cluster.Inventory().Covered) == 0 {
		byHandUntil = forever
	}
	jobsUntil := lastJobTime(cluster)
	events.settle(byHandUntil, jobsUntil)
	reserved.settle(byHandUntil, jobsUntil)
	return events, reserved, nil
}

func lastJobTime(cluster *load.Cluster) float64 {
	var latest schemas.Time
	for _, file := range cluster.Files(schemas.Jobs.Table) {
		_, last, _ := file.Times()
		latest = latest.Max(last)
	}
	return unixSeconds(latest)
}

// settle works out the known time. What follows the last dump is as far from being loaded as
// its jobs are, so like them it adds nothing yet. It is unknown only if jobs go on for over a day.
func (k *knowledge) settle(byHandUntil, jobsUntil float64) {
	k.collected = joinSpans(k.collected)
	k.known, k.endSeconds = slices.Clone(k.collected), forever
	if k.hasDumpByHand {
		k.known = joinSpans(append(k.known, span{-forever, byHandUntil}))
	}
	if k.isEmpty() {
		return
	}
	last := &k.known[len(k.known)-1]
	if len(k.collected) > 0 && k.collected[len(k.collected)-1].until == last.until {
		k.endSeconds = last.until
	}
	if jobsUntil <= last.until+daySeconds {
		last.until = forever
	}
}

// settleEnds gives each of some records, which are in order, the end up to which it counts.
// What is still open stops at endSeconds.
func (k *knowledge) settleEnds(records []*record, endSeconds float64) {
	nextStart := map[string]float64{}
	for _, r := range slices.Backward(records) {
		if !r.isFinal {
			r.until = max(r.until, r.seenAt) // It was still there, whatever had been planned.
		}
		// A dump of etl collect lists all of its time, so a record that it lacks was not there. Such is
		// a future reservation that was deleted, or an event whose end fell into a gap between dumps.
		if !r.isFinal || r.seenAt == 0 {
			r.until = min(r.until, k.firstCollectedAfter(max(r.from, r.seenAt)))
		}
		if r.length() <= 0 {
			continue
		}
		if next, hasNext := nextStart[r.name]; hasNext && !r.isFinal {
			r.until = min(r.until, next)
		}
		if !r.isFinal {
			r.until = min(r.until, endSeconds)
		}
		nextStart[r.name] = r.from
	}
}

// firstCollectedAfter returns the first moment from a given one on that a dump of etl collect lists.
func (k *knowledge) firstCollectedAfter(moment float64) float64 {
	for _, s := range k.collected {
		if s.until > moment {
			return max(s.from, moment)
		}
	}
	return forever
}
