package pipeline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/joblake/joblake/pipeline/verify"
	"github.com/joblake/joblake/schemas"
)

// Each numbered folder of testdata/lakes is testdata/tiny/archive as a release loaded it.
func TestStoredLakesOpenWhole(t *testing.T) {
	stored, err := filepath.Glob("../testdata/lakes/v*[0-9]")
	if err != nil || len(stored) == 0 {
		t.Fatalf("found %v, %v", stored, err)
	}
	clean := t.TempDir()
	mustRun(t, clean, "../testdata/tiny/archive", Options{})
	for _, dir := range stored {
		lake := copyLake(t, dir)
		if summary := mustRun(t, lake, "../testdata/tiny/archive", Options{}); summary.EventsAdded != 0 || len(summary.Warnings) > 0 {
			t.Errorf("%s: %+v", dir, summary)
		}
		wantContent(t, lake, contentOf(t, clean))
		wantSound(t, lake)
	}
}

func TestAnUpgradeAddsCapacityAndCommits(t *testing.T) {
	const sizes = "NodeName|TimeStart|TimeEnd|TRES|Reason\n|1735689600|Unknown|cpu=32,node=2|Cluster Registered TRES\n"
	for _, release := range []string{"v1", "v2", "v2-erased", "v2-doubled", "v2-books"} {
		t.Run(release, func(t *testing.T) {
			lake := copyLake(t, "../testdata/lakes/"+release)
			clusters, err := os.ReadDir(filepath.Join(lake, "events"))
			must(t, err)
			mustRun(t, lake, archiveOf(t, sizes), Options{Cluster: strings.TrimPrefix(clusters[0].Name(), "cluster=")})

			if found := rows(t, lake, schemas.Capacities); len(found) != 1 || found[0].CPUs.Value() != 32 {
				t.Errorf("capacity: %+v", found)
			}
			for _, cluster := range clusters {
				if files := filesUnder(t, filepath.Join(lake, "capacity", cluster.Name())); len(files) != 1 {
					t.Errorf("the capacity of %s has the files %v", cluster.Name(), files)
				}
			}
			isCommitted := map[string]bool{}
			commits, owners := rowsOf(t, lake, schemas.Commits)
			for i, commit := range commits {
				isCommitted[commit.TableName+"/"+owners[i]+"/"+commit.Month] = true
			}
			_, partitions := rowsOf(t, lake, schemas.Jobs)
			for _, partition := range partitions {
				if !isCommitted["jobs/"+partition] {
					t.Fatalf("commits lacks the jobs of %s", partition)
				}
			}
			wantSound(t, lake)
		})
	}
}

func editFile(t *testing.T, path, old, replacement string) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	if !strings.Contains(string(text), old) {
		t.Fatalf("%s does not hold %s", path, old)
	}
	must(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(text), old, replacement)), 0o600))
}

func TestAnOlderLakeIsRewrittenInEveryCluster(t *testing.T) {
	archive, lake := newArchive(t, newSite(1, 40).archive(10)), t.TempDir()
	mustRun(t, lake, archive, Options{Cluster: "a"})
	mustRun(t, lake, archiveOf(t, otherLog), Options{Cluster: "b"})
	for _, cluster := range []string{"a", "b"} {
		editFile(t, filepath.Join(lake, "_etl/clusters", cluster, "manifest.json"), `"tables":3`, `"tables":0`)
	}
	editFile(t, filepath.Join(lake, "_etl/format.json"), `"tables":3`, `"tables":0`)
	want, before := contentOf(t, lake), filesUnder(t, lake)

	mustRun(t, lake, archive, Options{Cluster: "a"})
	for path := range filesUnder(t, lake) {
		if before[path] != nil && strings.HasSuffix(path, ".parquet") {
			t.Errorf("%s was not rewritten", path)
		}
	}
	wantContent(t, lake, want)
	wantSound(t, lake)
}

