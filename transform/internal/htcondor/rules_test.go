package htcondor_test

import (
	"slices"
	"testing"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestFailedStarts(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"two closers end one match", `
			event 7.0 0 000
			event 7.0 10 040 event_subtype=input_started host=wn1
			event 7.0 10 040 event_subtype=input_finished
			event 7.0 10 022 host=wn1
			event 7.0 10 024 host=wn1
			event 7.0 10 004
			event 7.0 11 040 event_subtype=input_started host=wn2
			event 7.0 11 040 event_subtype=input_finished
			event 7.0 11 001 host=wn2
			event 7.0 20 040 event_subtype=output_finished
			event 7.0 20 005 exit_code=0`, `
			job failed_start_count=1 failed_start_hosts=wn1 eviction_count=0
			attempt hosts=wn2 outcome=completed`},
		{"the next match is in the same second", `
			event 7.0 10 040 event_subtype=input_started host=wn1
			event 7.0 10 007
			event 7.0 10 040 event_subtype=input_started host=wn1
			event 7.0 20 004
			event 7.0 20 040 event_subtype=input_started host=wn2
			event 7.0 20 001 host=wn2`, `
			job failed_start_count=2 failed_start_hosts=wn1,wn1 state=running
			attempt hosts=wn2 outcome=running`},
		{"the next match follows an eviction in its second", `
			event 7.0 0 001 host=wn1
			event 7.0 50 004
			event 7.0 50 040 event_subtype=input_started host=10.0.0.2
			event 7.0 52 021 host=wn2
			event 7.0 52 004
			event 7.0 90 012`, `
			job failed_start_count=1 failed_start_hosts=wn2
			attempt outcome=evicted end=50`},
		{"a start in the second of its input did not fail", `
			event 7.0 10 040 event_subtype=input_started host=wn1
			event 7.0 10 040 event_subtype=input_finished
			event 7.0 10 001 host=wn1
			event 7.0 10 021 host=wn1
			event 7.0 10 004
			event 7.0 10 012`, `
			job failed_start_count=0 failed_start_hosts=
			attempt outcome=held`},
		{"no host is named", `
			event 7.0 10 040 event_subtype=input_queued
			event 7.0 20 012`, `
			job failed_start_count=1 failed_start_hosts=`},
		{"the log begins in an attempt", `
			event 7.0 0 006
			event 7.0 10 022 host=wn1
			event 7.0 20 024 host=wn1`, `
			job failed_start_count=0`},
		{"ads cannot tell", `job_ad 7.0 0 1`, `job failed_start_count=NULL failed_start_hosts=NULL`},
	})
}

func TestFailedHost(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"one node of a parallel job", `
			event 7.0 0 014 host=a
			event 7.0/1 0 014 host=b
			event 7.0 0 001
			event 7.0 50 024 host=B
			event 7.0 50 004`, `
			job
			attempt hosts=a,b outcome=lost_contact failed_host=b`},
		{"spelled as the attempt has it", `
			event 7.0 0 001 host=10.0.0.1
			event 7.0 50 024 host=wn1`, `
			job
			attempt failed_host=10.0.0.1`},
		{"a hold explains the end", `
			event 7.0 0 001 host=wn1
			event 7.0 50 024 host=wn1
			event 7.0 51 012`, `
			job
			attempt outcome=held failed_host=NULL`},
	})
}

func TestLostSeconds(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"since the last checkpoint, less suspension", `
			event 7.0 0 001
			event 7.0 10 010
			event 7.0 15 011
			event 7.0 20 040 event_subtype=output_finished
			event 7.0 40 040 event_subtype=output_finished
			event 7.0 50 010
			event 7.0 70 011
			event 7.0 100 004
			event 7.0 200 001
			event 7.0 250 005 exit_code=1`, `
			job lost_wall=40
			attempt wall=75 lost=false lost_seconds=40
			attempt lost_seconds=0`},
		{"checkpointed as it was evicted", `
			event 7.0 0 001
			event 7.0 100 004 checkpointed=true`, `
			job lost_wall=0
			attempt lost_seconds=0`},
		{"output just before a hold is no checkpoint", `
			event 7.0 0 001
			event 7.0 100 040 event_subtype=output_finished
			event 7.0 101 012`, `
			job
			attempt checkpointed=NULL lost=true lost_seconds=101`},
		{"contact is lost long after a checkpoint", `
			event 7.0 0 001
			event 7.0 100 040 event_subtype=output_finished
			event 7.0 400 022
			event 7.0 500 024`, `
			job
			attempt checkpointed=true lost_seconds=400`},
	})
}

