package autumn_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

// In these cases the clocks go back at 3600. So 600? is 600 or 4200, and a time before 0 or after 7200 is certain.

func TestWhatSettlesTheHour(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"nothing, so the shortest run is taken", `
			event 7.0 -100 001
			event 7.0 600? 005`, `
			job doubts=ambiguous_time
			attempt wall=700`},
		{"nothing, with the start in doubt", `
			event 7.0 600? 001
			event 7.0 7300 005`, `
			job doubts=ambiguous_time
			attempt start=4200 wall=3100`},
		{"an end cannot precede its start", `
			event 7.0 3000? 001
			event 7.0 600? 005`, `
			job doubts=
			attempt start=3000 end=4200`},
		{"an exact time in another format", `
			jobcomp 7 600? COMPLETED submit=-200 start=-100 end=600?
			sacct 7 4200 COMPLETED submit=-200 start=-100 end=4200`, `
			job doubts= event_count=2
			attempt wall=4300`},
		{"an exact time beats the order of a file", `
			event 7.0 -100 001
			event 7.0 600? 005 order=second
			job_ad 7.0 600 4 submit=-200 start=-100 end=600`, `
			job doubts=
			attempt wall=700`},
		{"the order of a file", `
			event 7.0 -100 001
			event 7.0 600? 005 order=second`, `
			job doubts=
			attempt wall=4300`},
		{"a time limit beats the order of a file", `
			snapshot 7 -50 RUNNING submit=-200 start=-100 time_limit=900
			controller 7 600? end state=completed order=second`, `
			job doubts=
			attempt wall=700`},
		{"a suspended job can outlast its limit", `
			snapshot 7 -50 SUSPENDED submit=-200 start=-100 time_limit=900
			controller 7 600? end state=completed order=second`, `
			job end=4200
			attempt`},
		{"a step that ran in the second hour", `
			jobcomp 7 600? COMPLETED submit=-200 start=-100 end=600?
			sacct 7/0 4000 COMPLETED start=3700 end=4000`, `
			job doubts=
			attempt wall=4300`},
		{"a start cannot precede the submission", `
			event 7.0 3000? 000 order=first
			event 7.0 600? 001
			event 7.0 900? 005`, `
			job submit=3000 wait=1200 doubts=
			attempt wall=300`},
		{"an eviction lies between two starts", `
			event 7.0 -100 001
			event 7.0 3000? 004
			event 7.0 600? 001
			event 7.0 7300 005`, `
			job doubts=
			attempt wall=3100 outcome=evicted
			attempt start=4200 outcome=completed`},
	})
}

func TestRecordsBetweenAStartAndAnEnd(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a sample changes no figure in either hour", `
			event 7.0 -100 001
			event 7.0 600? 006
			event 7.0 7300 005`, `
			job doubts=
			attempt wall=7400`},
		{"a suspension does", `
			event 7.0 -100 001
			event 7.0 -50 010
			event 7.0 600? 011
			event 7.0 7300 005`, `
			job doubts=ambiguous_time
			attempt suspended=650`},
		{"a running job counts up to its last sample", `
			event 7.0 -100 001
			event 7.0 600? 006`, `
			job doubts=ambiguous_time
			attempt wall=700`},
		{"a release cannot precede the submission", `
			event 7.0 3000? 000 order=first
			event 7.0 600? 013
			event 7.0 7300 001`, `
			job held=1200 doubts=
			attempt`},
		{"nor follow the end", `
			event 7.0 -100 000
			event 7.0 600? 013
			event 7.0 900? 009 order=first`, `
			job held=700 doubts=`},
		{"a release with room in both hours", `
			event 7.0 -3000 000
			event 7.0 3500? 013
			event 7.0 7300 001`, `
			job held=10100 doubts=ambiguous_time
			attempt`},
		{"a poll of a waiting job precedes its start", `
			snapshot 7 3000? PENDING submit=-100
			sacct 7 7300 COMPLETED submit=-100 start=4200 end=7300`, `
			job first_event=3000 doubts=
			attempt`},
		{"a release alone", `event 7.0 600? 013`, `job last_event=600 doubts=ambiguous_time`},
	})
}

func TestOneRecordInTwoLogs(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a log that leaves the hour open follows one that does not", `
			event 7.0 -100 001
			event 7.0 600? 005
			event 7.0 600? 005 order=second`, `
			job doubts= event_count=3
			attempt wall=4300`},
		{"so does a suspension", `
			event 7.0 -100 001
			event 7.0 600? 010
			event 7.0 600? 010 order=second
			event 7.0 7250 011
			event 7.0 7300 005`, `
			job doubts=
			attempt suspended=3050`},
	})
}

func TestAnHourlyJobRunsInBothHours(t *testing.T) {
	const rows = `
		job doubts=
		attempt start=600 wall=100
		attempt start=4200 wall=100`
	foldtest.Check(t, []foldtest.Case{
		{"in the controller's log", `
			controller 7 600? start order=first
			controller 7 700? requeue order=first
			controller 7 600? start order=again
			controller 7 700? requeue order=again`, rows},
		{"in a dump", `
			jobcomp 7 700? PENDING submit=-2900 start=600? end=700? order=first
			sacct 7 700 REQUEUED submit=-2900 start=600 end=700
			sacct 7 4300 REQUEUED submit=700 start=4200 end=4300`, rows},
	})
}

// There are 2^40 ways to place these starts and ends, which is too many to try them all.
func TestAJobThatRestartsAllThroughTheHour(t *testing.T) {
	log := func(order string) string {
		var text strings.Builder
		for start := 100; start <= 2000; start += 100 {
			fmt.Fprintf(&text, "event 7.0 %d? 001%[3]s\nevent 7.0 %[2]d? 004%[3]s\n", start, start+30, order)
		}
		return text.String()
	}
	attempts := strings.Repeat("\nattempt wall=30", 20)
	foldtest.Check(t, []foldtest.Case{
		{"its file settles each", log(" order=second"), "job start=3700 doubts=" + attempts},
		{"nothing does", log(""), "job start=100 doubts=ambiguous_time" + attempts},
	})
}
