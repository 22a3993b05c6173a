package pipeline_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/joblake/joblake/pipeline/erase"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/unload"
	"github.com/joblake/joblake/schemas"
)

func mustUnload(t testing.TB, lake, cluster string, paths ...string) unload.Result {
	t.Helper()
	done, err := unload.Run(t.Context(), unload.Options{Options: Options{Lake: lake, Cluster: cluster, Hooks: Hooks{Disk: quickDisk{}}}, Paths: paths})
	must(t, err)
	return done
}

func TestUnloadingLeavesTheLakeThatNeverSawTheLog(t *testing.T) {
	kept := map[string]string{"kept": dumpOf(hourJob{job: 1, cpus: 4}, hourJob{job: 2})}
	want := contentOf(t, newLake(t, kept, Options{}))
	for name, c := range map[string]struct {
		log     string
		options Options
	}{
		"a larger value that was merged in": {dumpOf(hourJob{job: 1, cpus: 8}, hourJob{job: 3, day: "2024-11-02"}) + "torn|\n", Options{}},
		"a replacement":                     {dumpOf(hourJob{job: 1, cpus: 2}), Options{Replace: true, Force: true}},
	} {
		t.Run(name, func(t *testing.T) {
			archive, wrong, lake := newArchive(t, kept), archiveOf(t, c.log), t.TempDir()
			mustRun(t, lake, archive, Options{})
			mustRun(t, lake, wrong, c.options)
			before := filesUnder(t, lake)
			planned, err := unload.Run(t.Context(), unload.Options{Options: Options{Lake: lake, DryRun: true}, Paths: []string{wrong}})
			if changed := rewritten(t, lake, before); err != nil || len(changed) > 0 {
				t.Fatalf("a dry run gave %v, and wrote %v", err, changed)
			}
			if done := mustUnload(t, lake, "", wrong); !reflect.DeepEqual(done, planned) || len(done.ReadAgain) != 1 || len(done.StillThere) != 1 {
				t.Errorf("planned %+v, and did %+v", planned, done)
			}
			wantContent(t, lake, want)
			wantSound(t, lake)
		})
	}
}

func TestAMergedRecordStaysUntilItsOtherLogIsBack(t *testing.T) {
	kept, wrong := dumpOf(hourJob{job: 1, cpus: 4}), archiveOf(t, dumpOf(hourJob{job: 1, cpus: 8}))
	archive, lake := archiveOf(t, kept), t.TempDir()
	mustRun(t, lake, archive, Options{})
	mustRun(t, lake, wrong, Options{})
	must(t, os.RemoveAll(archive))
	if done := mustUnload(t, lake, "", wrong); len(done.Gone) != 1 {
		t.Errorf("got %+v", done)
	}
	wantJobs(t, lake, "default 1 8")
	rebuilt := copyLake(t, lake)
	loseState(t, rebuilt)
	mustRun(t, rebuilt, archiveOf(t, kept), Options{})
	wantJobs(t, rebuilt, "default 1 4")
	mustRun(t, lake, archiveOf(t, kept), Options{})
	wantJobs(t, lake, "default 1 4")
}

