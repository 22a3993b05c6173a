package slurm_test

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestRecords(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"four formats, one attempt", `
			controller 7 0.4 submit
			controller 7 11.2 start host=cn[1-2] alloc_cpus=4
			controller 7 70.5 end state=failed exit_code=143
			snapshot 7 5 PENDING submit=0 elapsed=0 queue=a,b
			snapshot 7 30 RUNNING submit=0 start=10 memory=999 command=run.sh
			jobcomp 7 71 FAILED submit=0 start=11 end=71 job_name=comp
			sacct 7 70 FAILED submit=0 eligible=4 start=10 end=70 exit_code=15 job_name=acct queue=a cpu=120
			sacct 7/batch 70 FAILED start=10 end=70 job_name=batch cpu=119 max_rss=300`, `
			job job_key=lab:slurm:7:1700000000 raw_job_id=7 task_id=NULL state=failed native_state=FAILED exit_code=143 job_name=acct command=run.sh queue=a submit=0 start=10 end=70 eligible_wait=6 cpu=120 core=240 peak_memory=300 event_count=8 hold_count=NULL
			attempt hosts=cn1,cn2 alloc_nodes=2 cpu=120`},
		{"steps", `
			sacct 7 100 RUNNING start=0 cpu=5
			sacct 7/0 20 RUNNING start=0 cpu=1 disk_read=1
			sacct 7/0 40 COMPLETED start=0 end=40 cpu=10 max_rss=208 disk_read=3
			sacct 7/1 90 COMPLETED start=40 end=90 cpu=20 max_rss=98 task_count=6 disk_read=4
			sacct 7/2 120 RUNNING start=90 max_rss=100 task_count=9 memory=400`, `
			job state=running wall=120 cpu=30 peak_memory=588 max_rss=208 disk_read=7
			attempt outcome=running end=NULL`},
		{"steps alone are no job", `sacct 7/0 40 COMPLETED start=0 end=40`, ``},
		{"cancelled while pending", `sacct 7 40 CANCELLED submit=0 end=40 elapsed=0`, `job state=cancelled wall=0 start=NULL end=40 hosts=NULL`},
		{"no start on record", `sacct 7 40 COMPLETED submit=0 end=40 elapsed=30 cpu=9`, `job state=completed wall=30 start=NULL wait=NULL cpu=9 findings=attempts_missing`},
		{"an unknown state", `sacct 7 40 FOO start=0 end=40`, `
			job state=unknown native_state=FOO end=40
			attempt outcome=NULL wall=40`},
		{"a final record beats a later live one", `
			sacct 7 40 COMPLETED start=0 end=40 suspended=4
			snapshot 7 41 RUNNING start=0 suspended=9`, `
			job state=completed wall=36
			attempt suspended=4`},
		{"completing", `snapshot 7 50 COMPLETING start=0 end=40`, `
			job state=unknown native_state=COMPLETING end=40 wall=40
			attempt outcome=NULL end=40`},
		{"completing, with a reason and a poll by a fast clock", `
			snapshot 7 40 COMPLETING start=0 end=40 reason=TimeLimit
			snapshot 7 42 RUNNING start=0`, `
			job state=timeout end=40 findings=out_of_time
			attempt outcome=timeout wall=40`},
		{"last seen suspended", `
			snapshot 7 30 SUSPENDED start=0 suspended=10
			sacct 7/0 50 CANCELLED start=0 end=50`, `
			job state=suspended wall=20
			attempt suspended=30`},
		{"resized", `
			sacct 7 100 RESIZING submit=0 start=0 end=100 alloc_cpus=8 cpu=50
			jobcomp 7 100 RESIZING submit=0 start=0 end=100 alloc_cpus=8
			sacct 7 130 COMPLETED submit=100 start=100 end=130 alloc_cpus=2 cpu=5`, `
			job wall=130 core=860 cpu=55 alloc_cpus=2
			attempt start=0 end=130 outcome=completed`},
		{"a busy controller logs late", `
			controller 7 4.5 submit
			controller 7 15.5 start
			snapshot 7 1 PENDING submit=0 elapsed=0
			snapshot 7 90 RUNNING submit=0 start=10`, `
			job submit=0 wall=80
			attempt start=10`},
		{"the start moves when nodes have booted", `
			controller 7 10.5 start
			snapshot 7 60 CONFIGURING submit=0 start=10
			sacct 7 400 COMPLETED submit=0 start=300 end=400`, `
			job wall=100
			attempt start=300`},
	})
}

