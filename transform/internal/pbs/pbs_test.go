package pbs_test

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/transform"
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
		{
			Name: "a deletion just before the start, or just after the kill",
			Events: `
				pbs_accounting 1 9 D cancelled_by=bo
				pbs_accounting 1 10 S submit=0
				pbs_accounting 1 10 E submit=0 start=10 state=failed exit_signal=15
				pbs_accounting 2 50 E submit=0 start=10 state=failed exit_signal=15
				pbs_accounting 2 51 D
				pbs_accounting 3 9 D
				pbs_accounting 3 900 E submit=0 start=10 state=failed exit_code=1`,
			Rows: `
				job state=cancelled cancelled_by=bo findings=
				attempt outcome=cancelled
				job state=cancelled end=50
				attempt outcome=cancelled
				job state=failed
				attempt outcome=failed`,
		},
		{
			Name: "a move ends a job here, unless it comes back",
			Events: `
				pbs_accounting 1 0 Q submit=0
				pbs_accounting 1 0 M event_type=cancel reason=moved
				pbs_accounting 2 0 Q submit=0
				pbs_accounting 2 5 M event_type=cancel
				pbs_accounting 2 9 Q submit=0`,
			Rows: `
				job state=cancelled reason=moved end=0 wall=0
				job state=pending`,
		},
		{
			Name: "a job loses its first node and may not be rerun",
			Events: `
				pbs_accounting 7 10 S submit=0 host=a
				pbs_accounting 7 70 D state=node_fail failed_host=a`,
			Rows: `
				job state=node_fail lost_wall=60
				attempt outcome=node_fail failed_host=a`,
		},
		{
			Name: "the start says what a run was given",
			Events: `
				pbs_accounting 7 10 S submit=0 request_cpus=1 alloc_cpus=64
				pbs_accounting 7 20 E submit=0 start=10 request_cpus=1 alloc_cpus=1`,
			Rows: `
				job request_cpus=1 alloc_cpus=64 core=640
				attempt`,
		},
		{
			Name: "each phase counts at its own size",
			Events: `
				pbs_accounting 1 0 S submit=0 alloc_cpus=128 alloc_nodes=4 alloc_gpus=4
				pbs_accounting 1 100 c submit=0 start=0 event_subtype=resize alloc_cpus=64 alloc_nodes=2
				pbs_accounting 1 100 c submit=0 start=0 event_subtype=resize alloc_cpus=32 alloc_nodes=1
				pbs_accounting 1 1000 e submit=0 start=0 elapsed=898 alloc_cpus=32 alloc_nodes=1
				pbs_accounting 1 1000 E submit=0 start=0 alloc_cpus=128 alloc_nodes=4 alloc_gpus=4
				pbs_accounting 2 1000 e submit=0 start=0 elapsed=900 alloc_cpus=32 alloc_nodes=1
				pbs_accounting 2 1000 E submit=0 start=0 alloc_cpus=128 alloc_nodes=4`,
			Rows: `
				job wall=1000 core=41600 node=1300 gpu=400 alloc_cpus=32 doubts=
				attempt
				job core=41600 node=1300 gpu=NULL
				attempt`,
		},
		{
			Name: "Torque holds a job at a checkpoint twice, and states its CPU time once",
			Events: `
				pbs_accounting 7 0 S submit=0 alloc_cpus=8
				pbs_accounting 7 50 C event_type=checkpoint
				pbs_accounting 7 200 C event_type=checkpoint state=pending
				pbs_accounting 7 300 T event_type=start start=300
				pbs_accounting 7 400 C event_type=checkpoint state=pending
				pbs_accounting 7 501 T event_type=start start=501
				pbs_accounting 7 600 E submit=0 start=500 cpu=1600 elapsed=400 alloc_cpus=8`,
			Rows: `
				job state=completed wall=400 core=3200 cpu=1600 cpu_efficiency=0.5 lost_wall=0 findings= untimed_until=NULL
				attempt wall=200 outcome=requeued checkpointed=true cpu=NULL
				attempt wall=100 checkpointed=true
				attempt wall=100 outcome=completed`,
		},
		{
			Name: "OpenPBS counts on after a checkpoint, but not after a rerun",
			Events: `
				pbs_accounting 1 0 S submit=0 host=a alloc_cpus=64
				pbs_accounting 1 99 C event_type=checkpoint state=pending
				pbs_accounting 1 100 R submit=0 start=0 end=100 cpu=90 elapsed=100
				pbs_accounting 1 200 T event_type=start start=200
				pbs_accounting 1 250 E submit=0 start=200 cpu=130 elapsed=150 host=a alloc_cpus=1
				pbs_accounting 2 99 C event_type=checkpoint state=pending
				pbs_accounting 2 100 R submit=0 start=0 end=100 cpu=90 elapsed=100
				pbs_accounting 2 250 E submit=0 start=200 cpu=130 elapsed=150
				pbs_accounting 3 100 R submit=0 start=0 end=100 cpu=90 elapsed=100
				pbs_accounting 3 400 E submit=0 start=200 cpu=130 elapsed=200`,
			Rows: `
				job cpu=130 core=9600 doubts=
				attempt cpu=90 wall=100 lost=false
				attempt cpu=40
				job cpu=130 untimed_until=NULL
				attempt cpu=90 checkpointed=true
				attempt cpu=40
				job cpu=220
				attempt lost=true
				attempt cpu=130`,
		},
		{
			Name: "a restart whose end still names the first start",
			Events: `
				pbs_accounting 7 0 S submit=0
				pbs_accounting 7 100 C event_type=checkpoint state=pending
				pbs_accounting 7 500 T event_type=start start=500
				pbs_accounting 7 550 E submit=0 start=0`,
			Rows: `
				job state=completed wall=150
				attempt
				attempt start=500`,
		},
		{
			Name: "a restart, a requeue or a count of runs proves a run that the log lacks",
			Events: `
				pbs_accounting 1 500 T event_type=start start=500
				pbs_accounting 1 550 E submit=0 start=500
				pbs_accounting 2 30 R
				pbs_accounting 2 50 E submit=0 start=40
				pbs_accounting 3 50 E submit=0 start=40 restart_count=1`,
			Rows: `
				job untimed_until=500 findings=attempts_missing
				attempt
				job untimed_until=30 findings=attempts_missing
				attempt
				job untimed_until=40
				attempt`,
		},
	})
}