func TestAPathThatChoosesNothingUnloadsNothing(t *testing.T) {
	archive, lake := newArchive(t, map[string]string{"log": otherLog}), t.TempDir()
	mustRun(t, lake, archive, Options{})
	_, err := unload.Run(t.Context(), unload.Options{Options: Options{Lake: lake}, Paths: []string{archive, filepath.Join(archive, "lo")}})
	if err == nil || !strings.Contains(err.Error(), "no log was loaded from") || len(rows(t, lake, schemas.Jobs)) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestALogLiesInOneCluster(t *testing.T) {
	first := dumpOf(hourJob{job: 1})
	lake := newLake(t, map[string]string{"log": first}, Options{})
	for _, again := range []struct{ text, zone string }{{first, "UTC"}, {dumpOf(hourJob{job: 1}, hourJob{job: 2}), "Asia/Tokyo"}} {
		_ = wantRefusal(t, lake, archiveOf(t, again.text), Options{Cluster: "hpc", Timezone: again.zone, Force: true}, "cluster default", "etl unload")
	}
	if left, _ := filepath.Glob(filepath.Join(lake, "*/*hpc")); len(left) > 0 {
		t.Errorf("the refused runs left %v", left)
	}
	if done := mustUnload(t, lake, "default"); !done.IsWhole || done.Events != 1 {
		t.Errorf("got %+v", done)
	}
	mustRun(t, lake, archiveOf(t, first), Options{Cluster: "hpc"})
	wantJobs(t, lake, "hpc 1 4")
}

func TestTwoClustersMayHoldDifferentMonthsOfALog(t *testing.T) {
	archive, lake := archiveOf(t, dumpOf(hourJob{job: 1}, hourJob{job: 2, day: "2025-02-10"})), t.TempDir()
	mustRun(t, lake, archive, Options{Cluster: "new", From: "2025-02"})
	mustRun(t, lake, archive, Options{Cluster: "old", To: "2025-01", Force: true})
	_ = wantRefusal(t, lake, archive, Options{Cluster: "new"}, "cluster old already holds")
	wantJobs(t, lake, "new 2 4", "old 1 4")
}

func TestASlurmClustersNameLiesInOneClusterUnlessForced(t *testing.T) {
	lake := newLake(t, map[string]string{"log": dumpOf(hourJob{job: 1, cluster: "prairie"})}, Options{Cluster: "old"})
	second := archiveOf(t, dumpOf(hourJob{job: 2, cluster: "prairie"}))
	_ = wantRefusal(t, lake, second, Options{Cluster: "new"}, "prairie", "cluster old", "--force")
	mustRun(t, lake, second, Options{Cluster: "new", Force: true})
	mustRun(t, lake, archiveOf(t, dumpOf(hourJob{job: 3, cluster: "prairie"})), Options{Cluster: "new"})
	wantJobs(t, lake, "new 2 4", "new 3 4", "old 1 4")
}

func TestOfFirstRunsAtOnceOnOneLogOnlyOneLoadsIt(t *testing.T) {
	archive, lake := archiveOf(t, dumpOf(hourJob{job: 1})), t.TempDir()
	var runs sync.WaitGroup
	for _, cluster := range []string{"a", "b", "c"} {
		runs.Go(func() {
			if _, err := tryRun(t, lake, archive, Options{Cluster: cluster}); err != nil && !errors.Is(err, commit.ErrDoubling) {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	if jobs := rows(t, lake, schemas.Jobs); len(jobs) != 1 {
		t.Errorf("%d jobs, want 1", len(jobs))
	}
}

func TestACorrectedEndTakesThePlaceOfTheStoredOne(t *testing.T) {
	const dump = "JobID|User|State|Submit|Start|End|NCPUS\n8|ada|COMPLETED|2025-03-01T08:00:00|2025-03-01T08:00:00|%s|100\n"
	wrong, lake := archiveOf(t, fmt.Sprintf(dump, "2025-04-21T10:00:00")), t.TempDir()
	mustRun(t, lake, wrong, Options{})
	mustRun(t, lake, archiveOf(t, fmt.Sprintf(dump, "2025-03-01T09:00:00")), Options{Replace: true})
	// The old dump may stay in the archive, also when all is read again.
	must(t, os.RemoveAll(filepath.Join(lake, "_etl")))
	mustRun(t, lake, wrong, Options{})
	if jobs := rows(t, lake, schemas.Jobs); len(jobs) != 1 || jobs[0].CoreSeconds.Value() != 100*3600 || len(jobs[0].Doubts) > 0 {
		t.Errorf("jobs: %+v", jobs)
	}
}

func limitedToTenRecords() Options {
	options := Options{Hooks: Hooks{Sizes: task.DefaultSizes}}
	options.Hooks.Sizes.Job.Rows = 10
	return options
}

func TestUnloadingALogEndsTheRefusalsThatItCaused(t *testing.T) {
	first, second := archiveOf(t, strings.Repeat(usageEvent("01", "1"), 6)), archiveOf(t, strings.Repeat(usageEvent("02", "2"), 6))
	for unloaded, kept := range map[string]string{first: second, second: first} {
		lake, clean := t.TempDir(), t.TempDir()
		mustRun(t, lake, first, limitedToTenRecords())
		if summary := mustRun(t, lake, second, limitedToTenRecords()); len(summary.JobsRefused) != 1 {
			t.Fatalf("summary: %+v", summary)
		}
		mustUnload(t, lake, "", unloaded)
		if refused := inventoryOf(t, lake, "default").Refused; len(refused) > 0 {
			t.Errorf("refused: %v", refused)
		}
		mustRun(t, clean, kept, Options{})
		wantContent(t, lake, contentOf(t, clean))
	}
}

func TestUnloadingFindsTheLogsThatStillExist(t *testing.T) {
	forget := func(t *testing.T, lake string) {
		_, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: "ann"})
		must(t, err)
		mustRun(t, lake, archiveOf(t, otherLog), Options{})
	}
	var bundle bytes.Buffer
	zipped := zip.NewWriter(&bundle)
	member, err := zipped.Create("dump")
	must(t, err)
	_, err = io.WriteString(member, dumpOf(hourJob{job: 1, cpus: 4}, hourJob{job: 2, day: "2025-02-10"}))
	must(t, errors.Join(err, zipped.Close()))
	for name, change := range map[string]func(*testing.T, string){
		"without the state": loseState,
		"after a forget":    forget,
		"both":              func(t *testing.T, lake string) { forget(t, lake); loseState(t, lake) },
	} {
		t.Run(name, func(t *testing.T) {
			archive, lake := newArchive(t, map[string]string{"ann!kept.zip": bundle.String(), "ann.txt": dumpOf(hourJob{job: 1, cpus: 8})}), t.TempDir()
			mustRun(t, lake, archive, Options{To: "2025-01"})
			change(t, lake)
			if done := mustUnload(t, lake, "", filepath.Join(archive, "ann.txt")); len(done.ReadAgain) != 1 || len(done.StillThere) != 1 {
				t.Errorf("got %+v", done)
			}
			jobs := slices.DeleteFunc(rows(t, lake, schemas.Jobs), func(job schemas.Job) bool { return job.Account == "" })
			if len(jobs) != 1 || jobs[0].CoreSeconds.Value() != 4*3600 {
				t.Errorf("jobs: %+v", jobs)
			}
		})
	}
}
