package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// arrayDump has an array whose raw ids are far from its number, and a name and
// an account that are meant to do harm.
const arrayDump = "JobID|JobIDRaw|JobName|User|Account|State|ExitCode|Submit|Start|End|NodeList|AllocCPUS\n" +
	"500_1|901|\x1b[2Jsweep|<script>x()</script>|'; DROP|COMPLETED|0:0|2025-01-31T09:00:00|2025-01-31T12:00:00|2025-02-01T12:00:00|n1|2\n" +
	"500_2|500|sweep|ada|lab|FAILED|3:0|2025-01-31T09:00:00|2025-01-31T10:00:00|2025-01-31T11:00:00|n2|2\n"

func addArray(t *testing.T, lake string) {
	t.Helper()
	wantAnswer(t, etlWithInput(t, arrayDump, "run", "-", "--lake", lake, "--cluster", "other", "--timezone", "UTC"))
}

func TestJobTellsTheSampleStories(t *testing.T) {
	lake := answeringLake(t, "lake")
	wantAnswer(t, etl(t, "job", "4210.0", "--lake", lake), "evicted 4 times without a checkpoint, and lost about 4 days")
	wantAnswer(t, etl(t, "job", "4210", "--lake", lake), "HTCondor job 4210.0: ", "HTCondor job 4210.1: ")
	wantAnswer(t, etl(t, "job", "7301", "--lake", lake, "--timezone", "Asia/Tokyo"),
		"It ran out of memory, with a limit of 32.0 GiB", "2025-03-04 17:20:00 2h 30m", "cn01 out of memory")
}

func TestJobFindsATaskByItsRawID(t *testing.T) {
	lake := answeringLake(t, "lake")
	addArray(t, lake)
	got := etl(t, "job", "901", "--lake", lake)
	wantAnswer(t, got, "Slurm job 500_1 on the cluster other")
	if strings.Contains(got.stdout, "500_2") || strings.Contains(got.stdout, "\x1b") {
		t.Errorf("another task, or an escape, in %q", got.stdout)
	}
	wantAnswer(t, etl(t, "job", "500", "--lake", lake), "job 500_1", "job 500_2 on the cluster other: failed, exit code 3")
}

func TestJobAsJSON(t *testing.T) {
	lake := answeringLake(t, "lake")
	var jobs []struct {
		Key      string `json:"job_key"`
		Cluster  string
		Attempts []struct{ Outcome string }
		Advice   []struct{ Finding string }
	}
	if err := json.Unmarshal([]byte(etl(t, "job", "4210.0", "--json", "--lake", lake).stdout), &jobs); err != nil {
		t.Fatal(err)
	}
	const want = "sample [{evicted} {evicted} {evicted} {evicted} {running}] {restart_loop}"
	if got := fmt.Sprint(jobs[0].Cluster, " ", jobs[0].Attempts, jobs[0].Advice[0]); len(jobs) != 1 || got != want {
		t.Errorf("got %d jobs, the first %s; want one, %s", len(jobs), got, want)
	}
	wantAnswer(t, etl(t, "job", jobs[0].Key, "--lake", lake), "job 4210.0")
}

func TestUnknownJobs(t *testing.T) {
	lake := answeringLake(t, "lake")
	addArray(t, lake)
	wantRefusal(t, etl(t, "job", "42", "--lake", lake), exitFailed, "there is no job 42")
	wantRefusal(t, etl(t, "job", "500_3", "--lake", lake), exitFailed, "there is no job 500_3")
	wantRefusal(t, etl(t, "job", "7301", "--lake", lake, "--cluster", "other"), exitFailed, "there is no job 7301")
	wantRefusal(t, etl(t, "job", "7301", "--lake", lake, "--cluster", "third"), exitFailed, "it has other, sample")
	wantRefusal(t, etl(t, "job", "train", "--lake", lake), exitFailed, "not a job id")
}

