package resolve_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/steptest"
	"github.com/joblake/joblake/schemas"
)

func TestANightFoldsOnlyTheJobsNearItsOwnAlthoughReusedIDsChainAll(t *testing.T) {
	// Each month's arrays take the same raw ids, shifted by one against the month before.
	const arrays, tasks = 30, 4
	month := func(number, count int) string {
		dump := steptest.Header
		for first := number; first < number+count*tasks; first += tasks {
			for task := range tasks {
				dump += steptest.Row(fmt.Sprint(first, "_", task), fmt.Sprint(first+(task+1)%tasks), fmt.Sprintf("2025-%02d-10", number))
			}
		}
		return dump
	}
	lake := steptest.New(t)
	lake.Load(map[string]string{"1": month(1, arrays), "2": month(2, arrays)})
	folded := lake.Resolve(lake.Merge(lake.Parse(map[string]string{"3": month(3, 1)})))
	jobs := steptest.Spilled(lake, schemas.Jobs, folded.Jobs)
	inMarch := slices.DeleteFunc(slices.Clone(jobs), func(job schemas.Job) bool { return job.JobNumber.Value() != 3 })
	if len(inMarch) != tasks || len(jobs) > 5*tasks {
		t.Errorf("%d of the night's tasks and %d jobs in all were folded", len(inMarch), len(jobs))
	}
}

func TestAnArrayLargerThanATasksMemorySharesItsSubmission(t *testing.T) {
	const tasks = 300
	log := "[2025-01-10T09:00:00.000] _slurm_rpc_submit_batch_job: JobId=1000 InitPrio=76 usec=480\n"
	for task := range tasks {
		log += fmt.Sprintf("[2025-01-10T10:00:00.000] sched: Allocate JobId=1000_%d(%d) NodeList=cn1 #CPUs=1 Partition=batch\n", task, 1001+task)
	}
	lake := steptest.New(t)
	lake.Runner.Sizes.RowGroupBytes = 4 << 10
	lake.Runner.Spills = spill.NewStore(t.TempDir(), 0, 2<<10)
	jobs := steptest.Spilled(lake, schemas.Jobs, lake.Resolve(lake.Merge(lake.Parse(map[string]string{"log": log}))).Jobs)
	if len(jobs) != tasks || slices.ContainsFunc(jobs, func(job schemas.Job) bool { return job.WaitSeconds.Value() != 3600 }) {
		t.Errorf("%d jobs, the last %+v", len(jobs), jobs[len(jobs)-1])
	}
}

func TestAJobWithTooManyEventsIsRefusedAlone(t *testing.T) {
	var log strings.Builder
	for i := range 101 {
		fmt.Fprintf(&log, "006 (5.000.000) 2025-01-%02d 08:00:00 Image size of job updated: 1\n...\n", 10+i%2)
	}
	lake := steptest.New(t)
	folded := lake.Resolve(lake.Merge(lake.Parse(map[string]string{"a": log.String(), "b": steptest.Header + steptest.Row("1", "1", "2025-01-10")})))
	jobs := steptest.Spilled(lake, schemas.Jobs, folded.Jobs)
	if len(folded.Refusals) != 1 || folded.Refusals[0].JobID != "5.0" || len(jobs) != 1 || jobs[0].JobID != "1" {
		t.Errorf("refusals %+v, jobs %+v", folded.Refusals, jobs)
	}
}