func TestWhatAdsAdd(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"the exit of an attempt that was then held", `
			event 7.0 5 001
			event 7.0 65 012 hold_code=3 reason=OnExitHold
			event 7.0 100 001
			event 7.0 165 012 hold_code=1
			job_ad 7.0 65 2 event_subtype=epoch state=failed exit_code=2 submit=0 start=5 end=65
			job_ad 7.0 165 2 event_subtype=epoch state=failed exit_code=2 submit=0 start=100 end=165`, `
			job state=held exit_code=NULL
			attempt outcome=held exit_code=2
			attempt outcome=held exit_code=NULL`},
		{"a later ad shows an eviction", `
			job_ad 7.0 50 2 event_subtype=epoch state=failed exit_signal=15 submit=0 start=10 end=50 start_count=1
			job_ad 7.0 90 2 event_subtype=epoch state=failed exit_signal=11 submit=0 start=52 end=90 start_count=2 last_vacate=50
			job_ad 7.0 150 4 exit_code=0 submit=0 start=100 end=150 start_count=3 last_vacate=50`, `
			job eviction_count=1 lost_wall=40
			attempt outcome=evicted exit_signal=NULL
			attempt outcome=failed exit_signal=11
			attempt outcome=completed`},
		{"success_exit_code also judges the log", `
			event 7.0 10 001
			event 7.0 12 004 event_type=requeue exit_code=0
			event 7.0 20 001
			event 7.0 22 005 state=failed exit_code=3
			job_ad 7.0 22 4 submit=0 start=20 end=22 exit_code=3 success_exit_code=3`, `
			job state=completed exit_code=3 findings=
			attempt outcome=failed exit_code=0
			attempt outcome=completed`},
		{"a parallel job", `job_ad 7.0 70 4 submit=0 start=10 end=70 exit_code=0 host=a,b`, `
			job alloc_nodes=2
			attempt hosts=a,b`},
		{"sites", `
			event 7.0 10 001 grid_site=Pier
			event 7.0 20 004
			event 7.0 30 001
			event 7.0 30 028 event_subtype=001 grid_site=Quay
			event 7.0 40 004
			event 7.0 100 001
			job_ad 7.0 150 2 submit=0 start=100 host=wn1 grid_site=Harbour`, `
			job grid_site=Harbour
			attempt grid_site=Pier
			attempt grid_site=Quay
			attempt grid_site=Harbour`},
	})
}

func TestWhatIsNotAValue(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"events of a slot", `
			event 1.1 0 000
			event 1.1 5 106
			event 1.2 5 106`, `
			job job_id=1.1 event_count=1`},
		{"0 bytes of memory", `
			event 7.0 0 001
			event 7.0 1 006 memory=0
			event 7.0 20 005 exit_code=0 memory=0 alloc_memory=1G`, `
			job peak_memory=NULL memory_efficiency=NULL
			attempt peak_memory=NULL`},
	})
}

