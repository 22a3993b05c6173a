package slurm_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestWhyAJobWaitedAndWhoCancelledIt(t *testing.T) {
	const ran = "\nsacct 7 90 CANCELLED submit=0 start=50 end=90 "
	foldtest.Check(t, []foldtest.Case{
		{"accounting does not store Priority", "snapshot 7 20 PENDING submit=0 reason=Priority" + ran + "wait_reason=Dependency", "job wait_reason=Priority\nattempt"},
		{"it has any other last reason", "snapshot 7 20 PENDING submit=0 reason=BeginTime" + ran + "wait_reason=Dependency", "job wait_reason=Dependency\nattempt"},
		{"a name beats a uid", "controller 7 89 cancel cancelled_by=5001" + ran + "cancelled_by=ann", "job cancelled_by=ann\nattempt"},
		{"the request", "controller 7 89 cancel cancelled_by=5001" + ran, "job cancelled_by=5001\nattempt"},
		{"a signal long before the end", `
			controller 7 100 cancel cancelled_by=5001
			sacct 7 900 CANCELLED submit=0 start=50 end=900`, "job cancelled_by=NULL\nattempt"},
	})
}

func TestStatesFromLinesAndPolls(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"the log begins with a suspension", `controller 7 20 suspend`, `job state=suspended wall=NULL`},
		{"or with its end", `controller 7 20 resume`, `job state=running wall=NULL`},
		{"a state that we do not know", `snapshot 7 20 FOO submit=0 start=10`, "job state=unknown native_state=FOO\nattempt outcome=running"},
		{"released", `
			controller 7 0 submit
			controller 7 10 hold
			controller 7 40 release`, `job state=pending native_state=PENDING held=30 hold_count=1`},
		{"released from a hold that came with a requeue", `
			controller 7 0 submit
			controller 7 10 start
			controller 7 40 requeue
			controller 7 90 release`, "job state=pending held=NULL hold_count=1\nattempt"},
		{"cancelled after a requeue", `
			controller 7 10 start
			controller 7 40 requeue
			controller 7 90 end state=cancelled`, "job state=cancelled end=90\nattempt outcome=requeued end=40"},
		{"a timeout and the exit that it causes", `
			controller 7 10 start
			controller 7 40 end state=failed exit_signal=15
			controller 7 40 end state=timeout`, "job state=timeout\nattempt outcome=timeout"},
		{"cleanup after a failure", `snapshot 7 45 COMPLETING submit=0 start=10 end=40 reason=NonZeroExitCode`, "job state=failed\nattempt wall=30"},
		{"cleanup after too much memory", `snapshot 7 45 COMPLETING submit=0 start=10 end=40 reason=OutOfMemory`, "job state=out_of_memory\nattempt"},
		{"the log names an end that a record does not", `
			controller 7 40 end state=timeout
			sacct 7 40 FOO submit=0 start=10 end=40`, "job state=timeout\nattempt outcome=timeout"},
		{"a poll of the next wait, without Restarts or a submit time", `
			snapshot 7 20 RUNNING start=10
			snapshot 7 50 PENDING`, "job state=pending\nattempt outcome=requeued end=50"},
		{"cancelled while waiting, then requeued", `
			sacct 7 20 CANCELLED submit=0 end=20 elapsed=0 restart_count=0
			snapshot 7 50 PENDING submit=40 restart_count=1`, "job state=pending submit=0"},
		{"an array that was cancelled as it waited", `
			snapshot 7_[1-3](7) 5 PENDING submit=0
			controller 7 50 cancel`, "job job_id=7_[1-3] state=cancelled end=50 wall=0"},
	})
}

