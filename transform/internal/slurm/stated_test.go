package slurm_test

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestSilenceOnGPUs(t *testing.T) {
	const silent = "sacct 7 100 COMPLETED submit=0 start=0 end=100 request_gpus=0 alloc_gpus=0\n"
	const poll = "snapshot 7 50 RUNNING submit=0 start=0 "
	foldtest.Check(t, []foldtest.Case{
		{"no record names any", silent + poll, "job request_gpus=0 gpu=0\nattempt"},
		{"a poll counts them", silent + poll + "request_gpus=2 alloc_gpus=2 gpu_type=a30", "job request_gpus=2 gpu=200 gpu_type=a30\nattempt"},
		{"only the request is known", silent + poll + "request_gpus=2", "job request_gpus=2 alloc_gpus=NULL gpu=NULL\nattempt"},
		{"no count is known", silent + poll + "gpus_uncounted=true", "job request_gpus=NULL gpu=NULL\nattempt"},
		{"the array names them", `
			snapshot 7_[1-2](7) 0 PENDING submit=0 elapsed=0 request_gpus=1
			sacct 7_1(8) 100 COMPLETED submit=0 start=10 end=100 alloc_gpus=0`, "job gpu=NULL\nattempt"},
	})
}

func TestRunTimeWithoutAStart(t *testing.T) {
	const row = "sacct 7 0 COMPLETED submit=0 elapsed=60 alloc_cpus=2 billing=3 cpu=30 host=n1\n"
	foldtest.Check(t, []foldtest.Case{
		{"alone", row, "job wall=60 core=120 billing_seconds=180 cpu_efficiency=0.25 hosts=n1 wait=NULL end=NULL"},
		{"an earlier dump adds nothing", row + "sacct 7 0 RUNNING submit=0 elapsed=20 alloc_cpus=2", "job state=completed wall=60"},
		{"requeued", `
			sacct 7 0 PREEMPTED submit=0 elapsed=20 cpu=5
			sacct 7 50 COMPLETED submit=50 elapsed=60 cpu=7`, "job state=completed wall=80 lost_wall=20 last_wall=60 cpu=12"},
		{"a poll dates it", row + "snapshot 7 30 RUNNING submit=0 start=10", "job state=completed wall=60 end=70 findings=\nattempt"},
		{"the controller dates it", row + "controller 7 10 start\ncontroller 7 70 end", "job wall=60 core=120\nattempt"},
		{"a poll dates another attempt", `
			sacct 7 0 PREEMPTED submit=0 elapsed=20
			snapshot 7 90 COMPLETED submit=50 start=60 end=90`, "job wall=50 last_wall=30\nattempt wall=30"},
	})
}

// The job has 3 nodes from 1 to 31, 2 up to 41, and 1 up to 46, each of 32 CPUs.
var resizedIn = map[string]string{
	"sacct": `
		sacct 7 31 RESIZING submit=0 eligible=0 start=1 end=31 alloc_cpus=96 alloc_nodes=3
		sacct 7 41 RESIZING submit=31 eligible=31 start=31 end=41 alloc_cpus=64 alloc_nodes=2
		sacct 7 46 COMPLETED submit=41 eligible=41 start=41 end=46 alloc_cpus=32 alloc_nodes=1`,
	"sacct-with-first-start": `
		sacct 7 31 RESIZING submit=0 start=1 end=31 alloc_cpus=96 alloc_nodes=3
		sacct 7 41 RESIZING submit=31 start=1 end=41 alloc_cpus=64 alloc_nodes=2
		sacct 7 46 COMPLETED submit=41 start=1 end=46 alloc_cpus=32 alloc_nodes=1`,
	"jobcomp": `
		jobcomp 7 31 RESIZING submit=0 start=31 end=31 alloc_cpus=96 alloc_nodes=3
		jobcomp 7 41 RESIZING submit=0 start=41 end=41 alloc_cpus=64 alloc_nodes=2
		jobcomp 7 46 COMPLETED submit=0 start=41 end=46 alloc_cpus=32 alloc_nodes=1`,
	"polls": `
		snapshot 7 10 RUNNING submit=0 start=1 alloc_cpus=96 alloc_nodes=3
		snapshot 7 35 RUNNING submit=0 start=1 resize=31 alloc_cpus=64 alloc_nodes=2
		snapshot 7 50 COMPLETED submit=0 start=1 end=46 resize=41 alloc_cpus=32 alloc_nodes=1`,
	"first-poll": "\nsnapshot 7 10 RUNNING submit=0 start=1 alloc_cpus=96 alloc_nodes=3",
	"log": `
		controller 7 0 submit
		controller 7 1 start alloc_cpus=96 host=n[1-3]
		controller 7 31 other resize=31 host=n[1-2]
		controller 7 41 other resize=41 alloc_nodes=1
		controller 7 46 end state=completed exit_code=0`,
}

