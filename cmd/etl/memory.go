package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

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
		go adjustHeapGrowth()
	}
}

// limitMemory has the collector work harder rather than let the heap pass a size.
func limitMemory(bytes int64) (restore func()) {
	before := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(before, bytes))
	return func() { debug.SetMemoryLimit(before) }
}

// adjustHeapGrowth never returns. It polls, since on busy cores a cleanup after each collection
// can come two collections late, and the heap then grows fivefold.
func adjustHeapGrowth() {
	const interval = 25 * time.Millisecond
	live, last := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 0
	for ticks := time.Tick(interval); ; <-ticks {
		metrics.Read(live)
		percent := int(heapGrowthBytes * 100 / max(live[0].Value.Uint64(), 1))
		percent = min(max(percent, minHeapGrowthPercent), maxHeapGrowthPercent)
		if percent != last {
			debug.SetGCPercent(percent)
			last = percent
		}
	}
}
