package zones_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/transform"
	"github.com/joblake/joblake/transform/internal/foldtest"
)

// The notation's epoch is a Tuesday, 22:13:20 UTC, and 2800 is on the hour.
const (
	exact     = "sacct 7 900 COMPLETED submit=0 start=60 end=900 user=ann host=cn1 alloc_cpus=2\n"
	twoHours  = "jobcomp 7 8100 COMPLETED submit=7200 start=7260 end=8100 "
	movedJob  = "job submit=0 doubts=zone_conflict wall=840\nattempt start=60"
	twoRuns   = "job doubts=\nattempt start=60\nattempt start=7260"
	readAsUTC = "utc_offset=0"
)

func TestWhichRecordsAreOneAttempt(t *testing.T) {
	foldtest.Check(t, []foldtest.Case{
		{"a local copy", exact + twoHours + readAsUTC, movedJob},
		{"both exact", exact + twoHours, twoRuns},
		{"no zone is that far from the assumed one", exact + twoHours + "utc_offset=50400", twoRuns},
		{"not a zone apart", exact + "jobcomp 7 8200 COMPLETED submit=7300 start=7360 end=8200 utc_offset=0", "job doubts=\nattempt\nattempt"},
		{"another user", exact + twoHours + "user=bob utc_offset=0", "job doubts=\nattempt\njob doubts=\nattempt"},
		{"another host", exact + twoHours + "host=cn2 utc_offset=0", twoRuns},
		{"the same host with its domain", exact + twoHours + "host=cn1.example.org utc_offset=0", movedJob},
		{"nodes that boot, and two lines for one end", exact + `
			controller 7 7205 start utc_offset=0
			controller 7 7260 start event_subtype=node_power_up utc_offset=0
			controller 7 8100 end state=completed utc_offset=0
			controller 7 8100 end event_subtype=done utc_offset=0`, movedJob},
		{"another size", exact + twoHours + "alloc_cpus=4 utc_offset=0", twoRuns},
		{"an hour longer, in midweek", exact + "jobcomp 7 11700 COMPLETED submit=7200 start=7260 end=11700 utc_offset=0", twoRuns},
		{"only the submissions are a zone apart", exact + `
			controller 7 7200 submit utc_offset=0
			controller 7 7300 start utc_offset=0
			controller 7 9000 end state=completed utc_offset=0`, "job doubts=\nattempt\njob doubts=\nattempt"},
		{"an earlier job that only the local log has", exact + twoHours + readAsUTC + `
			jobcomp 7 -9d COMPLETED submit=-10d start=-10d end=-9d utc_offset=0`, "job submit=-864000 doubts=\nattempt\n" + movedJob},
		{"a log that shows too little follows its like", exact + twoHours + readAsUTC + `
			controller 7 7300 suspend utc_offset=0
			controller 7 7340 resume utc_offset=0`, "job wall=800\nattempt suspended=40"},
		{"a running job", `
			snapshot 7 500 RUNNING submit=0 start=60
			sacct 7 7800 RUNNING submit=7200 start=7260 elapsed=540 utc_offset=0`, "job wall=540 doubts=zone_conflict\nattempt start=60"},
		{"a poll with an exact time and local ones", `
			sacct 7 8000 RUNNING submit=7200 start=7260
			snapshot 7 8100 RUNNING submit=0 start=60 elapsed=840 suspended=7200 utc_offset=0`, "job wall=840\nattempt suspended=0"},
		{"a resized job", `
			sacct 7 900 COMPLETED submit=300 start=300 end=900 alloc_cpus=1
			jobcomp 7 7500 RESIZING submit=7200 start=7500 end=7500 utc_offset=0
			jobcomp 7 8100 COMPLETED submit=7200 start=7500 end=8100 utc_offset=0`, "job doubts=zone_conflict\nattempt start=300 end=900"},
		{"qacct beside its accounting file", `
			ge_accounting 7 900 completed submit=0 start=60
			qacct 7 8100 completed submit=7200 start=7260 utc_offset=0`, movedJob},
		{"LSF's report beside its log", `
			lsb_acct 7 900 completed submit=0 start=60
			lsf_report 7 8070 completed start=7261 utc_offset=0`, movedJob},
		{"the next run of an hourly job", `
			sacct 7 3100 REQUEUED submit=-500 start=2800 end=3100
			jobcomp 7 6700 COMPLETED submit=3100 start=6400 end=6700 utc_offset=0`, "job doubts=\nattempt\nattempt"},
		{"a job that lived for just the offset", `
			sacct 7 3601 TIMEOUT submit=0 start=1 end=3601
			jobcomp 7 7201 TIMEOUT submit=3600 start=3601 end=7201 utc_offset=0`, "job doubts=zone_conflict\nattempt start=1"},
	})
}

