package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// By default Go lets the heap double between collections. That wastes time while
// the heap is small, and memory once it is large. So the heap may grow by a fixed
// amount instead, or by a quarter if that is more.
const (
	heapGrowthBytes      = 96 << 20
	minHeapGrowthPercent = 25
	maxHeapGrowthPercent = 400
)

// manageMemory sets up the collector, as far as the environment has not.
func manageMemory() {
	_, _ = memlimit.Set() // Outside a cgroup there is no limit to respect.
	if os.Getenv("GOGC") == "" {
		adjustHeapGrowth()
	}
}

// limitMemory has the collector work harder rather than let the heap pass a size.
func limitMemory(bytes int64) (restore func()) {
	before := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(before, bytes))
	return func() { debug.SetMemoryLimit(before) }
}

// adjustHeapGrowth has itself called again after the next collection.
func adjustHeapGrowth() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * heapGrowthBytes / max(live[0].Value.Uint64(), 1)
	debug.SetGCPercent(int(min(max(percent, minHeapGrowthPercent), maxHeapGrowthPercent)))
	runtime.AddCleanup(new(*byte), func(struct{}) { adjustHeapGrowth() }, struct{}{})
}
