package lsf_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestRules(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{
			Name: "a failure that another record follows was a requeue",
			Events: `
				lsb_acct 1 20 failed submit=0 start=10 exit_code=130
				lsb_acct 1 40 completed submit=0 start=30 exit_code=0
				lsb_acct 2 20 failed submit=0 start=10 exit_code=130
				lsb_acct 2 20 cancelled submit=0 elapsed=0 event_subtype=never_started`,
			Rows: `
				job state=completed native_state=DONE lost_wall=10
				attempt outcome=requeued exit_code=NULL
				attempt outcome=completed
				job state=cancelled native_state=EXIT wall=10
				attempt outcome=requeued`,
		},
		{
			Name: "a requeued job waits",
			Events: `
				lsb_acct 7 20 pending submit=0 start=10 exit_signal=2`,
			Rows: `
				job state=pending end=NULL exit_signal=NULL native_state=NULL
				attempt outcome=requeued exit_signal=2`,
		},
		{
			Name: "a new submit time is a new job",
			Events: `
				lsb_acct 7 20 failed submit=0 start=10 exit_code=1
				lsb_acct 7 60 out_of_memory submit=30 start=40`,
			Rows: `
				job state=failed exit_code=1
				attempt outcome=failed
				job state=out_of_memory findings=out_of_memory
				attempt`,
		},
		{
			Name: "ranges killed while waiting",
			Events: `
				lsb_acct 7[] 5 cancelled submit=0 elapsed=0
				lsb_acct 7[] 9 cancelled submit=0 elapsed=0`,
			Rows: `
				job parent_job_id=7 task_id=NULL end=9 wall=0 cpu=NULL`,
		},
		{
			Name: "a resize is no job by itself",
			Events: `
				lsb_acct 1 15 resize event_type=other
				lsb_acct 1 20 completed submit=0 start=10
				lsb_acct 2 15 resize event_type=other`,
			Rows: `
				job job_id=1 event_count=2
				attempt wall=10`,
		},
		{
			Name: "suspension is not billed",
			Events: `
				lsb_acct 7 1010 completed submit=0 start=10 elapsed=200 suspended=800 alloc_cpus=8`,
			Rows: `
				job wall=200 core=1600
				attempt suspended=800`,
		},
		{
			Name: "each resize has the size that it ends",
			Events: `
				lsb_acct 1 110 resize event_type=other event_subtype=resize start=10 host=a,b alloc_cpus=8 alloc_nodes=2
				lsb_acct 1 410 completed submit=0 start=10 host=a alloc_cpus=4 alloc_nodes=1 alloc_gpus=2
				lsb_acct 2 110 resize event_type=other event_subtype=resize start=10 host=a,b alloc_cpus=8 alloc_nodes=2
				lsb_acct 2 410 completed submit=0 start=310 host=a alloc_cpus=4 alloc_nodes=1`,
			Rows: `
				job core=2000 node=500 gpu=1000 alloc_cpus=4 hosts=a,b
				attempt
				job core=400 untimed_until=110
				attempt`,
		},
		{
			Name: "two ends of one run",
			Events: `
				lsb_acct 7 11 completed submit=0 start=10
				lsb_acct 7 90 completed submit=0 start=10`,
			Rows: `
				job doubts=sources_disagree
				attempt`,
		},
		{
			Name: "a report adds nothing to the log's record of its run",
			Events: `
				lsf_report 1 99 completed submit=0 start=14 alloc_cpus=1 cpu=9 utc_offset=0
				lsb_acct 1 102 completed submit=0 start=10 alloc_cpus=16 cpu=10
				lsf_report 2 25 failed start=24 utc_offset=0
				lsb_acct 2 11 failed submit=0 start=10`,
			Rows: `
				job wall=92 alloc_cpus=16 cpu=10 event_count=2 doubts=
				attempt
				job wall=1 last_event=11
				attempt`,
		},
		{
			Name: "a report of a run that the log lacks is an attempt",
			Events: `
				lsb_acct 1 20 pending submit=0 start=10
				lsf_report 1 40 completed submit=0 start=30 utc_offset=0
				lsf_report 2 20 pending start=10 utc_offset=0
				lsb_acct 2 900 completed submit=0 start=800`,
			Rows: `
				job state=completed wall=20
				attempt outcome=requeued
				attempt outcome=completed
				job state=completed wall=110
				attempt outcome=requeued
				attempt outcome=completed`,
		},
		{
			Name: "old reports have no submit time, so a day of silence parts their jobs",
			Events: `
				lsf_report 7 20 failed start=10 utc_offset=0
				lsf_report 7 40 completed start=30 utc_offset=0
				lsf_report 7 9d completed start=8d utc_offset=0`,
			Rows: `
				job submit=NULL wall=20
				attempt outcome=requeued
				attempt
				job wall=86400
				attempt`,
		},
		{
			Name: "a report in the wrong zone is moved to the log's times",
			Events: `
				lsf_report 1 -21500 completed submit=-21600 start=-21590 alloc_cpus=4 utc_offset=0
				lsb_acct 1 100 completed submit=0 start=10 alloc_cpus=4
				lsf_report 2 3697 completed submit=3600 start=3650 alloc_cpus=1 utc_offset=0
				lsb_acct 2 100 completed submit=0 start=10 alloc_cpus=16
				lsf_report 3 19895 completed start=19830 utc_offset=0
				lsb_acct 3 100 completed submit=0 start=10
				lsf_report 4 -3580 pending submit=-3600 start=-3590 utc_offset=0
				lsb_acct 4 900 completed submit=0 start=500`,
			Rows: `
				job submit=0 core=360 first_event=100 event_count=2 doubts=zone_conflict
				attempt start=10
				job core=1440 doubts=zone_conflict
				attempt start=10
				job wall=90 doubts=zone_conflict
				attempt start=10
				job wall=410 doubts=zone_conflict
				attempt start=10
				attempt start=500`,
		},
	})
}
