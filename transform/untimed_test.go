package transform_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestAttemptsWhoseRunTimeNoRecordStates(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a dump without duplicates", `sacct 7 90 COMPLETED submit=40 start=50 end=90 restart_count=2`, `
			job untimed_until=40 findings=attempts_missing
			attempt`},
		{"a hole between two attempts", `
			sacct 7 20 REQUEUED submit=0 start=10 end=20 restart_count=0
			sacct 7 60 REQUEUED submit=40 start=50 end=60 restart_count=2
			sacct 7 90 COMPLETED submit=60 start=70 end=90 restart_count=3`, `
			job untimed_until=40
			attempt
			attempt
			attempt`},
		{"waiting again after an attempt that was not seen", `
			snapshot 7 5 PENDING submit=0 restart_count=0
			snapshot 7 90 PENDING submit=40 restart_count=1`, `job untimed_until=40 wall=NULL`},
		{"all attempts", `
			sacct 7 20 REQUEUED submit=0 start=10 end=20 restart_count=0
			sacct 7 90 CANCELLED submit=20 end=90 elapsed=0 restart_count=1`, `
			job untimed_until=NULL findings=
			attempt`},
		{"cancelled while waiting, and requeued", `
			sacct 7 20 CANCELLED submit=0 end=20 elapsed=0 restart_count=0
			sacct 7 90 COMPLETED submit=40 start=50 end=90 restart_count=1`, `
			job untimed_until=NULL findings=
			attempt`},
		{"run times without starts", `
			sacct 7 20 REQUEUED submit=0 end=20 elapsed=10 restart_count=0
			sacct 7 90 COMPLETED submit=20 end=90 elapsed=40 restart_count=1`, `job untimed_until=NULL wall=50 findings=attempts_missing`},
		{"one of two run times", `sacct 7 90 COMPLETED submit=20 end=90 elapsed=40 restart_count=1`, `job untimed_until=20`},
		{"the first part before a resize", `
			jobcomp 7 30 RESIZING submit=0 start=30 end=30
			jobcomp 7 90 COMPLETED submit=0 start=30 end=90`, `
			job untimed_until=30
			attempt`},
		{"the controller's log begins in mid-run", `
			controller 7 20 requeue
			controller 7 50 start
			controller 7 90 end state=completed`, `
			job untimed_until=20
			attempt`},
		{"an end alone", `sacct 7 90 COMPLETED end=90`, `job untimed_until=90`},
		{"never ran", `sacct 7 90 CANCELLED submit=0 end=90 elapsed=0`, `job untimed_until=NULL`},
		{"the event log begins in mid-run", `
			event 7.0 10 006
			event 7.0 20 004
			event 7.0 50 001
			event 7.0 90 005`, `
			job untimed_until=20
			attempt`},
		{"an ad states the time of all attempts", `
			event 7.0 20 004 cpu=5
			event 7.0 50 001
			event 7.0 90 005
			job_ad 7.0 90 4 submit=0 start=50 end=90 start_count=2 total_wall=55`, `
			job untimed_until=NULL wall=55
			attempt`},
		{"an ad counts attempts, and states no time", `job_ad 7.0 90 4 submit=0 start=50 end=90 start_count=2`, `
			job untimed_until=50
			attempt`},
		{"an ad has the start that the log lacks", `
			event 7.0 90 005
			job_ad 7.0 90 4 submit=0 start=50 end=90 start_count=1 total_wall=45`, `
			job untimed_until=NULL wall=40
			attempt`},
		{"a failed start", `
			event 7.0 0 000
			event 7.0 20 007
			event 7.0 30 009`, `job untimed_until=NULL wall=0`},
		{"PBS's run_count", `pbs_accounting 7 90 E submit=0 start=50 restart_count=1`, `
			job untimed_until=50
			attempt`},
	})
}

func TestWhetherSacctHasAJob(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"its row", `sacct 7 5 PENDING submit=0`, `job in_sacct=true`},
		{"other formats", `jobcomp 7 5 CANCELLED submit=0 end=5 elapsed=0`, `job in_sacct=false`},
		{"another scheduler", `event 7.0 0 000`, `job in_sacct=NULL`},
		{"a waiting range", `
			sacct 7_[2-3](7) 5 PENDING submit=0
			jobcomp 7_1(8) 9 CANCELLED submit=0 end=9 elapsed=0
			jobcomp 7_2(9) 9 CANCELLED submit=0 end=9 elapsed=0`, `
			job job_id=7_1 in_sacct=false
			job job_id=7_2 in_sacct=true`},
	})
}
