package htcondor_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestAPostScriptsExitIsNotTheJobs(t *testing.T) {
	const ran = "event 7.0 0 001\nevent 7.0 60 005 exit_code=0\n"
	foldtest.Check(t, []foldtest.Case{
		{"it exited", ran + "event 7.0 65 016 exit_code=3 dag_node=B", "job state=completed exit_code=0 post_exit_code=3 dag_node=B\nattempt"},
		{"it was killed", ran + "event 7.0 65 016 exit_signal=9", "job exit_signal=NULL post_exit_code=-9\nattempt"},
	})
}

func TestTransfers(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a checkpoint and the results", `
			event 7.0 10 040 event_subtype=input_started
			event 7.0 17 040 event_subtype=input_finished
			event 7.0 18 001
			event 7.0 50 040 event_subtype=output_started
			event 7.0 55 040 event_subtype=output_finished
			event 7.0 80 040 event_subtype=output_queued
			event 7.0 88 040 event_subtype=output_started
			event 7.0 90 040 event_subtype=output_finished
			event 7.0 90 005`, "job input_transfer=7 output_transfer=7\nattempt wall=72"},
		{"one starts in the second in which another finishes", `
			event 7.0 0 001
			event 7.0 50 040 event_subtype=output_started
			event 7.0 55 040 event_subtype=output_finished
			event 7.0 55 040 event_subtype=output_started
			event 7.0 58 040 event_subtype=output_finished`, "job output_transfer=8\nattempt"},
		{"the start is logged before the end of the input", `
			event 7.0 10 040 event_subtype=input_started
			event 7.0 17 001
			event 7.0 18 040 event_subtype=input_finished`, "job input_transfer=8\nattempt"},
		{"the input has no start", `
			event 7.0 0 000
			event 7.0 17 040 event_subtype=input_finished
			event 7.0 18 001`, "job input_transfer=NULL\nattempt"},
		{"a transfer that was cut short is no second match", `
			event 7.0 0 000
			event 7.0 10 040 event_subtype=input_started host=wn1
			event 7.0 20 007
			event 7.0 21 040 event_subtype=input_finished
			event 7.0 40 012`, "job failed_start_hosts=wn1 failed_start_count=1"},
		{"nothing logged the end of the first match", `
			event 7.0 0 000
			event 7.0 10 040 event_subtype=input_started host=wn1
			event 7.0 90 040 event_subtype=input_started host=wn2
			event 7.0 95 007`, "job failed_start_hosts=wn2"},
		{"the error of a held job is no match", `
			event 7.0 0 000
			event 7.0 10 012
			event 7.0 11 021 host=wn1
			event 7.0 12 007`, "job state=held failed_start_count=0"},
		{"ads count bytes over all attempts", `
			job_ad 7.0 20 2 event_subtype=epoch state=pending submit=0 start=10 end=20 start_count=1 total_input=100
			job_ad 7.0 90 4 submit=0 start=50 end=90 start_count=2 total_input=250`, `
			job input_bytes=250
			attempt input_bytes=100
			attempt input_bytes=150`},
		{"so the last attempt alone has no share", `job_ad 7.0 90 4 submit=0 start=50 end=90 start_count=2 total_input=250`, `
			job input_bytes=250
			attempt input_bytes=NULL`},
	})
}

func TestWhatOnlyAdsTell(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a job was removed after its log ends", `
			event 7.0 10 001
			job_ad 7.0 90 3 submit=0 start=10`, "job state=cancelled\nattempt outcome=cancelled end=90"},
		{"a running job has started again", `
			job_ad 7.0 20 2 submit=0 start=10 start_count=1
			job_ad 7.0 90 2 submit=0 start=50 start_count=2`, `
			job state=running
			attempt outcome=lost_contact end=50
			attempt outcome=running wall=40`},
		{"a running job was removed", `
			job_ad 7.0 20 2 submit=0 start=10
			job_ad 7.0 90 3 submit=0`, "job state=cancelled\nattempt outcome=cancelled end=90"},
		{"a shadow has started", `job_ad 7.0 10 2 submit=0 event_subtype=spawn`, "job state=running attempt_count=0"},
		{"the total leaves out the attempt that runs", `job_ad 7.0 90 2 submit=0 start=50 start_count=2 total_wall=25`, `
			job wall=65
			attempt wall=40`},
		{"it exited, and its output could not be sent", `
			event 7.0 10 001
			event 7.0 90 012 hold_code=12
			job_ad 7.0 90 5 submit=0 start=10 end=90 exit_code=2 hold_code=12`, `
			job state=held exit_code=NULL
			attempt outcome=held exit_code=2`},
		{"it was killed, and a policy held it", `
			event 7.0 10 001
			event 7.0 90 012 hold_code=3 reason="The job attribute OnExitHold expression 'ExitBySignal' evaluated to TRUE"
			job_ad 7.0 90 5 submit=0 start=10 end=90 exit_signal=11`, "job\nattempt outcome=held exit_signal=11"},
		{"a success code judges only exits", `
			event 7.0 10 001
			event 7.0 20 004
			event 7.0 50 001
			event 7.0 90 005 state=failed exit_code=3
			job_ad 7.0 90 4 submit=0 start=50 end=90 success_exit_code=3`, `
			job state=completed
			attempt outcome=evicted
			attempt outcome=completed`},
	})
}

// Each case also shows that what is left of a forgotten user's reason gives the same rows.
func TestFiguresAndLimitsInAReason(t *testing.T) {
	const held = "event 7.0 0 001 host=wn1\nevent 7.0 90 012 "
	foldtest.Check(t, []foldtest.Case{
		{"a cgroup", held + `hold_code=34 reason="Error from slot1@wn1: Job has gone over cgroup memory limit of 2048 megabytes. Peak usage: 1024 megabytes."`, `
			job findings=out_of_memory alloc_memory=2147483648 peak_memory=1073741824
			attempt`},
		{"a full disk", held + `hold_code=34 reason="Job has exceeded allocated disk"`, "job findings=\nattempt"},
		{"a policy on time", held + `hold_code=26 reason="The system macro SYSTEM_PERIODIC_HOLD expression 'RemoteWallClockTime > 60' evaluated to TRUE"`,
			"job findings=out_of_time\nattempt"},
		{"a policy that could not be evaluated", held + `hold_code=26 reason="The job attribute PeriodicHold expression 'MemoryUsage > Limit' evaluated to UNDEFINED"`,
			"job findings=\nattempt"},
		{"a held ad's reason counts only with its code", `job_ad 7.0 90 5 submit=0 start=10 end=90 hold_code=1 reason="memory limit exceeded"`,
			"job findings=\nattempt"},
	})
}

func TestUnusualLogs(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a retry without an exit", "event 7.0 0 001\nevent 7.0 60 004 event_type=requeue", "job state=pending\nattempt outcome=requeued"},
		{"a release after the end", "event 7.0 0 000\nevent 7.0 60 009\nevent 7.0 70 013", "job state=cancelled hold_count=0"},
		{"a parallel job starts again with no end logged", `
			event 7.0 10 014 host=a
			event 7.0 11 001
			event 7.0 89 014 host=b
			event 7.0 90 001`, "job\nattempt hosts=a outcome=lost_contact\nattempt hosts=b"},
		{"two matches in one second", `
			event 7.0 0 000
			event 7.0 10 040 event_subtype=input_started
			event 7.0 10 001
			event 7.0 10 007
			event 7.0 10 040 event_subtype=input_started
			event 7.0 10 001
			event 7.0 90 005`, "job\nattempt outcome=lost_contact wall=0\nattempt outcome=completed wall=80"},
		{"a second copy of the log begins within a second", `
			event 7.0 10 040 event_subtype=input_finished
			event 7.0 10 001
			event 7.0 90 005
			event 7.0 10 001
			event 7.0 90 005`, "job\nattempt wall=80"},
	})
}
