package htcondor

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// addUsage gives an attempt what its closer or its ad says of its transfers, disk and GPUs.
func addUsage(attempt *schemas.Attempt, e *schemas.Event) {
	attempt.InputBytes = attempt.InputBytes.Max(e.InputBytes)
	attempt.OutputBytes = attempt.OutputBytes.Max(e.OutputBytes)
	attempt.PeakDiskBytes = attempt.PeakDiskBytes.Max(e.DiskBytes)
	attempt.PeakGPUMemoryBytes = attempt.PeakGPUMemoryBytes.Max(e.GPUMemoryBytes)
	// The mean of a running attempt is only that so far.
	if !isAd(e) || e.EndTime.Valid() || !attempt.EndTime.Valid() {
		fold.Update(&attempt.GPUEfficiency, fold.ShareOfGPUs(e.MeanBusyGPUs, cmp.Or(e.AllocGPUs, attempt.AllocGPUs)))
	}
}

// addBytesBetween gives an attempt its share of an ad's bytes, which are those of all
// attempts so far. earlier is the ad of the attempt before, or nil.
func addBytesBetween(attempt *schemas.Attempt, earlier, ad *schemas.Event) {
	if !ad.EndTime.Valid() || !describesMatch(ad) {
		return
	}
	var inputBefore, outputBefore schemas.Int
	switch {
	case earlier == nil && ad.StartCount.Valid() && ad.StartCount.Value() <= 1:
		inputBefore, outputBefore = schemas.IntOf(0), schemas.IntOf(0)
	case earlier != nil && earlier.EndTime.Valid() && ad.StartCount.Value()-earlier.StartCount.Value() == 1:
		inputBefore, outputBefore = earlier.TotalInputBytes, earlier.TotalOutputBytes
	}
	fold.Fill(&attempt.InputBytes, bytesSince(inputBefore, ad.TotalInputBytes))
	fold.Fill(&attempt.OutputBytes, bytesSince(outputBefore, ad.TotalOutputBytes))
}

// bytesSince is NULL if the total before is unknown, unless nothing was transferred at all.
func bytesSince(before, total schemas.Int) schemas.Int {
	switch {
	case total.Value() == 0:
		return total
	case !before.Valid() || total.Value() < before.Value():
		return schemas.Int{}
	}
	return schemas.IntOf(total.Value() - before.Value())
}

// wholeUsage is what records say of all of a job's attempts, seen or not.
type wholeUsage struct {
	inputBytes, outputBytes, diskBytes, gpuMemoryBytes schemas.Int
}

func (w *wholeUsage) add(e *schemas.Event) {
	w.inputBytes, w.outputBytes = w.inputBytes.Max(e.TotalInputBytes), w.outputBytes.Max(e.TotalOutputBytes)
	w.diskBytes, w.gpuMemoryBytes = w.diskBytes.Max(e.DiskBytes), w.gpuMemoryBytes.Max(e.GPUMemoryBytes)
}

// raise takes a job that has the sums of its attempts, and raises them to what records say of all.
func (w *wholeUsage) raise(job *schemas.Job) {
	job.InputBytes, job.OutputBytes = job.InputBytes.Max(w.inputBytes), job.OutputBytes.Max(w.outputBytes)
	job.PeakDiskBytes = job.PeakDiskBytes.Max(w.diskBytes)
	job.PeakGPUMemoryBytes = job.PeakGPUMemoryBytes.Max(w.gpuMemoryBytes)
}
