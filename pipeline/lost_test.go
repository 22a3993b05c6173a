package pipeline_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/schemas"
)

func TestALostFileOfEventsCostsNoJobInSilence(t *testing.T) {
	const lost = "events/cluster=default/month=2025-01/2025-01-01.*"
	for name, alsoLost := range map[string]string{"alone": lost, "with the state": "_etl"} {
		t.Run(name, func(t *testing.T) {
			archive := newArchive(t, map[string]string{"january": dumpOf(hourJob{job: 1}), "february": dumpOf(hourJob{job: 2, day: "2025-02-10"})})
			lake := t.TempDir()
			mustRun(t, lake, archive, Options{})
			lose := func() {
				removeFile(t, lake, lost)
				must(t, os.RemoveAll(filepath.Join(lake, alsoLost)))
			}
			lose()
			mustRun(t, lake, archive, Options{})
			wantJobs(t, lake, "default 1 4", "default 2 4")

			lose()
			_ = wantRefusal(t, lake, archive, Options{From: "2025-02"}, "2025-01-", "all months")
			must(t, os.Remove(filepath.Join(archive, "january")))
			for range 2 {
				_ = wantRefusal(t, lake, archive, Options{}, "2025-01-", "january", "--force")
			}
			mustRun(t, lake, archive, Options{Force: true})
			wantJobs(t, lake, "default 2 4")
		})
	}
}

func TestCopiesInOtherLogsMakeUpForALostFile(t *testing.T) {
	archive := newArchive(t, map[string]string{"a": dumpOf(hourJob{job: 1}), "b": dumpOf(hourJob{job: 2}, hourJob{job: 1})})
	lake := t.TempDir()
	mustRun(t, lake, archive, Options{})
	removeFile(t, lake, "events/*/*/*")
	must(t, os.Remove(filepath.Join(archive, "a")))
	mustRun(t, lake, archive, Options{})
	wantJobs(t, lake, "default 1 4", "default 2 4")
}

func TestARebuildWithoutAManifestNoticesThatAMonthLacksAFile(t *testing.T) {
	archive, lake := newArchive(t, newSite(1, 20).archive(30)), t.TempDir()
	mustRun(t, lake, archive, Options{Hooks: Hooks{Sizes: tinySizes}})
	files, err := filepath.Glob(filepath.Join(lake, "events/*/month=2024-11/*"))
	if err != nil || len(files) < 2 {
		t.Fatalf("the month has the files %v, %v", files, err)
	}
	must(t, errors.Join(os.Remove(files[1]), os.RemoveAll(filepath.Join(lake, "_etl"))))
	_ = wantRefusal(t, lake, archiveOf(t, otherLog), Options{}, "is lost", "--force")
}

func TestARebuildWithoutAManifestMissesNoFileForAJobThatWasMovedToAnotherDay(t *testing.T) {
	const submit = "000 (7.000.000) %s 10:00:00 Job submitted from host: <192.0.2.1:9618>\n...\n"
	const run = "001 (7.000.000) %[1]s 10:01:00 Job executing on host: <192.0.2.2:9618>\n...\n" +
		"005 (7.000.000) %[1]s 11:01:00 Job terminated.\n\t(1) Normal termination (return value 0)\n...\n"
	for name, files := range map[string]map[string]string{
		// It ran from 23:00 to 02:00 UTC, and the controller is in Athens.
		"by a zone": {
			"sacct.txt": "JobID|User|State|Submit|Start|End|NCPUS\n1|ann|COMPLETED|1736550000|1736550000|1736560800|4\n",
			"slurmctld.log": "[2025-01-11T01:00:00.000] sched: Allocate JobId=1 NodeList=n1 #CPUs=4 Partition=batch\n" +
				"[2025-01-11T04:00:00.000] _job_complete: JobId=1 WEXITSTATUS 0\n",
		},
		"by years": {"dated.log": fmt.Sprintf(run, "2020-03-02"), "undated.log": fmt.Sprintf(submit, "03/01") + fmt.Sprintf(run, "03/02")},
	} {
		t.Run(name, func(t *testing.T) {
			archive, lake := newArchive(t, files), t.TempDir()
			mustRun(t, lake, archive, Options{})
			want := contentOf(t, lake)
			must(t, os.RemoveAll(filepath.Join(lake, "_etl")))
			mustRun(t, lake, archive, Options{})
			wantContent(t, lake, want)
		})
	}
}

func inventoryOf(t *testing.T, dir, cluster string) *load.Inventory {
	t.Helper()
	lake, err := load.Open(dir)
	must(t, err)
	c, err := lake.Inspect(cluster)
	must(t, err)
	defer c.Close()
	return c.Inventory()
}

