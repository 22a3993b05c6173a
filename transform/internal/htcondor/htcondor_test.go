package htcondor_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestAttempts(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a plain job", `
			event 7.2 0 000 submit_host=ap dag_node=fit
			event 7.2 60 001 host=wn1 alloc_cpus=2
			event 7.2 90 006 memory=500
			event 7.2 160 005 exit_code=0 cpu=150 total_cpu=150 memory=600 request_cpus=1 alloc_cpus=2 alloc_memory=1000`, `
			job job_key=lab:htcondor:7.2:1700000000 job_number=7 parent_job_id=7 task_id=2 state=completed native_state=Completed exit_code=0 submit=0 start=60 end=160 wait=60 wall=100 core=200 cpu_efficiency=0.75 memory_efficiency=0.6 request_cpus=1 dag_node=fit event_count=4 hold_count=0 findings=
			attempt job_number=7 hosts=wn1 outcome=completed lost=false alloc_nodes=1 peak_memory=600 gpu=NULL`},
		{"memory of a later attempt comes only from its 006", `
			event 7.0 0 001
			event 7.0 100 004 cpu=80 memory=900 alloc_cpus=4
			event 7.0 200 001
			event 7.0 250 005 exit_code=0 cpu=40 total_cpu=130 memory=1000`, `
			job wall=150 last_wall=50 lost_wall=100 cpu=130 core=600 peak_memory=1000 eviction_count=1 submit=NULL wait=NULL
			attempt outcome=evicted lost=true checkpointed=NULL peak_memory=900
			attempt outcome=completed peak_memory=NULL alloc_cpus=4`},
		{"an attempt never takes the request", `
			event 7.0 0 001
			event 7.0 100 005 exit_code=0 request_cpus=4`, `
			job core=NULL
			attempt alloc_cpus=NULL`},
		{"three ways to lose contact", `
			event 7.0 0 001
			event 7.0 100 001
			event 7.0 200 007
			event 7.0 300 001
			event 7.0 400 024
			event 7.0 401 004 cpu=5
			event 7.0 500 001
			event 7.0 530 006`, `
			job state=running end=NULL wall=330 eviction_count=0 findings=restart_loop
			attempt outcome=lost_contact end=100
			attempt outcome=lost_contact end=200
			attempt outcome=lost_contact end=400 cpu=5
			attempt outcome=running end=NULL wall=30 lost=false`},
		{"a hold names the outcome only within 10 s", `
			event 7.0 0 001
			event 7.0 100 004
			event 7.0 110 012 reason=memory hold_code=34
			event 7.0 150 013
			event 7.0 200 001
			event 7.0 300 004
			event 7.0 311 012 hold_code=1
			event 7.0 320 009 reason=rm`, `
			job state=cancelled reason=rm end=320 held=49 hold_count=2 hold_code=1 findings=out_of_memory
			attempt outcome=held end=100 reason=memory
			attempt outcome=evicted`},
		{"a retry keeps its exit", `
			event 7.0 0 001
			event 7.0 100 004 event_type=requeue exit_code=3
			event 7.0 101 012`, `
			job state=held exit_code=NULL lost_wall=0
			attempt outcome=failed exit_code=3`},
		{"checkpoints", `
			event 7.0 0 001
			event 7.0 50 003 checkpointed=true
			event 7.0 100 004 checkpointed=false
			event 7.0 200 001
			event 7.0 250 040 event_subtype=output_finished
			event 7.0 300 004
			event 7.0 400 001
			event 7.0 500 004 checkpointed=false
			event 7.0 600 001
			event 7.0 650 040 event_subtype=output_finished
			event 7.0 700 004
			event 7.0 700 012`, `
			job lost_wall=250
			attempt checkpointed=true lost=false
			attempt checkpointed=true lost=false
			attempt checkpointed=false lost=true
			attempt outcome=held checkpointed=true lost_seconds=50`},
		{"suspension", `
			event 7.0 0 001
			event 7.0 10 010
			event 7.0 30 011
			event 7.0 30 010
			event 7.0 45 006`, `
			job state=suspended wall=10
			attempt suspended=35`},
		{"a parallel job", `
			event 7.0/1 9 014 host=b alloc_cpus=2
			event 7.0 10 014 host=a alloc_cpus=2
			event 7.0 10 001
			event 7.0/1 19 015 exit_code=9 cpu=7 memory=99
			event 7.0 20 005 exit_code=0 alloc_cpus=2`, `
			job exit_code=0 core=40 cpu=NULL peak_memory=NULL
			attempt hosts=a,b alloc_cpus=4 alloc_nodes=2`},
		{"an unreadable end", `
			event 7.0 0 001
			event 7.0 100 005 state=unknown`, `
			job state=unknown end=100
			attempt outcome=NULL lost=NULL wall=100`},
	})
}

func TestOrderWithinASecond(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a start follows the eviction of an open attempt", `
			event 7.0 0 001
			event 7.0 50 001
			event 7.0 50 004`, `
			job state=running
			attempt outcome=evicted
			attempt outcome=running`},
		{"a start follows the eviction after a 024", `
			event 7.0 0 001
			event 7.0 49 024
			event 7.0 50 001
			event 7.0 50 004`, `
			job state=running
			attempt outcome=lost_contact
			attempt outcome=running`},
		{"otherwise the start comes first", `
			event 7.0 50 012
			event 7.0 50 004
			event 7.0 50 001`, `
			job state=held
			attempt outcome=held wall=0`},
		{"a second start comes last", `
			event 7.0 50 001
			event 7.0 50 001
			event 7.0 50 004`, `
			job state=running
			attempt outcome=evicted
			attempt outcome=running`},
		{"a held job is released first", `
			event 7.0 0 012
			event 7.0 50 001
			event 7.0 50 012
			event 7.0 50 013`, `
			job state=held hold_count=2
			attempt outcome=held`},
		{"fractions decide", `
			event 7.0 50.25 004
			event 7.0 50.5 001`, `
			job state=running
			attempt start=50.5`},
	})
}

func TestJobs(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"ids that are no jobs", `
			event 128.-1 0 035
			event -1.-1 0 008
			event 0.2147483647 0 005`, ``},
		{"removed while idle", `
			event 7.0 0 000
			event 7.0 50 009`, `
			job state=cancelled wall=0 core=0 start=NULL end=50`},
		{"an end with no start", `
			event 7.0 0 000
			event 7.0 50 005 exit_code=0 total_cpu=20`, `
			job state=completed wall=NULL cpu=20`},
		{"a removal alone", `event 7.0 50 009`, `job wall=NULL`},
		{"submitted on hold", `
			event 7.0 0 000
			event 7.0 40 013`, `
			job state=pending held=40 hold_count=1`},
		{"a release with no known beginning", `event 7.0 40 013`, `job held=NULL hold_count=1`},
		{"events after the end", `
			event 7.0 0 001
			event 7.0 50 005 exit_code=0 cpu=9
			event 7.0 51 005 exit_code=0 cpu=9
			event 7.0 52 004 cpu=9
			event 7.0 53 009`, `
			job state=completed end=50 cpu=9 event_count=5
			attempt outcome=completed`},
		{"a reused id", `
			event 7.0 0 000
			event 7.0 9 009
			event 7.0 100 000
			job_ad 7.0 9 3 submit=0 user=ann
			job_ad 7.0 99 1 submit=99 user=bob`, `
			job user=ann state=cancelled event_count=3
			job user=bob state=pending submit=100 event_count=2`},
		{"ads of a job that ended long before", `
			job_ad 7.0 50 3 submit=0 user=ann
			event 7.0 2d 000`, `
			job user=ann
			job user=NULL`},
		{"ads of a job that came long after", `
			event 7.0 0 000
			job_ad 7.0 2d 1 submit=2d user=bob`, `
			job user=NULL
			job user=bob`},
		{"an ad without QDate", `
			event 7.0 0 000
			event 7.0 100 000
			job_ad 7.0 150 3 user=bob`, `
			job user=NULL
			job user=bob state=cancelled`},
	})
}

func TestAds(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"history alone", `
			job_ad 7.0 70 4 submit=0 start=10 first_start=9 end=70 start_count=1 exit_code=0 cpu=30 total_wall=61 suspended=5 memory=8 host=wn1 alloc_cpus=2`, `
			job state=completed start=10 end=70 wall=55 core=110 restart_count=0 findings=
			attempt outcome=completed hosts=wn1 cpu=30 peak_memory=8`},
		{"totals stand in for missing attempts", `
			job_ad 7.0 970 4 submit=0 start=900 first_start=10 end=970 start_count=3 exit_code=0 cpu=30 total_cpu=400 total_wall=520 suspended=20 memory=8 alloc_cpus=2`, `
			job start=10 wall=500 last_wall=70 core=1000 cpu=400 restart_count=2 peak_memory=8 findings=attempts_missing
			attempt wall=70 suspended=NULL peak_memory=NULL`},
		{"epochs make the attempts", `
			job_ad 7.0 9 2 event_subtype=spawn state= submit=0
			job_ad 7.0 50 2 event_subtype=epoch state=pending submit=0 start=10 end=50 start_count=1
			job_ad 7.0 90 2 event_subtype=epoch state=unknown submit=0 start=60 end=90 start_count=2
			job_ad 7.0 91 3 submit=0 start=60 end=91 start_count=2`, `
			job state=cancelled end=91 wall=71
			attempt outcome=evicted
			attempt outcome=cancelled end=91`},
		{"the log gives the attempts", `
			event 7.0 0 000
			event 7.0 10 001
			event 7.0 50 004 event_type=requeue exit_code=1
			job_ad 7.0 51 2 event_subtype=epoch state=failed exit_code=1 submit=0 start=11 end=51 start_count=1 user=ann request_cpus=2`, `
			job state=pending end=NULL user=ann request_cpus=2
			attempt start=10 end=50 user=ann`},
		{"an ad finishes an unfinished log", `
			event 7.0 10 001
			job_ad 7.0 70 4 state=failed exit_signal=9 submit=0 start=10 end=70 start_count=1 cpu=3 suspended=8`, `
			job state=failed exit_signal=9 submit=0 end=70
			attempt outcome=failed end=70 cpu=3 wall=52`},
		{"an ad ends a hold", `
			event 7.0 10 012
			job_ad 7.0 70 3 submit=0 start_count=0`, `
			job state=cancelled held=60 wall=0`},
		{"the log lacks later attempts", `
			event 7.0 10 001
			event 7.0 40 006
			job_ad 7.0 900 4 exit_code=0 submit=0 start=800 end=900 start_count=2 total_wall=300`, `
			job state=completed wall=300 findings=attempts_missing
			attempt outcome=lost_contact end=40`},
		{"an ad of a transfer changes nothing", `
			job_ad 7.0 20 2 submit=0 start=10
			job_ad 7.0 50 0 event_type=transfer`, `
			job state=running event_count=2
			attempt outcome=running`},
		{"an older live ad changes nothing", `
			job_ad 7.0 5 1 submit=0
			event 7.0 10 001`, `
			job state=running
			attempt outcome=running`},
	})
}