// runOf is the events of an HTCondor job that ran for a minute, and then transferred output for a minute.
func runOf(id, node, host string, exit int) string {
	event := func(code, minute int, text string) string {
		return fmt.Sprintf("%03d (%s.000) 2025-03-03 10:%02d:00 %s\n...\n", code, id, minute, text)
	}
	submitted := "Job submitted from host: <192.0.2.1:9618>"
	if node != "" {
		submitted += "\n    DAG Node: " + node
	}
	return event(0, 0, submitted) + event(1, 1, "Job executing on host: <192.0.2.2:9618?alias="+host+">") +
		event(40, 2, "Started transferring output files") + event(40, 3, "Finished transferring output files") +
		event(5, 3, fmt.Sprintf("Job terminated.\n\t(1) Normal termination (return value %d)", exit))
}

func lakeOf(t *testing.T, log string) centre {
	t.Helper()
	c := centre{t, filepath.Join(t.TempDir(), "lake")}
	wantAnswer(t, etlWithInput(t, log, "run", "-", "--lake", c.lake, "--timezone", "UTC"))
	return c
}

func TestALargeClusterIsSummedUpByCauseOnOneScreen(t *testing.T) {
	var log strings.Builder
	for task := range 200 {
		host, exit := fmt.Sprint("wn", task%20), 0
		if task%20 == 7 {
			exit = 127
		} else if task < 3 {
			exit = 1
		}
		log.WriteString(runOf(fmt.Sprintf("50.%03d", task), "", host, exit))
	}
	c := lakeOf(t, log.String())
	got := c.etl("job 50")
	wantAnswer(t, got, "200 jobs: 187 completed, 13 failed", "10 failed, exit code 127 50.7", "3 failed, exit code 1 50.0",
		"The host wn7 stands out: 10 of 10", "50% of the time on hosts", "etl jobs --where parent_job_id=50 --where state=failed --format ids")
	if lines := strings.Count(got.stdout, "\n"); lines > 50 {
		t.Errorf("%d lines are more than a screen", lines)
	}
	if jobs := strings.Count(c.etl("job 50 --json").stdout, `"advice"`); jobs != 200 {
		t.Errorf("--json has %d jobs, want 200", jobs)
	}
}

func TestADAGListsTheNodesWhoseLastTryFailed(t *testing.T) {
	log := ""
	for i, try := range []struct {
		node string
		exit int
	}{{"retried", 1}, {"retried", 0}, {"broken", 0}, {"broken", 2}} {
		id := fmt.Sprint(61+i, ".000")
		log += runOf(id, try.node, "wn1", try.exit) + "028 (" + id + ".000) 2025-03-03 10:03:00 Job ad information event triggered.\nDAGManJobId = 60\n...\n"
	}
	wantAnswer(t, lakeOf(t, log).etl("job 60"), "DAG 60", "2 nodes: 1 done, 1 failed", "broken 2 64.0 failed, exit code 2")
}

func TestTasksThatStillWaitAreCountedAndExplained(t *testing.T) {
	c := lakeOf(t, "JobID|JobIDRaw|State|Reason|Submit|Start|End|NodeList\n"+
		"70_1|71|COMPLETED|None|1741000000|1741000060|1741000120|n1\n70_[2-9]|70|PENDING|Priority|1741000000|Unknown|Unknown|None assigned\n")
	wantAnswer(t, c.etl("job 70"), "9 jobs: 8 pending, 1 completed")
	wantAnswer(t, c.etl("job 70_5"), "job 70_5", "pending", "Priority")
	wantRefusal(t, c.etl("job 70_10"), exitFailed, "there is no job 70_10")
}

func TestJobTakesTheIDsOfEachScheduler(t *testing.T) {
	c := lakeOf(t, "12/26/2025 04:38:58;E;18[3].node01;user=alice jobname=sweep queue=workq ctime=1766723928 start=1766723933 end=1766723938 "+
		"exec_host=node01/1 Resource_List.mem=2gb Exit_status=-27\n")
	for _, id := range []string{"18[3]", "18[3].node01", "18[].node01", "18"} {
		wantAnswer(t, c.etl("job "+id), "PBS job 18[3]: out of memory", "about 3 GiB with -l mem=")
	}
}
