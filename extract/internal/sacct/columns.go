package sacct

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/slurm"
)

// column is one of sacct's --format fields.
type column struct {
	name  string
	field slurm.Field
	shape shape
}

var typedColumns = map[string]slurm.Field{
	"JobID": slurm.JobID, "JobIDRaw": slurm.RawJobID, "JobName": slurm.JobName,
	"User": slurm.User, "Group": slurm.Group, "Account": slurm.Account, "Partition": slurm.Partition,
	"QOS": slurm.QOS, "Cluster": slurm.Cluster, "WorkDir": slurm.WorkDir, "SubmitLine": slurm.SubmitLine,
	"Reservation": slurm.Reservation, "WCKey": slurm.WCKey, "Reason": slurm.Reason, "StdErr": slurm.StdErr,
	"ConsumedEnergy": slurm.Energy, "ConsumedEnergyRaw": slurm.Energy,
	"State": slurm.State, "ExitCode": slurm.ExitCode, "Restarts": slurm.Restarts,
	"Submit": slurm.Submit, "Eligible": slurm.Eligible, "Start": slurm.Start, "End": slurm.End,
	"Elapsed": slurm.Elapsed, "ElapsedRaw": slurm.ElapsedSeconds, "Suspended": slurm.Suspended,
	"Timelimit": slurm.TimeLimit, "TimelimitRaw": slurm.TimeLimitMinutes,
	"NodeList": slurm.NodeList, "FailedNode": slurm.FailedNode, "NCPUS": slurm.CPUs, "AllocCPUS": slurm.CPUs,
	"NNodes": slurm.Nodes, "AllocNodes": slurm.Nodes, "ReqCPUS": slurm.ReqCPUs, "ReqNodes": slurm.ReqNodes,
	"ReqMem": slurm.ReqMem, "ReqTRES": slurm.ReqTRES, "AllocTRES": slurm.AllocTRES, "AllocGRES": slurm.AllocGRES,
	"TotalCPU": slurm.TotalCPU, "UserCPU": slurm.UserCPU, "SystemCPU": slurm.SystemCPU,
	"NTasks": slurm.Tasks, "MaxRSS": slurm.MaxRSS,
	"TRESUsageInTot": slurm.UsageIn, "TRESUsageOutTot": slurm.UsageOut,
	"AveDiskRead": slurm.AveDiskRead, "AveDiskWrite": slurm.AveDiskWrite,
	"MaxDiskRead": slurm.MaxDiskRead, "MaxDiskWrite": slurm.MaxDiskWrite,
}

// The columns of releases 17.02 to 26.05.
var columnsByShape = map[shape]string{
	shapeID:    `JobID JobIDRaw`,
	shapeTime:  `Submit Eligible Start End`,
	shapeState: `State`,
	shapeExit:  `ExitCode DerivedExitCode`,
	shapeDuration: `Elapsed Suspended Timelimit TotalCPU UserCPU SystemCPU CPUTime AveCPU MinCPU
		Reserved ResvCPU Planned PlannedCPU`,
	shapeQuantity: `AllocCPUS AllocNodes AssocID AveCPUFreq AveDiskRead AveDiskWrite AvePages AveRSS AveVMSize
		ConsumedEnergy ConsumedEnergyRaw CPUTimeRAW DBIndex ElapsedRaw GID MaxDiskRead MaxDiskReadTask MaxDiskWrite
		MaxDiskWriteTask MaxPages MaxPagesTask MaxRSS MaxRSSTask MaxVMSize MaxVMSizeTask MinCPUTask NCPUS NNodes
		NTasks PlannedCPURAW Priority QOSRAW ReqCPUS ReqMem ReqNodes ReservationId Restarts ResvCPURAW SegmentSize
		TimelimitRaw UID WCKeyID`,
	shapeWord: `Account BlockID Cluster Exclusive FailedNode Group Layout MaxDiskReadNode MaxDiskWriteNode
		MaxPagesNode MaxRSSNode MaxVMSizeNode McsLabel MinCPUNode OriginalSLUID OverSubscribe QOS Reason ReqCPUFreq
		ReqCPUFreqGov ReqCPUFreqMax ReqCPUFreqMin Reservation SLUID User WCKey`,
	shapeList:  `Partition Flags Licenses QOSREQ ReqReservation`,
	shapeGRES:  `AllocGRES ReqGRES`,
	shapeNodes: `NodeList`,
	shapeTRES: `AllocTRES ReqTRES TRESUsageInAve TRESUsageInMax TRESUsageInMaxNode TRESUsageInMaxTask TRESUsageInMin
		TRESUsageInMinNode TRESUsageInMinTask TRESUsageInTot TRESUsageOutAve TRESUsageOutMax TRESUsageOutMaxNode
		TRESUsageOutMaxTask TRESUsageOutMin TRESUsageOutMinNode TRESUsageOutMinTask TRESUsageOutTot`,
	shapeConstraints: `Constraints`,
	shapeName:        `JobName StdErr StdIn StdOut`,
	shapePath:        `WorkDir Container`,
	shapeProse:       `AdminComment Comment Extra SubmitLine SystemComment`,
}

// knownColumns is keyed by the name in lower case.
var knownColumns = func() map[string]column {
	known := make(map[string]column)
	for shape, names := range columnsByShape {
		for name := range strings.FieldsSeq(names) {
			known[strings.ToLower(name)] = column{name: name, field: typedColumns[name], shape: shape}
		}
	}
	return known
}()

// findColumn looks up a name in any letter case.
func findColumn(name string) (column, bool) {
	var lower [24]byte
	if len(name) > len(lower) {
		return column{}, false
	}
	for i := range len(name) {
		lower[i] = name[i]
		if name[i]-'A' <= 'Z'-'A' {
			lower[i] += 'a' - 'A'
		}
	}
	found, ok := knownColumns[string(lower[:len(name)])]
	return found, ok
}

// completeColumn looks up a name that may be cut short, as it is by a narrow
// column and as --format allows.
func completeColumn(prefix string) (found column, ok bool) {
	found, ok = findColumn(prefix)
	if ok || prefix == "" {
		return found, ok
	}
	prefix = strings.ToLower(strings.TrimSuffix(prefix, "+"))
	matches := 0
	for name, candidate := range knownColumns {
		if strings.HasPrefix(name, prefix) {
			found, matches = candidate, matches+1
		}
	}
	return found, matches == 1
}
