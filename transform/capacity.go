package transform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/slurm"
)

// CompleteCapacity expands the node list of a row that was just read.
func CompleteCapacity(row *schemas.Capacity) error {
	if len(row.Hosts) == 0 {
		return nil
	}
	hosts, err := slurm.ExpandHosts(row.Hosts[0])
	row.Hosts, row.Nodes = hosts, schemas.IntOf(int64(len(hosts)))
	return err
}

// compareCapacity orders rows by their identity, which is Slurm's own: a node, a reservation's
// name or the cluster has one record for each start.
func compareCapacity(a, b *schemas.Capacity) int {
	return cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name), a.StartTime.Compare(b.StartTime))
}

// MergeCapacity makes one row of the copies of each record, and returns them in order. The
// result does not depend on the order of the rows, nor on which of them were merged before.
// It reuses rows. zones chooses among the copies that were read in different zones.
func MergeCapacity(rows []*schemas.Capacity, zones ZoneChoice) []*schemas.Capacity {
	slices.SortFunc(rows, compareCapacity)
	merged := rows[:0]
	for _, row := range rows {
		if last := len(merged) - 1; last >= 0 && compareCapacity(merged[last], row) == 0 {
			mergeCopy(merged[last], row)
		} else {
			merged = append(merged, row)
		}
	}
	merged = zones.joinShifted(merged)
	for _, row := range merged {
		SetCapacitySources(row, CapacitySources(row))
	}
	return merged
}

// CapacitySources returns the ids of all logs that hold a row.
func CapacitySources(row *schemas.Capacity) []string {
	return append([]string{row.SourceID}, row.SourceCopies...)
}

// SetCapacitySources takes at least one id.
func SetCapacitySources(row *schemas.Capacity, ids []string) {
	slices.Sort(ids)
	ids = slices.Compact(ids)
	row.SourceID, row.SourceCopies = ids[0], nil
	if len(ids) > 1 {
		row.SourceCopies = ids[1:]
	}
}

// mergeCopy lets a value beat NULL. Of two values the longer or larger wins, since a dump may
// be cut short, and marks a state in maintenance only if it has StateRaw.
func mergeCopy(row, other *schemas.Capacity) {
	if compareEnds(other, row) > 0 {
		row.EndTime, row.EndIsFinal = other.EndTime, other.EndIsFinal
		row.UnusedSeconds = other.UnusedSeconds
	}
	row.State = longer(row.State, other.State)
	row.Reason = longer(row.Reason, other.Reason)
	row.SlurmCluster = longer(row.SlurmCluster, other.SlurmCluster)
	row.CPUs = row.CPUs.Max(other.CPUs)
	row.GPUs = row.GPUs.Max(other.GPUs)
	row.Nodes = row.Nodes.Max(other.Nodes)
	if cmp.Or(len(other.Hosts)-len(row.Hosts), slices.Compare(other.Hosts, row.Hosts)) > 0 {
		row.Hosts = other.Hosts
	}
	row.SeenTime = row.SeenTime.Max(other.SeenTime)
	if row.UTCOffsetSeconds.Valid() && other.UTCOffsetSeconds.Valid() {
		row.UTCOffsetSeconds = row.UTCOffsetSeconds.Max(other.UTCOffsetSeconds)
	} else {
		row.UTCOffsetSeconds = schemas.Int{}
	}
	row.SourceCopies = append(row.SourceCopies, CapacitySources(other)...)
}

func longer(a, b string) string {
	if cmp.Or(len(a)-len(b), strings.Compare(a, b)) < 0 {
		return b
	}
	return a
}

// compareEnds is positive if a has the better end. A known end beats none, and a final one a plan.
// Of two final ends the later wins, since Slurm opens an event again after some restarts. Of two
// plans that of the later dump wins, as far as UnusedWall tells, and else the earlier, since
// reservations are more often deleted than extended.
func compareEnds(a, b *schemas.Capacity) int {
	if order := cmp.Compare(endRank(a), endRank(b)); order != 0 || a.EndIsFinal.Value() {
		return cmp.Or(order, a.EndTime.Compare(b.EndTime))
	}
	unused := func(row *schemas.Capacity) float64 { return cmp.Or(row.UnusedSeconds, schemas.FloatOf(-1)).Value() }
	return cmp.Or(cmp.Compare(unused(a), unused(b)), b.EndTime.Compare(a.EndTime))
}

func endRank(row *schemas.Capacity) int {
	switch {
	case !row.EndTime.Valid():
		return 0
	case !row.EndIsFinal.Value():
		return 1
	default:
		return 2
	}
}
