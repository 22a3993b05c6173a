package fold_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestWhatEveryJobGets(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"its key", `sacct 7 90 PENDING submit=5`, `job job_key=lab:slurm:7:1700000005`},
		{"a key without a submission", `event 7.0 60 012`, `job job_key=lab:htcondor:7.0:1700000060`},
		{"amounts", `sacct 7 110 COMPLETED submit=0 eligible=4 start=10 end=110 cpu=200 alloc_cpus=8 alloc_gpus=2 alloc_nodes=1 billing=10.5`, `
			job wait=10 eligible_wait=6 core=800 gpu=200 node=100 billing_seconds=1050 cpu_efficiency=0.25
			attempt core=800`},
		{"a start just before the submission", `jobcomp 7 90 COMPLETED submit=11 start=10 end=90`, "job wait=0\nattempt"},
		{"a start long before the submission", `jobcomp 7 90 COMPLETED submit=20 start=10 end=90`, "job wait=NULL\nattempt"},
		// 1 of 2 GPUs for 100 s, and both for 300 s.
		{"GPU use is weighted by GPU time", `
			event 7.0 0 001
			event 7.0 100 004 alloc_gpus=2 mean_busy_gpus=1
			event 7.0 200 001
			event 7.0 500 005 alloc_gpus=2 mean_busy_gpus=2`, `
			job gpu_efficiency=0.875
			attempt gpu_efficiency=0.5
			attempt gpu_efficiency=1`},
		{"a run time for which local times leave no room", `sacct 7 600 COMPLETED start=0 end=600 elapsed=4200 utc_offset=0`, `
			job wall=4200 doubts=zone_conflict
			attempt wall=4200`},
		{"a run time that is only rounded", `sacct 7 600 COMPLETED start=0 end=600 elapsed=601 utc_offset=0`, "job wall=600 doubts=\nattempt"},
		{"a name beats its stand-ins", `
			snapshot 7 5 PENDING submit=0 user=ann group=5001
			snapshot 7 9 PENDING submit=0 user=5001 group=nobody`, `job user=ann group=5001`},
		{"a forgotten user's job has no reasons", `
			event 7.0 0 001 user=forgotten-1
			event 7.0 60 012 reason="out of memory"`, `
			job reason=NULL findings=out_of_memory
			attempt reason=NULL`},
		{"an attempt with no end, before others that are missing", `
			job_ad 7.0 900 1 submit=0 start=50 start_count=3`, `
			job untimed_until=900
			attempt end=NULL`},
	})
}

func TestTheErrorFileIsJoinedToTheWorkingDirectory(t *testing.T) {
	for _, c := range []struct{ workDir, path, want string }{
		{"/home/ann/", "./out/job.err", "/home/ann/out/job.err"},
		{"/home/ann", "../job.err", "/home/ann/../job.err"},
		{"/home/ann", "/tmp/job.err", "/tmp/job.err"},
		{"/home/ann", "s3://logs/job.err", "s3://logs/job.err"},
		{"/home/ann", "/dev/null", "NULL"},
		{"", "job.err", "job.err"},
		{`C:\jobs`, "job.err", `C:\jobs\job.err`},
		{`C:\jobs`, `D:\job.err`, `D:\job.err`},
		{`C:\jobs`, "nul", "NULL"},
	} {
		foldtest.Check(t, []foldtest.Case{
			{c.path, "job_ad 7.0 0 1 submit=0 work_dir=" + c.workDir + " stderr_path=" + c.path, "job stderr_path=" + c.want},
		})
	}
}
