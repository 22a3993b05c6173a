package fold_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestFindings(t *testing.T) {
	const ran = "sacct 7 600 COMPLETED start=0 end=600 alloc_cpus=1 "
	foldtest.Check(t, []foldtest.Case{
		{"at the limit", ran + "memory=98 alloc_memory=100", "job findings=at_memory_limit\nattempt"},
		{"under the limit", ran + "memory=97 alloc_memory=100", "job findings=\nattempt"},
		{"4 GiB unused", ran + "memory=1G request_memory=5G", "job findings=memory_overrequest\nattempt"},
		{"less unused", ran + "memory=0.5G alloc_memory=4G", "job findings=\nattempt"},
		{"a quarter used", ran + "memory=2G alloc_memory=8G cpu=150", "job findings=\nattempt"},
		{"idle CPU", ran + "cpu=149", "job findings=low_cpu_use\nattempt"},
		{"idle CPU beside a GPU", ran + "cpu=149 alloc_gpus=1", "job findings=\nattempt"},
		{"idle CPU briefly", ran + "cpu=1 start=1", "job findings=\nattempt"},
		{"failed in 10 s", "sacct 7 10 FAILED start=0 end=10", "job findings=instant_failure\nattempt"},
		{"failed in 11 s", "sacct 7 11 FAILED start=0 end=11", "job findings=\nattempt"},
		{"failed after an unknown time", "sacct 7 11 FAILED end=11", "job findings="},
		{"out of memory", "sacct 7 11 OUT_OF_MEMORY start=0 end=11", "job findings=out_of_memory\nattempt"},
	})
}