func TestTwoAssumedZones(t *testing.T) {
	const early = "sacct 7 900 COMPLETED submit=0 start=60 end=900 "
	foldtest.Check(t, []foldtest.Case{
		{"UTC loses", early + "utc_offset=7200\n" + twoHours + readAsUTC, movedJob},
		{"the eastern wins", early + "utc_offset=10800\n" + twoHours + "utc_offset=3600", movedJob},
		{"one zone", early + "utc_offset=0\n" + twoHours + readAsUTC, twoRuns},
		{"one zone in two seasons", early + "utc_offset=3600\n" + twoHours + "utc_offset=7200", twoRuns},
	})
}

func TestYears(t *testing.T) {
	log := func(days int, how string) string {
		return fmt.Sprintf("event 7.0 %[1]dd 001 %[3]s\nevent 7.0 %[2]dd 005 %[3]s\n", days, days+1, how)
	}
	const given, guessed = "utc_offset=0 source_year_from=flag", "utc_offset=0 source_year_from=mtime"
	foldtest.Check(t, []foldtest.Case{
		{"a stated year wins", log(366, readAsUTC) + log(0, given), "job start=31622400 doubts= event_count=4\nattempt"},
		{"the flag beats a guess", log(366, given) + log(0, guessed), "job start=31622400\nattempt"},
		{"the earlier guess wins", log(366, guessed) + log(0, guessed), "job start=0\nattempt"},
		{"two stated years", log(366, readAsUTC) + log(0, readAsUTC), "job\nattempt\nattempt"},
		{"another day", log(365, readAsUTC) + log(0, guessed), "job\nattempt\nattempt"},
	})
}

func TestALogThatDisprovesItsOwnZone(t *testing.T) {
	const start, asRead = "event 7.0 0 001 utc_offset=0\n", "job start=0 doubts=\nattempt"
	foldtest.Check(t, []foldtest.Case{
		{"an exit after its event", start + "event 7.0 600 005 exit_time=22160 utc_offset=0", "job start=21600 wall=600 doubts=zone_conflict\nattempt"},
		{"an exit in mid-run", start + "event 7.0 9000 005 exit_time=5400 utc_offset=0", "job start=-3600 doubts=zone_conflict\nattempt"},
		{"the right zone", start + "event 7.0 600 005 exit_time=598 utc_offset=0", asRead},
		{"an hour of output", start + `
			event 7.0 5400 040 event_subtype=output_started utc_offset=0
			event 7.0 9000 005 exit_time=5400 utc_offset=0`, asRead},
		{"an hour in the queue for output", start + `
			event 7.0 5400 040 event_subtype=output_queued utc_offset=0
			event 7.0 9000 005 exit_time=5400 utc_offset=0`, asRead},
		{"no zone is that far away", start + "event 7.0 600 005 exit_time=3d utc_offset=0", asRead},
		{"an hour out of contact", start + `
			event 7.0 8999 023 utc_offset=0
			event 7.0 9000 005 exit_time=5400 utc_offset=0`, asRead},
		{"the execute point's clock is wrong", start + `
			event 7.0 600 005 exit_time=22200 utc_offset=0
			job_ad 7.0 600 4 submit=-5 start=0 end=600`, asRead},
		{"a wrong year", "event 7.0 366d 005 exit_time=0 utc_offset=0 source_year_from=mtime", "job end=0 doubts="},
	})
}

func TestTheWarningNamesTheOffsetAndNoJob(t *testing.T) {
	first := exact + twoHours + readAsUTC + "\n"
	results := foldtest.Fold(foldtest.Events(first + strings.ReplaceAll(first, " 7 ", " 8 ")))
	if len(results) != 2 || len(results[0].Warnings) != 1 || !slices.Equal(results[0].Warnings, results[1].Warnings) {
		t.Fatalf("got %+v, want two jobs with the same warning", results)
	}
	for _, phrase := range []string{"jobcomp", "2 hours too late", "--timezone ZONE --replace"} {
		if warning := results[0].Warnings[0]; !strings.Contains(warning, phrase) {
			t.Errorf("%q lacks %q", warning, phrase)
		}
	}
}

func TestRecordsThatAgreeCostNoAllocation(t *testing.T) {
	events := foldtest.Events(exact + `
		controller 7 0.4 submit utc_offset=3600
		controller 7 61.2 start utc_offset=3600
		jobcomp 7 900 COMPLETED submit=0 start=60 end=900 utc_offset=3600`)
	var folder transform.Folder
	groups := foldtest.GroupsOf(events)
	if got := testing.AllocsPerRun(10, func() { foldtest.AddGroups(&folder, groups, func(*transform.Result) {}) }); got > 2 {
		t.Errorf("%v allocations, want those of its key and hosts", got)
	}
}
