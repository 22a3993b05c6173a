package accounting_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joblake/joblake/transform"
	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestRuns(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"an attempt for each start time", `
			pbs_accounting 7 0 Q
			pbs_accounting 7 10 S submit=0 alloc_cpus=8 host=a,b
			pbs_accounting 7 40 R submit=0 start=10 alloc_cpus=2
			pbs_accounting 7 100 S submit=0 alloc_cpus=2 host=c
			pbs_accounting 7 160 E submit=0 start=100 exit_code=0`, `
			job state=completed wait=10 wall=90 core=360 lost_wall=30 hosts=c
			attempt outcome=requeued alloc_cpus=8 hosts=a,b
			attempt outcome=completed exit_code=0`},
		{"a run that has not ended", `pbs_accounting 7 10 S submit=0`, `
			job state=running end=NULL
			attempt outcome=running wall=0`},
		{"two ends of one run", `
			lsb_acct 7 60 completed submit=0 start=10
			lsb_acct 7 90 completed submit=0 start=10`, `
			job doubts=sources_disagree
			attempt end=90`},
		{"a run time without a start", `pbs_accounting 7 90 E submit=0 elapsed=60 cpu=100 alloc_cpus=2`, `
			job wall=60 core=120 cpu=100 findings=attempts_missing`},
		{"a job that never ran", `lsb_acct 7 90 cancelled submit=0 elapsed=0`, `job wall=0 cpu=NULL untimed_until=NULL`},
		{"tasks of arrays", `
			lsb_acct 18[3] 60 completed submit=0 start=10
			ge_accounting 7120.3 60 completed submit=0 start=10`, `
			job parent_job_id=7120 task_id=3
			attempt
			job parent_job_id=18 task_id=3
			attempt`},
		// It ran for 80 of its 100 s: 32 s on 8 CPUs and 48 s on 2.
		{"the parts of a resize share the suspension", `
			lsb_acct 7 50 resize event_type=other event_subtype=resize alloc_cpus=8
			lsb_acct 7 110 completed submit=0 start=10 suspended=20 alloc_cpus=2`, `
			job wall=80 core=352 alloc_cpus=2
			attempt`},
	})
}

func TestReports(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a report of a logged run changes no figure", `
			lsb_acct 7 600 completed submit=0 start=10 cpu=500
			lsf_report 7 598 completed submit=0 start=12 cpu=499`, `
			job cpu=500 end=600 event_count=2
			attempt start=10`},
		{"a report of a run that the log lacks", `
			lsf_report 7 600 pending submit=0 start=10
			lsb_acct 7 1900 completed submit=0 start=1000`, `
			job wall=1490
			attempt outcome=requeued
			attempt outcome=completed`},
		{"a short run between two others", `
			lsb_acct 7 20 pending submit=0 start=10
			lsb_acct 7 50 pending submit=0 start=45
			lsf_report 7 53 pending submit=0 start=52`, `
			job wall=15 event_count=3
			attempt
			attempt`},
		{"a report of a run whose record comes much later, after another's", `
			lsf_report 7 600 completed submit=0 start=12
			lsb_acct 7 1100 completed submit=950 start=1000
			lsb_acct 7 2000 completed submit=0 start=10`, `
			job event_count=2
			attempt start=10 end=2000
			job event_count=1
			attempt start=1000`},
		{"another user's job", `
			lsb_acct 7 600 completed submit=0 start=10 user=ann
			lsf_report 7 600 completed submit=5 start=10 user=bob`, `
			job user=ann
			attempt
			job user=bob
			attempt`},
		{"another submission", `
			lsb_acct 7 600 completed submit=0 start=10
			lsf_report 7 600 completed submit=5 start=10`, `
			job submit=0
			attempt
			job submit=5
			attempt`},
		{"qacct drops fractions", `
			ge_accounting 7 600.75 completed submit=0 start=10.25
			qacct 7 600 completed submit=0 start=10`, `
			job event_count=2
			attempt wall=590.5`},
		{"the clocks went back, but not in the zone that was assumed", `
			lsf_report 7 610 completed submit=0 start=10 elapsed=4200 utc_offset=0`, `
			job wall=4200 doubts=zone_conflict
			attempt`},
	})
}

// BenchmarkRunsOfOneID folds a job that was requeued again and again. Its log lacks every other run.
func BenchmarkRunsOfOneID(b *testing.B) {
	for name, submit := range map[string]string{"reports": "submit=0", "old reports": ""} {
		for _, runs := range []int{1, 4000, 16000} {
			var text strings.Builder
			for i := range runs {
				start := 10 + 1000*i
				if i%2 == 0 {
					fmt.Fprintln(&text, "lsb_acct 7", start+500, "pending submit=0", fmt.Sprint("start=", start))
				}
				fmt.Fprintln(&text, "lsf_report 7", start+499, "pending", submit, fmt.Sprint("start=", start+1))
			}
			b.Run(fmt.Sprint(name, "/", runs), func(b *testing.B) {
				groups := foldtest.GroupsOf(foldtest.Merge(foldtest.Events(text.String())))
				var folder transform.Folder
				b.ReportAllocs()
				for b.Loop() {
					foldtest.AddGroups(&folder, groups, func(*transform.Result) {})
				}
			})
		}
	}
}
