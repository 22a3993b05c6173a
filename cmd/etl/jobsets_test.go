package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const (
	setHeader = "JobID|JobName|User|State|ExitCode|Submit|Start|End|Timelimit|NodeList|ReqTRES|AllocTRES|MaxRSS|NTasks\n"
	march2025 = 1740787200
)

// sacctRow is a job or a step that had two CPUs and 32 GiB, and began some seconds into March 2025.
func sacctRow(id, user, state, host string, second, seconds int, maxRSS string) string {
	const tres = "cpu=2,mem=32G,node=1"
	start, exit := march2025+second, "0:0"
	if state == "FAILED" {
		exit = "1:0"
	}
	return fmt.Sprintf("%s|fit|%s|%s|%s|%d|%d|%d|08:00:00|%s|%s|%s|%s|1\n", id, user, state, exit, start, start, start+seconds, host, tres, tres, maxRSS)
}

// lakeOfTwoUsers has 60 jobs of ada's, which fail on wn3, and 40 of eve's that fail in one minute.
func lakeOfTwoUsers(t *testing.T) centre {
	t.Helper()
	dump := setHeader
	for n := range 60 {
		state := "COMPLETED"
		if n%6 == 3 {
			state = "FAILED"
		}
		dump += sacctRow(fmt.Sprint(100+n), "ada", state, fmt.Sprint("wn", n%6), 3600*n, 600, "")
	}
	for n := range 40 {
		dump += sacctRow(fmt.Sprint(500+n), "eve", "FAILED", fmt.Sprint("wn", n%2), 7200+n, 5, "")
	}
	return lakeOf(t, dump)
}

func TestFiltersChooseASetOfJobs(t *testing.T) {
	c := lakeOfTwoUsers(t)
	got := c.etl("job --user ada")
	wantAnswer(t, got, "60 jobs of ada: 50 completed, 10 failed", "The host wn3 stands out: 10 of 10 starts there failed, against 0%")
	wantNone(t, got.stdout, "burst")

	got = c.etl("job --month 2025-03")
	wantAnswer(t, got, "100 jobs:", "A burst: 40 jobs of eve in 39s from 2025-03-01 02:00:05, on 2 hosts: failed, exit code 1",
		"These jobs are of several users, so no one answer", "For the commonest, add --where user=ada", "wn3")
	wantNone(t, got.stdout, "wn0 wn1")

	wantAnswer(t, c.etl("job --where job_id=103,104"), "Slurm job 103: failed", "Slurm job 104: completed")
	wantRefusal(t, c.etl("job --user nobody"), exitFailed, "no job matches")
	wantRefusal(t, c.etl("job --user nobody --json"), exitFailed, "no job matches")
	wantRefusal(t, c.etl("job 103 --user ada"), exitUsage, "either an id or filters")
	wantRefusal(t, c.etl("job --where state=faild"), exitUsage, "out_of_memory")
}

func TestABurstCountsEveryHostOfItsJobs(t *testing.T) {
	dump := setHeader + sacctRow("1", "eve", "COMPLETED", "wn0", 86400, 5, "")
	for n := range 10 {
		dump += strings.ReplaceAll(sacctRow(fmt.Sprint(500+n), "eve", "FAILED", fmt.Sprintf("wn[0,%d]", 1+n%3), n, 5, ""), "node=1", "node=2")
	}
	wantAnswer(t, lakeOf(t, dump).etl("job --user eve"), "A burst: 10 jobs in 9s from 2025-03-01 00:00:05, on 4 hosts")
}

func TestOneNodeAndNoGPUsNeedNotBeStated(t *testing.T) {
	dump := "JobID|User|State|Submit|Start|End|Timelimit|ReqCPUS|ReqNodes|ReqTRES\n"
	for n, request := range []string{"|", "|", "1|cpu=2,node=1", "1|cpu=2,node=1", "|cpu=2,gres/gpu=0", "2|cpu=2,node=2", "1|cpu=2,gres/gpu=1"} {
		dump += fmt.Sprintf("%d|ada|COMPLETED|%d|%[2]d|%d|08:00:00|2|%s\n", 1+n, march2025, march2025+3600, request)
	}
	c := lakeOf(t, dump)
	const filters = "--where request_nodes=1, --where request_gpus=0,"
	wantAnswer(t, c.etl("job --user ada"), "These jobs made different requests", "For the commonest, add "+filters)
	wantAnswer(t, c.etl("job --user ada "+filters), "5 jobs of ada", "Time 1 hour 15 minutes with --time")
}

func TestASetAsJSONIsAnArrayOfItsJobs(t *testing.T) {
	var jobs []struct {
		User string `json:"user_name"`
	}
	err := json.Unmarshal([]byte(lakeOfTwoUsers(t).etl("job --user eve --json").stdout), &jobs)
	if err != nil || len(jobs) != 40 || jobs[39].User != "eve" {
		t.Errorf("got %v, %v", jobs, err)
	}
}