func TestUseOfEnergyAndGPUs(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"steps overlap, so the job's row has the energy", `
			sacct 7 90 COMPLETED start=10 end=90 energy_joules=900
			sacct 7/batch 90 COMPLETED start=10 end=90 energy_joules=890
			sacct 7/extern 90 COMPLETED start=10 end=90 energy_joules=900`, "job energy_joules=900\nattempt"},
		{"each part of a resize has its own", `
			sacct 7 50 RESIZING submit=0 start=10 end=50 energy_joules=600
			sacct 7 90 COMPLETED submit=50 start=50 end=90 energy_joules=300`, "job energy_joules=900\nattempt"},
		{"3 of 4 GPUs busy", `
			sacct 7 90 COMPLETED start=10 end=90 alloc_gpus=4
			sacct 7/0 90 COMPLETED start=10 end=90 peak_busy_gpus=3`, "job peak_gpu_utilization=0.75\nattempt"},
		{"Slurm cannot measure a slice", `
			sacct 7 90 COMPLETED start=10 end=90 alloc_gpus=1 gpu_type=a100_1g.5gb
			sacct 7/0 90 COMPLETED start=10 end=90 peak_busy_gpus=0`, "job peak_gpu_utilization=NULL\nattempt"},
	})
}

func TestRunTimesThatRecordsLeaveOpen(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a late step shows that a job is no runaway", `
			sacct 7 3d RUNNING submit=0 start=0 time_limit=3600
			sacct 7/5 3d RUNNING start=2d`, "job wall=259200 doubts=\nattempt"},
		// 40 s on 8 CPUs, then 40 s on 2. The second row's run time includes the first's.
		{"a resize in a dump without starts", `
			sacct 7 50 RESIZING submit=0 end=50 elapsed=40 alloc_cpus=8
			sacct 7 90 COMPLETED submit=50 end=90 elapsed=80 alloc_cpus=2`, "job wall=80 core=400 last_wall=80"},
		{"the controller logs a resize a second late", `
			sacct 7 50 RESIZING submit=0 start=10 end=50 alloc_cpus=8
			controller 7 51 other event_subtype=resize resize=51
			sacct 7 90 COMPLETED submit=50 start=50 end=90 alloc_cpus=2`, "job core=400\nattempt"},
		{"only the second attempt was resized", `
			sacct 7 20 REQUEUED submit=0 start=10 end=20 alloc_cpus=8
			sacct 7 50 RESIZING submit=20 start=30 end=50 alloc_cpus=8
			sacct 7 90 COMPLETED submit=50 start=50 end=90 alloc_cpus=2`, "job\nattempt core=80\nattempt core=240"},
		{"a final poll states the suspension", `snapshot 7 95 COMPLETED submit=0 start=10 end=90 suspended=30`, "job wall=50\nattempt"},
	})
}

func TestANumberThatIsUsedAgain(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"by another user, in a dump without submit times", `
			sacct 7 20 COMPLETED start=10 end=20 user=ann
			sacct 7 90 COMPLETED start=50 end=90 user=bob`, "job user=ann\nattempt\njob user=bob\nattempt"},
		{"by a task of another array", `
			sacct 5_1(7) 20 COMPLETED submit=0 start=10 end=20
			sacct 6_1(7) 90 COMPLETED submit=40 start=50 end=90`, "job job_id=5_1\nattempt\njob job_id=6_1\nattempt"},
		{"as an array's own number", `
			sacct 5_1(7) 20 COMPLETED submit=0 start=10 end=20
			controller 7 9d submit
			sacct 7_1(8) 11d COMPLETED start=10d end=11d
			sacct 7_2(7) 11d COMPLETED start=10d end=11d`, `
			job job_id=5_1 submit=0
			attempt
			job job_id=7_1 submit=777600
			attempt
			job job_id=7_2 submit=777600
			attempt`},
		{"two tasks with one id keep their doubts", `
			sacct 7_1(7) 20 COMPLETED submit=0 start=10 end=20
			sacct 7_1(8) 11d COMPLETED submit=9d start=10d end=11d doubts=impossible_value`, `
			job raw_job_id=7 doubts=
			attempt
			job raw_job_id=8 doubts=impossible_value
			attempt`},
	})
}