func TestRequeues(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"polls see only the cleanup", `
			snapshot 7 20 RUNNING submit=0 start=10 restart_count=0 alloc_cpus=2
			snapshot 7 30 COMPLETING state=pending submit=0 restart_count=1 elapsed=0
			snapshot 7 40 PENDING submit=35 eligible=38 restart_count=1 elapsed=0
			snapshot 7 90 COMPLETED submit=35 eligible=38 start=50 end=80 restart_count=1`, `
			job state=completed submit=0 eligible=NULL wall=50 lost_wall=20 core=100 restart_count=1 findings=
			attempt outcome=requeued end=30 lost=true
			attempt outcome=completed`},
		{"a later submit time is the first sign", `
			snapshot 7 20 RUNNING submit=0 start=10
			snapshot 7 60 RUNNING submit=35 start=50`, `
			job state=running
			attempt outcome=requeued end=35
			attempt outcome=running`},
		{"the next start is the last", `
			controller 7 10 start
			controller 7 50 start`, `
			job state=running
			attempt outcome=requeued end=50
			attempt outcome=running`},
		{"a poll with a fast clock is none", `
			snapshot 7 12 PENDING submit=0 restart_count=0 elapsed=0
			sacct 7 30 RUNNING submit=0 start=10`, `
			job state=running
			attempt outcome=running`},
		{"cancelled while waiting again", `
			sacct 7 30 PREEMPTED submit=0 start=10 end=30
			sacct 7 90 CANCELLED submit=30 end=90 elapsed=0`, `
			job state=cancelled end=90 wall=20 eviction_count=1
			attempt outcome=preempted`},
		{"jobcomp's PENDING", `jobcomp 7 30 PENDING submit=0 start=10 end=30`, `
			job state=pending end=NULL
			attempt outcome=requeued end=30`},
		{"a requeue line reopens a finished job", `
			sacct 7 30 FAILED submit=0 start=10 end=30 exit_code=1
			controller 7 45 requeue`, `
			job state=pending exit_code=NULL
			attempt outcome=failed exit_code=1`},
		{"missing attempts", `snapshot 7 60 RUNNING submit=35 start=50 restart_count=1`, `
			job findings=attempts_missing
			attempt attempt=1`},
		{"waiting after an unseen attempt", `snapshot 7 60 PENDING submit=35 restart_count=1`, `job wall=NULL findings=attempts_missing`},
	})
}

