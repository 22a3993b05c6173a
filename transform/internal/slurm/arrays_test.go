package slurm_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestArrays(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"the last task keeps the array's number", `
			controller 7 0.5 submit
			snapshot 7 2 PENDING submit=0 elapsed=0
			snapshot 7_[0-9](7) 4 PENDING submit=0 elapsed=0
			controller 7_0(8) 10 start
			controller 7_[1-8] 15 cancel
			snapshot 8 20 RUNNING submit=0 start=10
			snapshot 7 31 RUNNING submit=0 start=30
			sacct 7_9(7) 60 COMPLETED submit=0 start=30 end=60`, `
			job job_id=7_0 raw_job_id=8 job_number=7 parent_job_id=7 task_id=0 submit=0 state=running event_count=2
			attempt
			job job_id=7_9 raw_job_id=7 first_event=31 event_count=2
			attempt`},
		{"a waiting range is no job", `
			controller 7 0 submit
			controller 7_1(8) 10 start`, "job job_id=7_1 submit=0\nattempt"},
		{"a record without a raw id joins the nearest with one", `
			sacct 7_1 60 COMPLETED start=10 end=60 cpu=3
			controller 7_1(8) 10 start
			controller 7_1(9) 400d start`, `
			job raw_job_id=8 cpu=3
			attempt
			job raw_job_id=9
			attempt`},
		{"a range cancelled whole is one job", `
			controller 7 0.5 submit
			controller 7 30.5 cancel
			jobcomp 7 30 CANCELLED submit=0 end=30 elapsed=0
			snapshot 7_[1,2,3](7) 35 CANCELLED submit=0 end=30 elapsed=0
			sacct 7_[1-3](7) 30 CANCELLED submit=0 end=30 elapsed=0`, `
			job job_id=7_[1-3] task_id=[1-3] state=cancelled end=30 wall=0 event_count=5`},
		{"two ranges cancelled apart", `
			sacct 7_[1-3] 30 CANCELLED submit=0 end=30 elapsed=0
			sacct 7_[4-6] 90 CANCELLED submit=0 end=90 elapsed=0`, "job end=30\njob end=90"},
		{"a range that ran", `sacct 7_[1-3](7) 30 COMPLETED submit=0 start=10 end=30`, "job job_id=7_[1-3]\nattempt wall=20"},
		{"cancelling the array cancels what nothing else ends", `
			controller 7 0 submit
			controller 7_1(8) 10 start
			controller 7_2(9) 10 start
			controller 7_3(7) 10 start
			controller 7_1(8) 20 end state=completed exit_code=0
			controller 7 30 cancel`, `
			job job_id=7_1 state=completed
			attempt
			job job_id=7_2 state=cancelled event_count=1
			attempt end=30
			job job_id=7_3 state=cancelled event_count=2
			attempt end=30`},
		{"cancelling a range cancels its running tasks", `
			controller 7_1(8) 10 start
			controller 7_2(9) 10 start
			controller 7_[2-8:2] 30 cancel`, "job state=running\nattempt\njob state=cancelled\nattempt"},
		{"components share their leader's lines", `
			controller 7 0 submit
			controller 7+0(7) 10 start
			controller 7+1(8) 10 start
			controller 7 30 cancel`, `
			job job_id=7+0 submit=0 state=cancelled event_count=3
			attempt
			job job_id=7+1 raw_job_id=8 task_id=1 submit=0 state=cancelled event_count=1
			attempt`},
		{"an array long after a job of the same number", `
			sacct 7 30 CANCELLED submit=0 end=30 elapsed=0
			controller 7_1(8) 400d start`, "job job_id=7\njob job_id=7_1 submit=NULL\nattempt"},
		{"the task that kept the array's number, with no other link", `
			controller 7 0 submit
			controller 7 10 start
			sacct 7_1 50 COMPLETED start=10 end=50
			sacct 7_2(7) 60 COMPLETED start=10 end=60`, `
			job job_id=7_1 submit=0
			attempt
			job job_id=7_2 submit=0 event_count=2
			attempt`},
		{"a task of another array keeps tasks from an earlier job of its number", `
			sacct 7 30 CANCELLED submit=0 end=30 elapsed=0 user=ann
			sacct 5_1(7) 110 COMPLETED submit=100 start=105 end=110 user=bob
			sacct 7_1(8) 300 COMPLETED submit=200 start=210 end=300 user=ann`, `
			job job_id=5_1 submit=100
			attempt
			job job_id=7 state=cancelled
			job job_id=7_1 submit=200
			attempt`},
		{"keys count in order of raw number, around the array's own", `
			sacct 7_1(9) 30 CANCELLED submit=0 end=30
			sacct 7_1(7) 40 CANCELLED submit=0 end=40
			sacct 7_1(3) 50 CANCELLED submit=0 end=50`, `
			job job_key=lab:slurm:7_1:1700000000 raw_job_id=3
			job job_key=lab:slurm:7_1:1700000000#2 raw_job_id=7
			job job_key=lab:slurm:7_1:1700000000#3 raw_job_id=9`},
		{"keys that would collide", `
			sacct 7_1(8) 30 CANCELLED submit=0 end=30
			sacct 7_1(9) 40 CANCELLED submit=0 end=40`, `
			job job_key=lab:slurm:7_1:1700000000
			job job_key=lab:slurm:7_1:1700000000#2`},
	})
}
