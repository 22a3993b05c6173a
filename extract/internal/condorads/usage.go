package condorads

import (
	"cmp"

	"github.com/joblake/joblake/extract/internal/condorevent"
	"github.com/joblake/joblake/schemas"
)

// schedulerUniverse is the JobUniverse of a job that runs with nothing to measure it, as DAGMan does.
const schedulerUniverse = "7"

// fillFiles fills in the job's error file, its transfers, and the disk that it asks for.
func (j *job) fillFiles() {
	event := j.event
	event.StderrPath = j.takeText("Err")
	event.TotalInputBytes, event.TotalOutputBytes = j.takeBytes("BytesRecvd"), j.takeBytes("BytesSent")
	event.RequestDiskBytes = condorevent.KnownBytes(j.takeCount("RequestDisk", bytesPerKiB))
}

// fillUsage fills in the disk and the GPUs that the latest attempt used.
func (j *job) fillUsage() {
	event, universe := j.event, j.ad.Get("JobUniverse")
	// Until something measures it, DiskUsage is the estimate at submission.
	if universe != schedulerUniverse {
		event.DiskBytes = condorevent.KnownBytes(j.takeCount(j.exactDiskName(), bytesPerKiB))
	}
	event.GPUMemoryBytes = condorevent.GPUMemoryBytes(j.takeAmount("GPUsMemoryUsage"))
	// A parallel job's ad has the use of one slot's GPUs, which would be set against those of all.
	if universe != parallelUniverse {
		event.MeanBusyGPUs = cmp.Or(j.takeAmount("GPUsAverageUsage"), j.amount("GPUsUsage"))
	}
}

// exactDiskName chooses between two attributes. The schedd rounds DiskUsage up, and keeps
// the exact figure beside it. In an epoch ad that one is left from before the attempt.
func (j *job) exactDiskName() string {
	if j.event.EventSubtype != schemas.SubtypeEpoch && j.amount("DiskUsage_RAW").Valid() {
		return "DiskUsage_RAW"
	}
	return "DiskUsage"
}