func TestARebuildStillKnowsWhatWasLeftOut(t *testing.T) {
	archive, lake := archiveOf(t, dumpOf(hourJob{job: 1}, hourJob{job: 2, day: "2025-02-10"})), t.TempDir()
	mustRun(t, lake, archive, Options{From: "2025-02"})
	removeFile(t, lake, "jobs/*/*/*")
	mustRun(t, lake, archiveOf(t, dumpOf(hourJob{job: 3, day: "2025-02-11"})), Options{})
	if left := inventoryOf(t, lake, "default").NotLoaded; len(left) != 1 || left[0].From.Format(time.DateTime) != "2025-01-10 10:00:00" {
		t.Errorf("not loaded: %v, want job 1", left)
	}
	mustRun(t, lake, archive, Options{})
	wantJobs(t, lake, "default 1 4", "default 2 4", "default 3 4")
	if left := inventoryOf(t, lake, "default").NotLoaded; len(left) > 0 {
		t.Errorf("not loaded: %v", left)
	}
}

func TestARebuildTakesNoDumpThatWasSharedOutForADouble(t *testing.T) {
	dumpsOfJob := func(job int) map[string]string {
		both := []hourJob{{job: job, cluster: "alpha"}, {job: job, cluster: "beta"}}
		return map[string]string{"log": dumpOf(both...), "overlap": dumpOf(both[1], both[0])}
	}
	lake := newLake(t, dumpsOfJob(1), Options{})
	must(t, os.RemoveAll(filepath.Join(lake, "_etl")))
	mustRun(t, lake, newArchive(t, dumpsOfJob(2)), Options{})
	for _, cluster := range []string{"alpha", "beta"} {
		if doubled := inventoryOf(t, lake, cluster).Doubled; len(doubled) > 0 {
			t.Errorf("doubled in %s: %v", cluster, doubled)
		}
	}
}

// A copy made without deleting, as by plain rsync, holds the files of several commits.
func TestFilesOfTwoCommitsInOneFolderAreMerged(t *testing.T) {
	archive, lake := archiveOf(t, dumpOf(hourJob{job: 1})), t.TempDir()
	mustRun(t, lake, archive, Options{})
	backup := copyLake(t, lake)
	mustRun(t, lake, archiveOf(t, dumpOf(hourJob{job: 2})), Options{})
	for _, table := range []string{"events", "jobs", "attempts", "sources"} {
		must(t, os.CopyFS(filepath.Join(lake, table), os.DirFS(filepath.Join(backup, table))))
	}
	mustRun(t, lake, archive, Options{})
	wantJobs(t, lake, "default 1 4", "default 2 4")
	if events, sources := rows(t, lake, schemas.Events), rows(t, lake, schemas.Sources); len(events) != 2 || len(sources) != 2 {
		t.Errorf("%d events and %d sources, want 2 of each", len(events), len(sources))
	}
}

func loseState(t *testing.T, lake string) {
	t.Helper()
	must(t, os.RemoveAll(filepath.Join(lake, "_etl")))
}

func TestTheTablesKnowAllThatTheLakeLacks(t *testing.T) {
	const cutShort = "# etl collect: sacct from 2025-02-01T00:00:00Z to 2025-02-02T00:00:00Z\nJobID|State|Submit\n9|PENDING|1738368000\n"
	broken := gzipped(otherLog)
	archive, lake := newArchive(t, map[string]string{
		"months": dumpOf(hourJob{job: 1}, hourJob{job: 2, day: "2025-02-10"}, hourJob{job: 3, day: "2025-03-10"}, hourJob{job: 4, day: "2025-04-10"}),
		"cut":    cutShort, "broken.gz": broken[:12] + strings.Repeat("?", 99),
	}), t.TempDir()
	mustRun(t, lake, newArchive(t, map[string]string{
		"large": strings.Repeat(usageEvent("01", "1"), 11), "overlap": strings.Repeat(usageEvent("02", "2"), 11),
	}), limitedToTenRecords())
	_, err := tryRun(t, lake, archive, Options{From: "2025-02", To: "2025-03", MonthByMonth: true})
	must(t, err)
	want := inventoryOf(t, lake, "default")
	if len(want.NotLoaded) != 2 || len(want.Refused) != 1 || len(want.CutShort) != 1 || want.FailedFiles != 1 {
		t.Fatalf("before the loss: %+v", want)
	}
	for range 2 {
		loseState(t, lake)
		mustRun(t, lake, archiveOf(t, dumpOf(hourJob{job: 5})), Options{})
		if diff := gocmp.Diff(want, inventoryOf(t, lake, "default")); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestARebuildKnowsWhichMonthsOfALogAClusterHolds(t *testing.T) {
	archive, lake := archiveOf(t, dumpOf(hourJob{job: 1}, hourJob{job: 2, day: "2025-02-10"})), t.TempDir()
	mustRun(t, lake, archive, Options{Cluster: "new", From: "2025-02"})
	mustRun(t, lake, archive, Options{Cluster: "old", To: "2025-01", Force: true})
	loseState(t, lake)
	if _, err := tryRun(t, lake, archive, Options{Cluster: "new"}); !errors.Is(err, commit.ErrDoubling) {
		t.Errorf("got %v", err)
	}
	mustRun(t, lake, archive, Options{Cluster: "old", To: "2025-01"})
	wantJobs(t, lake, "new 2 4", "old 1 4")
}
