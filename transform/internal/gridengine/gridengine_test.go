package gridengine_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestRules(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{
			Name: "a requeue resets the submit time, however long the job then waits",
			Events: `
				ge_accounting 7.3 20 pending submit=0 start=10 user=ann
				ge_accounting 7.3 9d completed submit=3d start=8d user=ann`,
			Rows: `
				job parent_job_id=7 task_id=3 submit=0 state=completed
				attempt outcome=requeued
				attempt outcome=completed`,
		},
		{
			Name: "another owner, or a day of silence, is another job",
			Events: `
				ge_accounting 7 20 failed submit=0 start=10 user=ann
				ge_accounting 7 60 failed submit=30 start=50 user=bo
				ge_accounting 7 4d failed submit=2d start=3d user=bo`,
			Rows: `
				job user=ann
				attempt
				job user=bo submit=30
				attempt
				job user=bo submit=172800
				attempt`,
		},
		{
			Name: "failed starts",
			Events: `
				ge_accounting 1 0 failed submit=0 elapsed=0 host=a event_subtype=a
				ge_accounting 1 20 completed submit=0 start=10 host=b
				ge_accounting 2 20 pending submit=0 start=10
				ge_accounting 2 21 failed submit=21 elapsed=0 host=a event_subtype=a`,
			Rows: `
				job state=completed failed_start_count=1 failed_start_hosts=a
				attempt hosts=b
				job state=failed wall=10
				attempt outcome=requeued`,
		},
		{
			Name: "tasks of a parallel job add to the attempt in which they started",
			Events: `
				ge_accounting 7/1.d -500 failed submit=-600 start=-590 cpu=1000 host=d
				ge_accounting 7/1.b 19 failed submit=11 start=12 cpu=10 host=b
				ge_accounting 7 20 pending submit=0 start=10 cpu=1 host=a memory=5
				ge_accounting 7/1.c 45 completed submit=29 start=29 cpu=20 host=c memory=9
				ge_accounting 7/2.a 38 completed submit=31 start=31 cpu=30 host=a
				ge_accounting 7 40 completed submit=20 start=30 cpu=2 host=a memory=5
				ge_accounting 8/1.b 19 completed submit=11 start=12 cpu=10 host=b`,
			Rows: `
				job state=completed submit=0 cpu=63 peak_memory=9 event_count=5
				attempt cpu=11 hosts=a,b
				attempt cpu=52 hosts=a,c`,
		},
		{
			Name: "equal failed starts in one file each count",
			Events: `
				ge_accounting 7 0 failed submit=0 elapsed=0 host=a event_subtype=a
				ge_accounting 7 0 failed submit=0 elapsed=0 host=a event_subtype=a
				qacct 7 0 failed submit=0 elapsed=0 host=a event_subtype=a utc_offset=0
				qacct 7 0 failed submit=0 elapsed=0 host=a event_subtype=a utc_offset=0
				ge_accounting 7 20 completed submit=0 start=10 host=b`,
			Rows: `
				job failed_start_count=2 failed_start_hosts=a,a event_count=5
				attempt`,
		},
		{
			Name: "one task's peak is not set against the request of all",
			Events: `
				ge_accounting 7/1.a 3599 completed submit=1 start=1 memory=3G
				ge_accounting 7/1.b 3599 completed submit=1 start=1 memory=3G
				ge_accounting 7 3600 completed submit=0 start=0 memory=1 request_memory=24G
				ge_accounting 8 3600 completed submit=0 start=0 memory=3G request_memory=24G`,
			Rows: `
				job memory_efficiency=NULL findings=
				attempt
				job memory_efficiency=0.125 findings=memory_overrequest
				attempt`,
		},
		{
			Name: "two ends of one run",
			Events: `
				ge_accounting 7 20 failed submit=0 start=10
				ge_accounting 7 90 failed submit=0 start=10`,
			Rows: `
				job doubts=sources_disagree
				attempt`,
		},
		{
			Name: "qacct does not say which records are of tasks",
			Events: `
				qacct 7 19 failed submit=12 start=9 cpu=10 host=b event_subtype=1 alloc_cpus=4
				qacct 7 20 pending submit=0 start=10 cpu=1 host=a event_subtype=2 alloc_cpus=4
				qacct 7 38 completed start=31 cpu=20 host=c event_subtype=3 alloc_cpus=4
				qacct 7 38 completed submit=20 start=31 cpu=30 host=d event_subtype=4 alloc_cpus=4
				qacct 7 40 completed submit=20 start=30 cpu=2 host=a event_subtype=5 alloc_cpus=4`,
			Rows: `
				job state=completed core=80 cpu=63 doubts=
				attempt cpu=11 hosts=a,b
				attempt cpu=52 hosts=a,c,d`,
		},
		{
			Name: "qacct adds only the runs that the log lacks",
			Events: `
				qacct 7 20 pending submit=0 start=10 cpu=1 host=a utc_offset=0
				ge_accounting 7/1.b 38 completed submit=31 start=31 cpu=30 host=b
				qacct 7 38 completed submit=31 start=31 cpu=30 host=b event_subtype=1 utc_offset=0
				ge_accounting 7 40.5 completed submit=20 start=30.25 cpu=2 host=a
				qacct 7 40 completed submit=20 start=30 cpu=2 host=a event_subtype=2 utc_offset=0`,
			Rows: `
				job state=completed cpu=33 event_count=5 doubts=
				attempt outcome=requeued
				attempt wall=10.25`,
		},
		{
			Name: "qacct in the wrong zone is moved to the log's times",
			Events: `
				qacct 7 -21600 failed submit=-21600 elapsed=0 host=c event_subtype=c utc_offset=0
				ge_accounting 7 0 failed submit=0 elapsed=0 host=c event_subtype=c
				qacct 7 -21562 completed submit=-21569 start=-21569 cpu=30 host=b event_subtype=1 utc_offset=0
				ge_accounting 7/1.b 38 completed submit=31 start=31 cpu=30 host=b
				qacct 7 -21560 completed submit=-21600 start=-21570 cpu=2 host=a event_subtype=2 utc_offset=0
				ge_accounting 7 40 completed submit=0 start=30 cpu=2 host=a`,
			Rows: `
				job submit=0 cpu=32 failed_start_count=1 event_count=6 doubts=zone_conflict
				attempt start=30`,
		},
	})
}