func TestAPeriodInTheEnvironmentHidesNoJobFromItsID(t *testing.T) {
	c := lakeOfTwoUsers(t)
	t.Setenv("ETL_FROM", "2026-01")
	wantAnswer(t, c.etl("job 103"), "Slurm job 103")
}

func TestStepsAreNamedWhenTheyFailAndHideMemoryWhenTheyOverlap(t *testing.T) {
	dump := setHeader
	for task := range 4 {
		// Each array has two steps of 4 GiB. Those of 7 follow each other, and those of 8 run side by side.
		for array, secondStart := range map[int]int{7: 1800, 8: 0} {
			id, state := fmt.Sprint(array, "_", task), "COMPLETED"
			if array == 7 && task == 2 {
				state = "FAILED"
			}
			dump += sacctRow(id, "ada", "COMPLETED", "wn1", 0, 3600, "") +
				sacctRow(id+".0", "", "COMPLETED", "wn1", 0, 1800, "4G") + sacctRow(id+".1", "", state, "wn1", secondStart, 1800, "4G")
		}
	}
	c := lakeOf(t, dump)
	wantAnswer(t, c.etl("job 7_2"), "It completed, but its step 1 (fit) failed, exit code 1")
	wantAnswer(t, c.etl("job 7"), "A step failed in 1 job that completed. In 7_2, the step 1 (fit) failed", "Memory 5 GiB with --mem")
	wantAnswer(t, c.etl("job 8"), "Memory as now: 4 jobs may have used more than the logs show")
	wantNone(t, c.etl("job 8_0").stdout, "--mem")
}

const heldThenRemoved = `000 (6.000.000) 2025-03-03 10:00:00 Job submitted from host: <192.0.2.1:9618>
...
001 (6.000.000) 2025-03-03 10:00:02 Job executing on host: <192.0.2.2:9618>
...
012 (6.000.000) 2025-03-03 10:00:02 Job was held.
	Error from slot1@wn1: Failed to execute 'sim': (errno=8: 'Exec format error')
	Code 6 Subcode 8
...
009 (6.000.000) 2025-03-03 10:14:02 Job was aborted.
	via condor_rm (by user ada)
...
`

func TestAJobCancelledOnHoldTellsWhenAndWhy(t *testing.T) {
	wantAnswer(t, lakeOf(t, heldThenRemoved).etl("job 6.0"), "cancelled by ada, 14 minutes after it last ran", "Exec format error")
}

func TestEventsReadInAWrongZoneStillBelongToTheirJob(t *testing.T) {
	// Only the second dump has the step. It is in Tokyo's time, and is read as UTC.
	exact := setHeader + sacctRow("9", "ada", "COMPLETED", "wn1", 3600, 600, "")
	local := strings.NewReplacer(fmt.Sprint(march2025+3600), "2025-03-01T10:00:00", fmt.Sprint(march2025+4200), "2025-03-01T10:10:00").
		Replace(exact + sacctRow("9.0", "", "FAILED", "wn1", 3600, 600, ""))
	c := lakeOf(t, exact)
	etlWithInput(t, local, "run", "-", "--lake", c.lake, "--timezone", "UTC")
	wantAnswer(t, c.etl("job 9"), "zone_conflict", "its step 0 (fit) failed")
}

func TestAdviceOnACauseHoldsForAllItsJobs(t *testing.T) {
	dump := setHeader + sacctRow("1", "ada", "FAILED", "wn1", 0, 7200, "") + sacctRow("1.batch", "", "FAILED", "wn1", 0, 7200, "32G")
	for n := 2; n <= 4; n++ {
		dump += sacctRow(fmt.Sprint(n), "ada", "FAILED", "wn1", 9000*n, 2, "")
	}
	got := lakeOf(t, dump).etl("job")
	wantAnswer(t, got, "4 jobs, such as 1: failed, exit code 1. Memory was at its limit in 1 job, 1.",
		"Try: Read its error output. Ask for more memory with --mem where it was")
	wantNone(t, got.stdout, "module")
}

func TestASetOwnsUpToWhatItsTablesLeaveOut(t *testing.T) {
	dump := setHeader + sacctRow("1", "ada", "REQUEUED", "wn1", 0, 7200, "") + sacctRow("1", "ada", "COMPLETED", "wn1", 8000, 60, "")
	for n := 2; n <= 4; n++ {
		dump += sacctRow(fmt.Sprint(n), "ada", "COMPLETED", "wn1", 9000*n, 60, "")
	}
	dump += fmt.Sprintf("9_[1-50]|fit|ada|CANCELLED|0:0|%d|None|%[1]d|08:00:00||cpu=1|||\n", march2025)
	wantAnswer(t, lakeOf(t, dump).etl("job"), "54 jobs", "The longest attempt ran 2h.", "The tasks of a range such as 9_[1-50]")
}
