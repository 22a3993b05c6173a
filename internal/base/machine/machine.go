// Package machine says how much of the machine the program may use.
package machine

import (
	"runtime"
	"runtime/debug"
)

const (
	// sharedBytes is the memory to allow beside the workers, such as for the rows that a
	// run keeps between its waves.
	sharedBytes = 32 << 20
	workerBytes = 96 << 20
)

// Workers returns how many goroutines should work at once. It follows GOMAXPROCS, which
// follows a cgroup's CPU limit, and the runtime's memory limit.
func Workers() int {
	affordable := (debug.SetMemoryLimit(-1) - sharedBytes) / workerBytes
	return int(max(1, min(int64(runtime.GOMAXPROCS(0)), affordable)))
}
