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
	})
}
