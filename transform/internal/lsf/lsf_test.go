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
	})
}
