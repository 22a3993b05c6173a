package pbs_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestRules(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{
			Name: "a rerun starts in the second of its requeue",
			Events: `
				pbs_accounting 7 0 Q submit=0
				pbs_accounting 7 10 S submit=0 host=a,b alloc_cpus=2
				pbs_accounting 7 40 R submit=0 start=10 end=40 cpu=5 state=node_fail
				pbs_accounting 7 40 S submit=0 host=c alloc_cpus=2
				pbs_accounting 7 50 E submit=0 start=40 cpu=7 exit_code=0 restart_count=1`,
			Rows: `
				job state=completed wall=40 core=80 cpu=12 lost_wall=30 findings=
				attempt outcome=node_fail hosts=a,b
				attempt outcome=completed hosts=c`,
		},
		{
			Name: "Torque's empty requeue, and a start whose end is not on record",
			Events: `
				pbs_accounting 7 0 Q
				pbs_accounting 7 10 S submit=0
				pbs_accounting 7 30 R
				pbs_accounting 7 40 S submit=0
				pbs_accounting 7 60 S submit=0`,
			Rows: `
				job state=running submit=0
				attempt outcome=requeued wall=20
				attempt outcome=NULL wall=NULL
				attempt outcome=running`,
		},
		{
			Name: "of two Q in one second the eligible one is the later",
			Events: `
				pbs_accounting 7 0 Q submit=0 queue=route event_subtype=route
				pbs_accounting 7 0 Q submit=0 queue=main event_subtype=main eligible=0
				pbs_accounting 7 5 a time_limit=60`,
			Rows: `
				job state=pending queue=main time_limit=60 wall=0 cpu=NULL`,
		},
		{
			Name: "deletions",
			Events: `
				pbs_accounting 1 0 Q
				pbs_accounting 1 5 D cancelled_by=bo
				pbs_accounting 2 10 S submit=0
				pbs_accounting 2 20 D
				pbs_accounting 3 20 D
				pbs_accounting 3 25 E submit=0 start=10 exit_code=0
				pbs_accounting 4 20 E submit=0 start=10 exit_code=0
				pbs_accounting 4 25 D
				pbs_accounting 5 5 D
				pbs_accounting 5 20 E submit=0 start=10 exit_code=0
				pbs_accounting 6 20 R submit=0 start=10 end=20
				pbs_accounting 6 30 A
				pbs_accounting 7[1] 30 D`,
			Rows: `
				job job_id=1 state=cancelled submit=0 end=5 wall=0 cancelled_by=bo
				job job_id=2 state=cancelled end=20
				attempt outcome=cancelled wall=10
				job job_id=3 state=cancelled end=25 exit_code=NULL
				attempt outcome=cancelled exit_code=NULL
				job job_id=4 state=completed
				attempt outcome=completed
				job job_id=5 state=completed
				attempt outcome=completed
				job job_id=6 state=cancelled end=30
				attempt outcome=requeued
				job job_id=7[1] parent_job_id=7 task_id=1 state=cancelled wall=NULL`,
		},
		{
			Name: "a deletion overrules a timeout only if that is a guess",
			Events: `
				pbs_accounting 1 19 D
				pbs_accounting 1 20 E submit=0 start=10 state=timeout
				pbs_accounting 2 19 D
				pbs_accounting 2 20 E submit=0 start=10 state=timeout exit_signal=15`,
			Rows: `
				job state=timeout findings=out_of_time
				attempt outcome=timeout
				job state=cancelled exit_signal=15
				attempt outcome=cancelled`,
		},
		{
			Name: "an array is a job only if it is deleted before it starts",
			Events: `
				pbs_accounting 1[] 0 Q submit=0
				pbs_accounting 1[] 5 D
				pbs_accounting 2[] 0 Q submit=0
				pbs_accounting 2[] 1 S submit=0
				pbs_accounting 2[] 5 D
				pbs_accounting 3[] 0 Q submit=0`,
			Rows: `
				job job_id=1[] parent_job_id=1 task_id=NULL state=cancelled`,
		},
		{
			Name: "suspensions",
			Events: `
				pbs_accounting 1 20 z
				pbs_accounting 1 30 r
				pbs_accounting 1 50 z
				pbs_accounting 1 55 E submit=0 start=10
				pbs_accounting 2 10 S submit=0
				pbs_accounting 2 20 z
				pbs_accounting 2 40 a`,
			Rows: `
				job wall=30
				attempt suspended=15
				job state=suspended wall=10
				attempt outcome=running suspended=20`,
		},
		{
			Name: "an id is used again, also by a job that never states its submit time",
			Events: `
				pbs_accounting 7 0 Q
				pbs_accounting 7 20 E submit=0 start=10
				pbs_accounting 7 3d D
				pbs_accounting 7 9d Q
				pbs_accounting 7 10d D
				pbs_accounting 7 20d Q
				pbs_accounting 7 21d S submit=20d`,
			Rows: `
				job submit=0 state=completed event_count=3
				attempt
				job submit=777600 state=cancelled event_count=2
				job submit=1728000 state=running event_count=2
				attempt`,
		},
		{
			Name: "local times move into the zone that exact ones show",
			Events: `
				pbs_accounting 1 -3580 D utc_offset=0
				pbs_accounting 1 25 E submit=0 start=10 exit_code=0 utc_offset=-3600 doubts=zone_conflict
				pbs_accounting 2 25 E submit=0 start=10 exit_code=0 utc_offset=-3600 doubts=zone_conflict`,
			Rows: `
				job state=cancelled first_event=20 doubts=zone_conflict
				attempt
				job state=completed doubts=
				attempt`,
		},
		{
			Name: "two ends of one run",
			Events: `
				pbs_accounting 7 20 E submit=0 start=10
				pbs_accounting 7 90 E submit=0 start=10`,
			Rows: `
				job wall=80 doubts=sources_disagree
				attempt`,
		},
		{
			Name: "a run whose start was impossible keeps its usage",
			Events: `
				pbs_accounting 7 90 E submit=0 elapsed=60 cpu=100 alloc_cpus=2`,
			Rows: `
				job state=completed wall=60 core=120 cpu=100 findings=attempts_missing`,
		},
	})
}