func TestAMovedRecordIsWarnedOfAndCountedAsStored(t *testing.T) {
	events := foldtest.Events(`
		pbs_accounting 1 -3580 D utc_offset=0
		pbs_accounting 1 25 E submit=0 start=10 utc_offset=-3600 doubts=zone_conflict`)
	var folder transform.Folder
	jobs := 0
	foldtest.AddGroups(&folder, foldtest.GroupsOf(events), func(result *transform.Result) {
		jobs++
		if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "1 hour too early") {
			t.Errorf("the warnings are %q", result.Warnings)
		}
		if got := folder.Counted()[0].EventTime; got != events[0].EventTime {
			t.Errorf("the deletion is counted at %v, and stored at %v", got, events[0].EventTime)
		}
	})
	if jobs != 1 {
		t.Errorf("%d jobs", jobs)
	}
}

func TestLocalTimesInTheWrongZone(t *testing.T) {
	// The log was read as UTC, and the exact times show a zone that is an hour west of it.
	const exact, local = " utc_offset=-3600 doubts=zone_conflict\n", " utc_offset=0\n"
	foldtest.Check(t, []foldtest.Case{
		{"a restart", "" +
			"pbs_accounting 7 10 S submit=0" + exact +
			"pbs_accounting 7 5000 R submit=0 start=10" + exact +
			"pbs_accounting 7 5400 T event_type=start start=5400" + local +
			"pbs_accounting 7 9900 E submit=0 start=10" + exact, `
			job doubts=zone_conflict
			attempt wall=4990
			attempt start=9000 wall=900`},
		{"a Q that is logged before the submit time", `
			pbs_accounting 7 -30 Q
			pbs_accounting 7 90 E submit=0 start=10`, "job submit=0 event_count=2\nattempt"},
	})
}

func TestEachAttemptHasItsOwnSuspensionAndCPUTime(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"the second is suspended", `
			pbs_accounting 7 20 R submit=0 start=10
			pbs_accounting 7 50 S submit=0
			pbs_accounting 7 60 z
			pbs_accounting 7 75 r
			pbs_accounting 7 90 E submit=0 start=50`, "job\nattempt wall=10\nattempt wall=25"},
		{"the count began anew after a restart", `
			pbs_accounting 7 200 R submit=0 start=10 cpu=150
			pbs_accounting 7 500 T event_type=start start=500
			pbs_accounting 7 550 E submit=0 start=500 cpu=40`, "job cpu=190\nattempt cpu=150\nattempt cpu=40"},
		{"a start without its time", `pbs_accounting 7 50 T event_type=start submit=0`, "job state=running wall=NULL"},
	})
}
