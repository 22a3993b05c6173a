package parse

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Rows of capacity belong to no job and no month. Each pass over a log sends all that it has,
// whatever months are asked for, and the commit puts them in the place of those it had before.

// CapacityKey brings together the rows that may be copies of each other: the sizes, the
// reservations, and those of each node. It leaves out a reservation's name, which etl forget may change.
func CapacityKey(row *schemas.Capacity) spill.Key {
	switch row.Kind {
	case schemas.CapacitySize:
		return spill.Key{}
	case schemas.CapacityReservation:
		return spill.Key{Low: 1}
	default:
		return spill.Key{High: 1, Low: xxh3.HashString(row.Name)}
	}
}

func (s *sink) Capacity(row *schemas.Capacity, line, end int64) {
	if err := transform.CompleteCapacity(row); err != nil {
		s.Reject(line, err.Error(), row.Name)
		return
	}
	s.advance(end)
	if !s.admits(row.SlurmCluster, false) {
		return
	}
	if s.capacity == nil {
		s.capacity = s.pass.task.capacity.borrow()
	}
	s.capacityRecords++
	s.capacityUntil = s.capacityUntil.Max(row.StartTime).Max(row.SeenTime)
	if row.EndIsFinal.Value() {
		s.capacityUntil = s.capacityUntil.Max(row.EndTime)
	}
	spill.Pack(s.capacity, s.pass.number.entry(CapacityKey(row)), schemas.Capacities, row)
}

// describeCapacity comes before the log's Slurm clusters are added up.
func (p *logPass) describeCapacity(result *logResult, outcome extract.Outcome) {
	held, listing := &result.Log.Capacity, outcome.Listing
	namesOthers := false
	for _, piece := range p.pieces {
		held.Records += piece.capacityRecords
		result.CapacityUntil = result.CapacityUntil.Max(piece.capacityUntil)
		namesOthers = namesOthers || len(piece.slurm.whole) > 0
	}
	result.Counts.CapacityRecords = max(held.Records-p.held.Capacity.Records, 0)

	// A dump says nothing of a cluster that it is not about.
	isAboutCluster := held.Records > 0 || !namesOthers
	if name, only := listing.SlurmCluster, p.task.Hints.OnlySlurmCluster; name != "" {
		p.pieces[0].slurm.note(name, false)
		isAboutCluster = only == "" || strings.EqualFold(name, only)
	}
	if !isAboutCluster {
		return
	}
	held.Kinds = listing.Kinds
	if !listing.To.IsZero() {
		held.FromUnix, held.ToUnix = listing.From.Unix(), listing.To.Unix()
	}
}
