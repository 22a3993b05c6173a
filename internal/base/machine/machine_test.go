package machine

import (
	"runtime"
	"runtime/debug"
	"testing"
)

func TestWorkersKeepToTheTighterLimit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for limitMiB, want := range map[int64]int{64: 1, 512: 5, 4096: 8} {
		debug.SetMemoryLimit(limitMiB << 20)
		if got := Workers(); got != want {
			t.Errorf("%d workers in %d MiB, want %d", got, limitMiB, want)
		}
	}
}