func TestResizedInAnyMixOfFormats(t *testing.T) {
	var cases []foldtest.Case
	for _, mix := range []string{
		"sacct", "sacct-with-first-start", "polls", "sacct jobcomp", "sacct-with-first-start jobcomp", "sacct polls", "sacct log",
		"jobcomp log", "jobcomp polls", "jobcomp first-poll", "polls log", "sacct jobcomp polls log", "sacct-with-first-start jobcomp polls log",
	} {
		var events strings.Builder
		for name := range strings.FieldsSeq(mix) {
			events.WriteString(resizedIn[name])
		}
		cases = append(cases, foldtest.Case{
			Name: mix, Events: events.String(), Rows: "job start=1 wall=45 core=3680 node=115 alloc_cpus=32 findings=\nattempt core=3680",
		})
	}
	foldtest.Check(t, append(cases, []foldtest.Case{
		{"the log has no CPUs of later parts", resizedIn["log"], "job wall=45 core=NULL node=115\nattempt core=NULL"},
		{"jobcomp has no first start", resizedIn["jobcomp"], "job start=NULL wall=15 core=800 findings=attempts_missing\nattempt start=31"},
		{"each row has its own suspension and GPUs", `
			sacct 7 30 RESIZING submit=0 start=0 end=30 suspended=10 alloc_gpus=2 billing=4
			sacct 7 40 COMPLETED submit=30 start=30 end=40 suspended=1 alloc_gpus=0 billing=1`, `
			job wall=29 gpu=40 billing_seconds=89 alloc_gpus=0
			attempt suspended=11`},
	}...))
}

func TestAResizeAfterDaysIsNotImpossible(t *testing.T) {
	events := foldtest.Events(`
		sacct 7 2d RESIZING submit=0 start=0 end=2d alloc_cpus=2
		sacct 7 3d COMPLETED submit=2d end=3d alloc_cpus=1`)
	events[1].Doubts = []string{schemas.DoubtImpossibleValue} // for its start, which is the first row's
	jobs := foldtest.Fold(events)
	if job := jobs[0].Job; len(jobs) != 1 || len(job.Doubts) > 0 || job.CoreSeconds.Value() != 5*86400 {
		t.Errorf("got %d jobs, doubts %v, core seconds %v", len(jobs), job.Doubts, job.CoreSeconds)
	}
}

func TestPowerUp(t *testing.T) {
	const waited, ended = "controller 7 0 submit\n", "controller 7 360 end state=completed exit_code=0\n"
	const allocated, moved = "controller 7 1 start alloc_cpus=8\n", "controller 7 300 start event_subtype=node_power_up\n"
	const rows = "job start=300 wall=60 core=480\nattempt"
	foldtest.Check(t, []foldtest.Case{
		{"the log alone", waited + allocated + moved + ended, rows},
		{"with a poll before", waited + allocated + moved + ended + "snapshot 7 60 CONFIGURING submit=0 start=1", rows},
		{"with sacct", waited + allocated + moved + ended + "sacct 7 360 COMPLETED start=300 end=360", rows},
		{"after a start that was not logged", waited + allocated + "controller 7 100 requeue\n" + moved + ended, `
			job wall=159
			attempt end=100
			attempt start=300`},
	})
}

func TestFailedHost(t *testing.T) {
	const failed = "sacct 7 30 NODE_FAIL submit=0 start=0 end=30 host=n[1-2] "
	foldtest.Check(t, []foldtest.Case{
		{"nobody is blamed", failed, "job\nattempt failed_host=NULL"},
		{"by sacct", failed + "failed_host=n2", "job\nattempt failed_host=n2"},
		{"by the controller", failed + "\ncontroller 7 30.5 requeue state=node_fail failed_host=n2", "job\nattempt failed_host=n2"},
		{"the job survived", "sacct 7 30 COMPLETED start=0 end=30 failed_host=n2", "job\nattempt failed_host=NULL"},
	})
}

func TestAPartitionIsDeleted(t *testing.T) {
	const submitted, killed = "controller 7 0 submit\n", "controller 7 30 end state=node_fail event_subtype=partition_gone\n"
	foldtest.Check(t, []foldtest.Case{
		{"a waiting job", submitted + killed, "job state=cancelled wall=0 end=30"},
		{"a running job", submitted + "controller 7 10 start\n" + killed, "job state=node_fail wall=20\nattempt"},
	})
}

