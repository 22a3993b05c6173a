package pipeline_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/schemas"
)

// reusedIDLogs returns one small log for each record of some arrays whose ids
// wrap. A record names its task by array id, by raw id or by both.
func reusedIDLogs(random *rand.Rand) (logs []string) {
	const highestID = 12
	next, day := 1, time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	for range 10 {
		tasks := 1 + random.IntN(4)
		if next+tasks > highestID {
			next = 1 + random.IntN(2)
		}
		array := next
		next, day = next+tasks, day.AddDate(0, 0, 5+random.IntN(30))
		at := func(hours int) string { return day.Add(time.Duration(hours) * time.Hour).Format("2006-01-02T15:04:05") }
		logs = append(logs, fmt.Sprintf("[%s.000] _slurm_rpc_submit_batch_job: JobId=%d InitPrio=1 usec=1\n", at(0), array))
		for task := range tasks {
			raw, start := array+(task+1)%tasks, 1+random.IntN(20)
			row := fmt.Sprintf("COMPLETED|%s|%s|%s\n", at(0), at(start), at(start+random.IntN(400)))
			logs = append(logs,
				fmt.Sprintf("[%s.000] sched: Allocate JobId=%d NodeList=cn1 #CPUs=1 Partition=batch\n", at(start), raw),
				fmt.Sprintf("JobID|State|Submit|Start|End\n%d_%d|%s", array, task, row),
				fmt.Sprintf("JobID|JobIDRaw|State|Submit|Start|End\n%d_%d|%d|%s", array, task, raw, row))
		}
	}
	random.Shuffle(len(logs), func(i, j int) { logs[i], logs[j] = logs[j], logs[i] })
	return logs[:len(logs)*3/4]
}

func TestNightsOfArraysWithReusedIDsFoldAsOneRunDoes(t *testing.T) {
	for seed := range rounds(4) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			lake, all, night := t.TempDir(), map[string]string{}, map[string]string{}
			for i, log := range reusedIDLogs(rand.New(rand.NewPCG(uint64(seed), 9))) {
				all[fmt.Sprint(i)], night[fmt.Sprint(i)] = log, log
				if i >= 30 && i%2 == 0 {
					mustRun(t, lake, newArchive(t, night), Options{})
					clear(night)
				}
			}
			mustRun(t, lake, newArchive(t, all), Options{})
			wantContent(t, lake, contentOf(t, newLake(t, all, Options{})))
		})
	}
}

func TestAJobPastTheLimitIsRefusedUntilItsLogIsMended(t *testing.T) {
	options := limitedToTenRecords()
	archive, lake := newArchive(t, map[string]string{"job.log": otherLog + strings.Repeat(usageEvent("01", "1"), 11)}), t.TempDir()
	wantRefusals := func(count int) {
		t.Helper()
		if status := statusOf(t, lake); len(status.RefusedJobs) != count {
			t.Errorf("status: %+v", status)
		}
	}
	summary := mustRun(t, lake, archive, options)
	if len(summary.JobsRefused) != 1 || !strings.Contains(summary.JobsRefused[0], "job 7.0") || len(rows(t, lake, schemas.Jobs)) != 1 {
		t.Errorf("summary: %+v", summary)
	}
	wantRefusals(1)

	options.Replace = true
	mustRun(t, lake, writeFiles(t, archive, map[string]string{"job.log": usageEvent("01", "1")}), options)
	wantRefusals(0)
}