func TestReuse(t *testing.T) {
	const first = "sacct 7 30 COMPLETED submit=0 start=10 end=30 user=ann\n"
	const oneJob, twoJobs = "job\nattempt\nattempt", "job\nattempt\njob\nattempt"
	foldtest.Check(t, []foldtest.Case{
		{"soon after", first + "sacct 7 90 FAILED submit=50 start=60 end=90 user=ann", oneJob},
		{"another user", first + "sacct 7 90 FAILED submit=50 start=60 end=90 user=bob", twoJobs},
		{"nobody is no other user", first + "snapshot 7 90 FAILED submit=50 start=60 end=90 user=nobody", "job user=ann\nattempt\nattempt"},
		{"nor is a bare uid", first + "sacct 7 90 FAILED submit=50 start=60 end=90 user=5101", "job user=ann\nattempt\nattempt"},
		{"nobody hides no change of user", first + `
			snapshot 7 40 COMPLETED submit=0 start=10 end=30 user=nobody
			sacct 7 90 FAILED submit=50 start=60 end=90 user=bob`, "job user=ann\nattempt\njob user=bob\nattempt"},
		{"after a silent day", first + "sacct 7 3d FAILED submit=2d start=2d end=3d user=ann", twoJobs},
		{"one record of the submission shows a restart", first + `
			snapshot 7 4d FAILED submit=2d start=2d end=3d restart_count=1
			sacct 7 3d FAILED submit=2d start=2d end=3d`, oneJob},
		{"a requeue line", `
			controller 7 10 start
			controller 7 172800.5 requeue
			sacct 7 3d FAILED submit=2d start=2.5d end=3d`, oneJob},
		{"a REQUEUED end", `
			sacct 7 30 REQUEUED start=10 end=30
			sacct 7 3d FAILED start=2d end=3d`, oneJob},
		{"dumps without Submit", `
			sacct 7 30 COMPLETED start=10 end=30
			sacct 7 3d FAILED start=2d end=3d`, twoJobs},
		{"a second submit line", `
			controller 7 0 submit
			controller 7 10 start
			controller 7 500 submit
			controller 7 510 start`, twoJobs},
		{"a long wait and a long attempt", `
			controller 7 0 submit
			controller 7 3d start
			controller 7 9d end state=completed exit_code=0`, "job state=completed\nattempt"},
	})
}

func TestControllerLog(t *testing.T) {
	const started = "controller 7 0 submit\ncontroller 7 10 start\n"
	foldtest.Check(t, []foldtest.Case{
		{"the first ending line wins", started + `
			controller 7 30 requeue
			controller 7 30 requeue state=node_fail
			controller 7 30.5 end state=failed exit_signal=15
			controller 7 30.5 end state=cancelled`, `
			job state=pending end=NULL
			attempt outcome=node_fail end=30 exit_signal=NULL`},
		{"an interrupted srun", started + `
			controller 7 30 end state=failed exit_signal=2
			controller 7 30 end state=cancelled
			controller 7 30 end`, `
			job state=cancelled end=30
			attempt outcome=cancelled`},
		{"done alone", started + "controller 7 30 end", "job state=unknown end=30\nattempt outcome=NULL end=30"},
		{"a kill request cancels", started + "controller 7 30 cancel", `
			job state=cancelled native_state=CANCELLED end=30
			attempt outcome=cancelled end=30`},
		{"unless a later line ends the job", started + `
			controller 7 30 cancel
			controller 7 90 end state=completed exit_code=0`, "job state=completed end=90\nattempt"},
		{"or a later poll shows it alive", started + `
			controller 7 30 cancel
			snapshot 7 60 RUNNING submit=0 start=10`, "job state=running\nattempt outcome=running"},
		{"a kill request after a requeue", started + `
			controller 7 30 requeue
			controller 7 60 cancel`, "job state=cancelled end=60\nattempt outcome=requeued end=30"},
		{"a kill request while waiting", "controller 7 0 submit\ncontroller 7 30 cancel", "job state=cancelled wall=0"},
		{"suspension", started + `
			controller 7 20 suspend
			controller 7 35 resume
			controller 7 50 end state=timeout`, "job state=timeout wall=25\nattempt suspended=15"},
		{"holds", `
			controller 7 0 submit
			controller 7 20 release
			controller 7 30 hold`, "job state=held hold_count=2 held=20"},
		{"an end with no start", "controller 7 30 end state=failed exit_code=2", "job state=failed exit_code=2 wall=NULL end=30"},
	})
}

func TestAHugeNodeListCostsOnlyTheHosts(t *testing.T) {
	result := foldtest.Fold(foldtest.Events("sacct 7 30 COMPLETED start=0 end=30 alloc_cpus=2 host=n[1-999999]"))[0]
	if result.Job.Hosts != nil || result.Job.CoreSeconds.Value() != 60 ||
		len(result.Omissions) != 1 || !strings.Contains(result.Omissions[0], "job 7") {
		t.Errorf("got hosts %v, core seconds %v, warnings %q", result.Job.Hosts, result.Job.CoreSeconds, result.Omissions)
	}
}