func TestEventsWithFewerColumnsAreUpgraded(t *testing.T) {
	type oldEvent struct {
		Scheduler  string `parquet:"scheduler,optional"`
		JobID      string `parquet:"job_id,optional"`
		JobNumber  int64  `parquet:"job_number,optional"`
		EventTime  int64  `parquet:"event_time,optional,timestamp(microsecond)"`
		RecordKind string `parquet:"record_kind,optional"`
		EventType  string `parquet:"event_type,optional"`
		EventCode  string `parquet:"event_code,optional"`
	}
	lake := t.TempDir()
	folder := filepath.Join(lake, "events/cluster=default/month=2001-09")
	must(t, os.MkdirAll(folder, 0o700))
	must(t, parquet.WriteFile(filepath.Join(folder, "2001-09-01.parquet"), []oldEvent{{"htcondor", "3.0", 3, 1e15, "event", "submit", "000"}},
		parquet.KeyValueMetadata("joblake.version", `{"tables":0,"fold":0}`)))
	mustRun(t, lake, newArchive(t, map[string]string{"job.log": otherLog}), Options{})
	if jobs := rows(t, lake, schemas.Jobs); len(jobs) != 2 || jobs[0].SubmitTime.String() != "2001-09-09T01:46:40Z" {
		t.Errorf("jobs: %+v", jobs)
	}
	wantSound(t, lake)
}

func TestANewerLakeAndAStrangersFolderAreRefusedUntouched(t *testing.T) {
	archive := newArchive(t, map[string]string{"job.log": otherLog})
	newer := newLake(t, map[string]string{"job.log": yearlessLog}, Options{})
	editFile(t, filepath.Join(newer, "_etl/format.json"), `"fold":`, `"fold":9`)
	for dir, want := range map[string]string{newer: "newer etl", newArchive(t, map[string]string{"thesis.tex": "x"}): "not a lake"} {
		before := filesUnder(t, dir)
		if _, err := tryRun(t, dir, archive, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if changed := rewritten(t, dir, before); len(changed) > 0 {
			t.Errorf("changed %v", changed)
		}
	}
}

func TestLostStateIsRebuiltWithItsYears(t *testing.T) {
	lake := newLake(t, map[string]string{"job.log": yearlessStart, "gone.log": otherLog}, Options{Year: 2019})
	must(t, os.RemoveAll(filepath.Join(lake, "_etl")))
	if summary := mustRun(t, lake, newArchive(t, map[string]string{"job.log": yearlessLog}), Options{}); len(summary.Warnings) != 1 {
		t.Errorf("summary: %+v", summary)
	}
	wantContent(t, lake, contentOf(t, newLake(t, map[string]string{"job.log": yearlessLog, "gone.log": otherLog}, Options{Year: 2019})))
	wantSound(t, lake)
}

func TestVerifyNamesDamageAndItsRemedyWorks(t *testing.T) {
	archive, sound := newArchive(t, newSite(1, 40).archive(10)), t.TempDir()
	mustRun(t, sound, archive, Options{Hooks: Hooks{Now: tomorrow}})
	for path := range filesUnder(t, sound) {
		if !strings.HasSuffix(path, ".parquet") {
			continue
		}
		lake := copyLake(t, sound)
		victim := filepath.Join(lake, path)
		editFile(t, victim, "PAR1", "PAR2")
		verdicts, err := verify.Run(t.Context(), lake, "")
		if err != nil || len(verdicts[0].Problems) != 1 || !strings.Contains(verdicts[0].Problems[0].Fault, victim) {
			t.Fatalf("%s: got %v, %+v", path, err, verdicts)
		}
		must(t, os.Remove(victim))
		mustRun(t, lake, archive, Options{})
		wantContent(t, lake, contentOf(t, sound))
		wantSound(t, lake)
	}
}

func TestVerifyFindsJobsThatAreNotTheFold(t *testing.T) {
	lake := newLake(t, map[string]string{"job.log": yearlessLog}, Options{Year: 2019})
	// Under another name the files keep their checksums, but not the right keys.
	for _, table := range schemas.Tables() {
		must(t, os.Rename(filepath.Join(lake, table.Name, "cluster=default"), filepath.Join(lake, table.Name, "cluster=other")))
	}
	must(t, os.Rename(filepath.Join(lake, "_etl/clusters/default"), filepath.Join(lake, "_etl/clusters/other")))
	editFile(t, filepath.Join(lake, "_etl/clusters/other/manifest.json"), "default", "other")
	verdicts, err := verify.Run(t.Context(), lake, "other")
	if err != nil || len(verdicts[0].Problems) != 2 || !strings.Contains(verdicts[0].Problems[0].Fault, "differs from what the events say") {
		t.Errorf("got %v, %+v", err, verdicts)
	}
}
