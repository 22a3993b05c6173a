package condorevent

import (
	"math"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// setResource ignores case, since a resource is spelled as in its machine's configuration.
func setResource(event *schemas.Event, name, value string) bool {
	if name == "" {
		return false
	}
	switch name[0] | ' ' {
	case 'c':
		return isNamed(name, "Cpus") && setCount(&event.AllocCPUs, value, 1)
	case 'd':
		return isNamed(name, "DiskUsage") && setSize(&event.DiskBytes, value, bytesPerKiB)
	case 'g':
		return setGPUs(event, name, value)
	case 'm':
		return isNamed(name, "Memory") && setSize(&event.AllocMemoryBytes, value, bytesPerMiB) ||
			isNamed(name, "MemoryUsage") && setSize(&event.MemoryBytes, value, bytesPerMiB)
	case 'r':
		return setRequest(event, name, value) || setRunUsage(event, name, value)
	case 's':
		// In a checkpoint event (003), these are the bytes of the checkpoint and not the job's output.
		return name == "SentBytes" && event.EventType != schemas.TypeCheckpoint && setBytes(&event.OutputBytes, value)
	case 't':
		return setTotalUsage(event, name, value)
	}
	return false
}

func setRequest(event *schemas.Event, name, value string) bool {
	switch {
	case isNamed(name, "RequestCpus"):
		return setCount(&event.RequestCPUs, value, 1)
	case isNamed(name, "RequestGPUs"):
		return setCount(&event.RequestGPUs, value, 1)
	case isNamed(name, "RequestMemory"):
		return setSize(&event.RequestMemoryBytes, value, bytesPerMiB)
	case isNamed(name, "RequestDisk"):
		return setSize(&event.RequestDiskBytes, value, bytesPerKiB)
	}
	return false
}

// setRunUsage leaves the CPU time in attrs too, where it is split into user and system time.
func setRunUsage(event *schemas.Event, name, value string) bool {
	if name == "RunRemoteUsage" {
		event.CPUSeconds = cpuSeconds(value)
	}
	return name == "ReceivedBytes" && setBytes(&event.InputBytes, value)
}

func setTotalUsage(event *schemas.Event, name, value string) bool {
	switch name {
	case "TotalRemoteUsage":
		event.TotalCPUSeconds = cpuSeconds(value)
	case "TotalReceivedBytes":
		return setBytes(&event.TotalInputBytes, value)
	case "TotalSentBytes":
		return setBytes(&event.TotalOutputBytes, value)
	}
	return false
}

func setGPUs(event *schemas.Event, name, value string) bool {
	switch {
	case isNamed(name, "GPUs"):
		return setCount(&event.AllocGPUs, value, 1)
	case isNamed(name, "GPUsAverageUsage"), isNamed(name, "GPUsUsage") && !event.MeanBusyGPUs.Valid():
		busy := amountIn(value)
		if busy.Valid() {
			event.MeanBusyGPUs = busy
		}
		return busy.Valid()
	case isNamed(name, "GPUsMemoryUsage"):
		megabytes := amountIn(value)
		event.GPUMemoryBytes = event.GPUMemoryBytes.Max(GPUMemoryBytes(megabytes))
		return megabytes.Valid()
	}
	return false
}

// amountIn reads a number that is not negative, and too small to overflow in any unit.
func amountIn(text string) schemas.Float {
	const limit = 1 << 42
	if number, err := strconv.ParseFloat(text, 64); err == nil && number >= 0 && number < limit {
		return schemas.FloatOf(number)
	}
	return schemas.Float{}
}

// GPUMemoryBytes converts a GPUsMemoryUsage, which may have a fraction.
func GPUMemoryBytes(megabytes schemas.Float) schemas.Int {
	return KnownBytes(schemas.IntOf(int64(math.Round(megabytes.Value() * bytesPerMiB))))
}

// isNamed is strings.EqualFold, made quick for names that differ.
func isNamed(name, wanted string) bool {
	return len(name) == len(wanted) && name[0]|' ' == wanted[0]|' ' && (name == wanted || strings.EqualFold(name, wanted))
}

func setSize(column *schemas.Int, text string, unit int64) bool {
	ok := setCount(column, text, unit)
	*column = KnownBytes(*column)
	return ok
}

// setBytes also takes a terabyte and more, which is too long for setCount.
func setBytes(column *schemas.Int, text string) bool {
	if setCount(column, text, 1) {
		return true
	}
	number, err := strconv.ParseFloat(text, 64)
	size := TransferredBytes(number)
	if err != nil || !size.Valid() {
		return false
	}
	*column = size
	return true
}

// TransferredBytes converts a count of bytes, which HTCondor keeps as a real number. It is
// NULL for one that is negative, or so large that sums of such could overflow.
func TransferredBytes(number float64) schemas.Int {
	const limit = 1 << 53
	if number >= 0 && number < limit {
		return schemas.IntOf(int64(math.Round(number)))
	}
	return schemas.Int{}
}

// KnownBytes is NULL for the 0 that HTCondor logs until it has measured a job's memory or disk.
func KnownBytes(size schemas.Int) schemas.Int {
	if size.Value() == 0 {
		return schemas.Int{}
	}
	return size
}