func TestLimitsInReasons(t *testing.T) {
	const memory, time = schemas.FindingOutOfMemory, schemas.FindingOutOfTime
	policy := func(expression string) string {
		return "The job attribute PeriodicHold expression '" + expression + "' evaluated to TRUE"
	}
	for _, test := range []struct{ event, reason, want string }{
		{"012 hold_code=34", "", memory},
		{"012 hold_code=34", "Error from slot1@highmem: Job has exceeded allocated disk", ""},
		{"012 hold_code=26", "Memory limit exceeded", memory},
		{"012 hold_code=21", "Error from slot1@wn1: memory usage exceeded request_memory", memory},
		{"012 hold_code=21", "Error from slot1@himemory: CPU usage exceeded request_cpus", ""},
		{"012 hold_code=26", "Job uses under a tenth of the memory that it requested", ""},
		{"012 hold_code=26", "Job used more memory than it requested", memory},
		{"012 hold_code=1", "memory limit exceeded (by user ann)", ""},
		{"012 hold_code=13", "reading from file /memory/over: no such file", ""},
		{"007", "Error from slot1@wn1: Job has encountered an out-of-memory event.", memory},
		{"012 hold_code=3", policy("JobStatus == 2 && MemoryUsage > RequestMemory"), memory},
		{"012 hold_code=3", policy("RequestMemory * 1024 <= ResidentSetSize"), memory},
		{"012 hold_code=3", policy("MemoryUsage < RequestMemory / 10 && time() - JobCurrentStartDate > 600"), ""},
		{"012 hold_code=3", policy("RequestMemory - MemoryUsage > 8000"), ""},
		{"012 hold_code=3", policy("MemoryUsage > 4000 || RemoteWallClockTime > 3600"), ""},
		{"012 hold_code=3", policy("(JobStatus == 2) && (time() - EnteredCurrentStatus) > 3600"), time},
		{"009", policy("JobStatus == 5 && time() - EnteredCurrentStatus > 3600"), ""},
		{"009", policy("time() - QDate > 60"), ""},
		{"012 hold_code=46", "The job exceeded allowed job duration of 1:00:00", time},
		{"012 hold_code=47", "", time},
		{"012 hold_code=21", "runtime exceeded maximum (3600 seconds)", time},
		{"009", "Job removed by SYSTEM_PERIODIC_REMOVE due to wall time exceeded allowed max.", time},
		{"009", "via condor_rm (by user ann)", ""},
	} {
		events := foldtest.Events("event 7.0 0 001\nevent 7.0 100 " + test.event)
		events[1].Reason = test.reason
		want := slices.DeleteFunc([]string{test.want}, func(finding string) bool { return finding == "" })
		if got := foldtest.Fold(events)[0].Job.Findings; !slices.Equal(got, want) {
			t.Errorf("%s, %q: findings are %v, want %v", test.event, test.reason, got, want)
		}
	}
}

func TestMemoryInAReason(t *testing.T) {
	const limit = "Error from slot1@wn1: Job has gone over cgroup memory limit of 2048 megabytes. "
	for _, reason := range []string{limit + "Peak usage: 2047 megabytes.", limit + "Last measured usage: 2047 megabytes."} {
		logged := foldtest.Events("event 7.0 0 001 host=wn1\nevent 7.0 8 006 memory=3\nevent 7.0 60 007\nevent 7.0 60 009 reason=rm")
		logged[2].Reason = reason
		history := foldtest.Events("job_ad 7.0 900 3 submit=0 start=0 end=60 start_count=1 memory=3 hold_code=34")
		history[0].HoldReason = reason
		for _, events := range [][]*schemas.Event{logged, history} {
			result := foldtest.Fold(events)[0]
			job, attempt := result.Job, result.Attempts[0]
			if attempt.PeakMemoryBytes.Value() != 2047<<20 || job.PeakMemoryBytes.Value() != 2047<<20 ||
				job.AllocMemoryBytes.Value() != 2048<<20 || !slices.Contains(job.Findings, schemas.FindingOutOfMemory) {
				t.Errorf("%q gives %+v", reason, result)
			}
		}
	}
}

func TestAWaitingJobPassesNoLimit(t *testing.T) {
	events := foldtest.Events("event 7.0 0 000\nevent 7.0 100 012 hold_code=26")
	events[1].Reason = "RequestMemory exceeds that of the largest machine"
	if got := foldtest.Fold(events)[0].Job.Findings; len(got) > 0 {
		t.Errorf("findings are %v", got)
	}
}

func TestALogThatHoldsItselfAgain(t *testing.T) {
	const evictedOnce = `
		event 7.0 0 000
		event 7.0 10 001 host=wn1
		event 7.0 50 004
		event 7.0 60 001 host=wn2
		event 7.0 90 005 exit_code=0`
	const held = `
		event 7.0 10 012`
	foldtest.Check(t, []foldtest.Case{
		{"a whole job", evictedOnce + evictedOnce, `
			job attempt_count=2 eviction_count=1 wall_seconds=70
			attempt hosts=wn1 outcome=evicted
			attempt hosts=wn2 outcome=completed`},
		{"a hold without a release", held + held, `job hold_count=1`},
		{"two real holds in one second", held + `
			event 7.0 10 013` + held, `job hold_count=2`},
		{"two real starts in one second", `
			event 7.0 0 000
			event 7.0 10 001 host=wn1
			event 7.0 10 004
			event 7.0 10 001 host=wn1
			event 7.0 90 005 exit_code=0`, `
			job attempt_count=2 wall_seconds=80
			attempt outcome=evicted
			attempt outcome=completed`},
	})
}
