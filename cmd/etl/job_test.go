package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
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
	wantAnswer(t, etl(t, "job", "4210", "--lake", lake), "Job 4210.0", "Job 4210.1")
	wantAnswer(t, etl(t, "job", "7301", "--lake", lake, "--timezone", "Asia/Tokyo"),
		"It ran out of memory, with a limit of 32.0 GiB", "2025-03-04 17:20:00 2h 30m", "cn01 out of memory")
}

func TestJobFindsATaskByItsRawID(t *testing.T) {
	lake := answeringLake(t, "lake")
	addArray(t, lake)
	got := etl(t, "job", "901", "--lake", lake)
	wantAnswer(t, got, "Job 500_1 on other")
	if strings.Contains(got.stdout, "500_2") || strings.Contains(got.stdout, "\x1b") {
		t.Errorf("another task, or an escape, in %q", got.stdout)
	}
	wantAnswer(t, etl(t, "job", "500", "--lake", lake), "Job 500_1", "Job 500_2 on other (Slurm): failed, exit code 3")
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
	wantAnswer(t, etl(t, "job", jobs[0].Key, "--lake", lake), "Job 4210.0")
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

func BenchmarkLakeOfAMillionJobs(b *testing.B) {
	const jobs, secondsApart = 1_000_000, 2
	dump := bytes.NewBufferString("JobID|User|Account|Partition|State|ExitCode|Submit|Start|End|NodeList|AllocCPUS|TotalCPU\n")
	firstSubmit := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	for i := range int64(jobs) {
		submit := firstSubmit + i*secondsApart
		fmt.Fprintf(dump, "%d|user%d|account%d|batch|COMPLETED|0:0|%d|%d|%d|node%d|4|01:00:00\n",
			i+1, i%500, i%40, submit, submit+i%900, submit+900+i%86400, i%2000)
	}
	lake := b.TempDir()
	command := func(b *testing.B, args ...string) {
		env := &environment{ctx: b.Context(), stdin: dump, stdout: io.Discard, stderr: os.Stderr, getenv: os.Getenv}
		if exit := execute(append(args, "--lake", lake), env); exit != exitOK {
			b.Fatalf("%v: exit %d", args, exit)
		}
	}
	command(b, "run", "-")
	for _, args := range [][]string{{"job", "654321"}, {"report", "--output", "-"}} {
		b.Run(args[0], func(b *testing.B) {
			for b.Loop() {
				command(b, args...)
			}
		})
	}
}
