package sacct

import (
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/extract/internal/slurm"
)

const (
	usualWidth = 10
	maxWidth   = 1 << 16
)

// columnsByWidth has the columns that sacct prints in another width than the usual one.
// These are the same from 17.11 to 26.05. DBIndex is left out, since its width has changed.
var columnsByWidth = map[int]string{
	6:  `GID QOSRAW UID`,
	7:  `AssocID`,
	8:  `ExitCode FailedNode MaxPages NNodes NTasks ReqCPUS ReqNodes ReservationId Restarts`,
	9:  `Group Layout User`,
	11: `SegmentSize`,
	12: `AllocGRES JobID JobIDRaw MaxDiskRead MaxDiskWrite MaxPagesNode McsLabel ReqGRES`,
	13: `PlannedCPURAW ReqCPUFreqGov ReqCPUFreqMax ReqCPUFreqMin`,
	14: `AveDiskRead AveDiskWrite Comment ConsumedEnergy Exclusive Extra MaxPagesTask MaxVMSizeNode MaxVMSizeTask
		OriginalSLUID OverSubscribe SLUID TRESUsageInAve TRESUsageInMax TRESUsageInMin TRESUsageInTot`,
	15: `AdminComment DerivedExitCode MaxDiskReadNode MaxDiskReadTask NodeList SystemComment
		TRESUsageOutAve TRESUsageOutMax TRESUsageOutMin TRESUsageOutTot`,
	16: `BlockID MaxDiskWriteNode MaxDiskWriteTask`,
	17: `ConsumedEnergyRaw`,
	18: `TRESUsageInMaxNode TRESUsageInMaxTask TRESUsageInMinNode TRESUsageInMinTask`,
	19: `Constraints Container Eligible End Flags Start Submit
		TRESUsageOutMaxNode TRESUsageOutMaxTask TRESUsageOutMinNode TRESUsageOutMinTask`,
	20: `ReqReservation Reservation StdErr StdIn StdOut SubmitLine WorkDir`,
	22: `Reason`,
}

// widthOf returns the width of a column that the user has named as given, such as "jobname%-30".
func widthOf(column column, given string) int {
	_, suffix, _ := strings.Cut(given, "%")
	if width, err := strconv.Atoi(suffix); err == nil && width != 0 && width > -maxWidth && width < maxWidth {
		return max(width, -width)
	}
	for width, names := range columnsByWidth {
		if slices.Contains(strings.Fields(names), column.name) {
			return width
		}
	}
	return usualWidth
}

// fixedLayout returns the layout of sacct --noheader without -P, for the user's names of columns.
func fixedLayout(columns []column, names []string) *layout {
	l, from := newLayout(columns, ""), 0
	for i, column := range columns {
		to := from + widthOf(column, names[i])
		l.spans, from = append(l.spans, span{from, to}), to+1
	}
	return l
}

// cutFixedStrictly takes a row only if each whole value has its column's shape, and it has
// a time if the layout does.
func (c *cutter) cutFixedStrictly(l *layout, next line) bool {
	if !c.cutFixed(l, next.text, next.indent) {
		return false
	}
	hasTime := l.isTimeless
	for i, column := range l.columns {
		value := c.values[i]
		isCut := strings.HasSuffix(value, "+") && len(value) == l.spans[i].to-l.spans[i].from
		if !isCut && !column.shape.holds(value) {
			return false
		}
		hasTime = hasTime || column.shape == shapeTime && slurm.IsTime(value)
	}
	return hasTime
}