func TestCPUTimeOfStepsThatADumpLacks(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"an earlier dump has them", `
			sacct 7/0 1000 COMPLETED start=0 end=1000 cpu=1000
			sacct 7 2000 COMPLETED start=0 end=2000 alloc_cpus=1 cpu=1000
			sacct 7/1 2000 COMPLETED start=1000 end=2000 cpu=1000`, `
			job cpu=2000 cpu_efficiency=1
			attempt cpu=2000`},
		{"no dump has them", `
			sacct 7 2000 COMPLETED start=0 end=2000 alloc_cpus=1 cpu=100
			sacct 7/batch 2000 COMPLETED start=0 end=2000
			sacct 7/3 2000 COMPLETED start=1900 end=2000 cpu=100`, `
			job cpu=100 cpu_efficiency=NULL findings=
			attempt`},
		{"a step still runs", `
			sacct 7 2000 RUNNING start=0 alloc_cpus=1 cpu=5
			sacct 7/0 10 COMPLETED start=0 end=10 cpu=5
			sacct 7/1 2000 RUNNING start=10`, `
			job cpu=5 cpu_efficiency=NULL findings=
			attempt`},
		{"that step has ended", `
			sacct 7/0 1000 RUNNING start=0
			sacct 7 2000 COMPLETED start=0 end=2000 alloc_cpus=1 cpu=20
			sacct 7/0 2000 COMPLETED start=0 end=2000 cpu=20`, `
			job cpu_efficiency=0.01 findings=low_cpu_use
			attempt`},
	})
}

func TestRunaways(t *testing.T) {
	const row = "sacct 7 30d RUNNING start=0 time_limit=3600 alloc_cpus=2\n"
	foldtest.Check(t, []foldtest.Case{
		{"a month for an hour", row + "snapshot 7 60 RUNNING start=0", `
			job state=running wall=3600 core=7200 doubts=runaway
			attempt outcome=running end=NULL wall=3600`},
		{"a poll shows it", row + "snapshot 7 2d RUNNING start=0", `
			job wall=2592000 doubts=
			attempt`},
		{"mended", row + "sacct 7 0 COMPLETED start=0 end=0", `
			job state=completed wall=0 doubts=
			attempt`},
		{"under a day past its limit", "sacct 7 1d RUNNING start=0 time_limit=3600", `
			job wall=86400 doubts=
			attempt`},
		{"suspended", "sacct 7 30d SUSPENDED start=0 suspended=29.5d time_limit=3600", `
			job wall=43200 doubts=
			attempt`},
		{"no start on record", "sacct 7 0 RUNNING submit=0 elapsed=30d time_limit=3600", "job wall=3600 doubts=runaway"},
	})
}

func TestARunThatCompletedBeforeItsRequeue(t *testing.T) {
	const (
		onTheMinute = "sacct 7 50 REQUEUED submit=0 eligible=40 start=40 end=50\n"
		anyTime     = "sacct 7 50 REQUEUED submit=0 eligible=39 start=40 end=50\n"
		script      = "sacct 7/batch 50 COMPLETED start=40 end=50\n"
		completed   = "job state=pending lost_wall=0\nattempt outcome=completed exit_code=0"
		lost        = "job state=pending lost_wall=10\nattempt outcome=requeued exit_code=NULL"
	)
	foldtest.Check(t, []foldtest.Case{
		{"by its script", onTheMinute + script, completed},
		{"by the completion log", anyTime + "jobcomp 7 50 COMPLETED submit=0 start=40 end=50", completed},
		{"by the controller", anyTime + "controller 7 50.1 end state=completed\ncontroller 7 50.2 requeue", completed},
		{"a script that traps the signal", anyTime + script, lost},
		{"the controller knows better", onTheMinute + script + "controller 7 50.1 requeue\ncontroller 7 50.2 end state=completed", lost},
		{"a script that was killed", onTheMinute + "sacct 7/batch 50 CANCELLED start=40 end=50", lost},
	})
}

func TestAMissedDeadlineIsNoTimeLimit(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"never ran", "sacct 7 50 DEADLINE state=timeout submit=0 end=50 elapsed=0", "job state=timeout findings= untimed_until=NULL"},
	})
}

func TestTwoEndsOfOneAttempt(t *testing.T) {
	const row = "sacct 7 90 COMPLETED submit=0 start=10 end=90\n"
	foldtest.Check(t, []foldtest.Case{
		{"one format", row + "sacct 7 20 COMPLETED submit=0 start=10 end=20", "job doubts=sources_disagree wall=80\nattempt"},
		{"two formats", row + "jobcomp 7 20 COMPLETED submit=0 start=10 end=20", "job doubts=\nattempt"},
		{"a resize", row + "sacct 7 20 RESIZING submit=0 start=10 end=20", "job doubts=\nattempt"},
		{"no start", `
			sacct 7 90 COMPLETED submit=0 end=90 elapsed=80
			sacct 7 20 COMPLETED submit=0 end=20 elapsed=10`, "job doubts=sources_disagree"},
	})
}
