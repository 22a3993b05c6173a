package sacctmgr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

const endsBeforeStart = "the record ends before it starts"

// emit sends the row that some cells give, or rejects them.
func (p *parser) emit(cells []string, block *record.Block, start record.Position, out *record.Output) error {
	cell := func(wanted column) string { return record.Lasting(p.layout.cell(cells, wanted)) }
	row := schemas.Capacity{Reason: cell(freeText), SlurmCluster: strings.ToLower(cell(cluster))}
	fault, err := p.setTimes(&row, cell(timeStart), cell(timeEnd))
	if err != nil {
		return err
	}
	var isPossible bool
	row.CPUs, row.GPUs, row.Nodes, isPossible = slurm.CountResources(cell(tres))
	row.CPUs = cmp.Or(row.CPUs, slurm.ParseCount(cell(cpuCount)))
	if !isPossible || row.CPUs.Value() >= record.ImpossibleCount {
		fault = "the record has a count of CPUs, GPUs or nodes that cannot be true"
	}
	if fault == endsBeforeStart && p.kind == schemas.CapacityReservation {
		return nil // A controller that restarts writes this for one that ended meanwhile. It held at no time.
	}
	if fault != "" {
		out.Reject(block, start, fault)
		return nil
	}
	if p.kind == schemas.CapacityReservation {
		p.describeReservation(&row, cell)
	} else {
		describeEvent(&row, cell)
	}
	if p.dump != nil {
		row.SeenTime = p.dump.made
	}
	out.EmitCapacity(&row, block, start)
	return nil
}

// setTimes returns why the record must be rejected, if it must.
func (p *parser) setTimes(row *schemas.Capacity, startText, endText string) (fault string, _ error) {
	startStamp, err := p.dates.Read(startText, p.clock)
	if err != nil {
		return "", err
	}
	row.StartTime = p.clock.Read(startStamp).Early
	isLegible := row.StartTime.Valid()
	if !strings.EqualFold(endText, unknownTime) {
		endStamp, err := p.dates.Read(endText, p.clock)
		if err != nil {
			return "", err
		}
		row.EndTime = firstFrom(p.clock.Read(endStamp), row.StartTime)
		isLegible = isLegible && row.EndTime.Valid()
	}
	switch {
	case !isLegible:
		return "the record has a time that cannot be read; leave SLURM_TIME_FORMAT unset", nil
	case record.IsImpossibleTime(row.StartTime) || record.IsImpossibleTime(row.EndTime):
		return "the record's time is Unix time 0, or not in the years 1970 to 2199", nil
	case row.EndTime.Valid() && row.EndTime.Before(row.StartTime):
		return endsBeforeStart, nil
	}
	if !startStamp.Exact {
		row.UTCOffsetSeconds = p.clock.OffsetAt(row.StartTime)
	}
	return "", nil
}

// firstFrom returns the first reading of a moment in the repeated autumn hour that is not before floor.
func firstFrom(moment clock.Moment, floor schemas.Time) schemas.Time {
	if moment.Early.Before(floor) {
		return moment.Late
	}
	return moment.Early
}

func describeEvent(row *schemas.Capacity, cell func(column) string) {
	// With TrackSlurmctldDown, slurmdbd gives this reason to an event of the whole cluster.
	const controllerDown = "slurmctld disconnect"
	raw := quantity.Number(cell(stateRaw))
	row.Kind, row.Name = schemas.CapacityDown, cell(nodeName)
	switch {
	case row.Name != "":
		row.State, row.Nodes = nodeState(strings.ToUpper(cell(state)), raw.Value()), schemas.IntOf(1)
	case raw.Value() != 0 || row.Reason == controllerDown:
		row.State = "DOWN"
	default:
		row.Kind, row.Reason = schemas.CapacitySize, ""
	}
	if row.EndTime.Valid() {
		row.EndIsFinal = schemas.BoolOf(true)
	}
}

// nodeState marks with Slurm's $ every state of a node in a maintenance reservation, which
// sreport does not count. Slurm's own word hides that in some, such as MAINT and INVAL.
func nodeState(text string, raw int64) string {
	const maintenanceBit = 1 << 15
	isInMaintenance := raw&maintenanceBit != 0 || strings.HasPrefix(text, "MAINT")
	if isInMaintenance && !strings.HasSuffix(text, "$") {
		return text + "$"
	}
	return text
}

func (p *parser) describeReservation(row *schemas.Capacity, cell func(column) string) {
	row.Kind, row.Name = schemas.CapacityReservation, cell(name)
	row.State = strings.ToUpper(cell(flags))
	if nodes := cell(nodeName); nodes != "" && nodes != "(null)" {
		row.Hosts = []string{nodes}
	}
	// Slurm stores the planned end, and changes it when the reservation is extended or deleted.
	switch {
	case !row.EndTime.Valid():
	case p.dump == nil:
		row.EndIsFinal = schemas.BoolOf(false)
		if seconds, err := strconv.ParseFloat(cell(unusedWall), 64); err == nil {
			row.UnusedSeconds = schemas.FloatOf(seconds)
		}
	case p.dump.made.Before(row.EndTime):
		row.EndTime = schemas.Time{}
	default:
		row.EndIsFinal = schemas.BoolOf(true)
	}
}
