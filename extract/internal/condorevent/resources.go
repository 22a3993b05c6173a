package condorevent

import (
	"strings"

	"github.com/joblake/joblake/schemas"
)

// setResource ignores case, since a resource is spelled as in its machine's configuration.
func (b *Builder) setResource(name, value string) bool {
	event := b.event
	switch {
	case isNamed(name, "Cpus"):
		return setCount(&event.AllocCPUs, value, 1)
	case isNamed(name, "GPUs"):
		return setCount(&event.AllocGPUs, value, 1)
	case isNamed(name, "Memory"):
		return setMemory(&event.AllocMemoryBytes, value)
	case isNamed(name, "MemoryUsage"):
		return setMemory(&event.MemoryBytes, value)
	case isNamed(name, "RequestCpus"):
		return setCount(&event.RequestCPUs, value, 1)
	case isNamed(name, "RequestGPUs"):
		return setCount(&event.RequestGPUs, value, 1)
	case isNamed(name, "RequestMemory"):
		return setMemory(&event.RequestMemoryBytes, value)
	case name == "RunRemoteUsage":
		event.CPUSeconds = cpuSeconds(value)
	case name == "TotalRemoteUsage":
		event.TotalCPUSeconds = cpuSeconds(value)
	}
	return false
}

// isNamed is strings.EqualFold, made quick for names that differ.
func isNamed(name, wanted string) bool {
	return len(name) == len(wanted) && name[0]|' ' == wanted[0]|' ' && (name == wanted || strings.EqualFold(name, wanted))
}

func setMemory(column *schemas.Int, megabytes string) bool {
	ok := setCount(column, megabytes, bytesPerMiB)
	*column = KnownBytes(*column)
	return ok
}

// KnownBytes is NULL for the 0 that HTCondor logs until it has measured a job's memory.
func KnownBytes(memoryBytes schemas.Int) schemas.Int {
	if memoryBytes.Value() == 0 {
		return schemas.Int{}
	}
	return memoryBytes
}
