package pipeline

import (
	"os"
	"path/filepath"
	"testing"
)

func TestALostFileOfEventsCostsNoJobInSilence(t *testing.T) {
	const lost = "events/cluster=default/month=2025-01/2025-01-01.parquet"
	for name, alsoLost := range map[string]string{"alone": lost, "with the state": "_etl"} {
		t.Run(name, func(t *testing.T) {
			archive := newArchive(t, map[string]string{"january": dumpOf(hourJob{job: 1}), "february": dumpOf(hourJob{job: 2, day: "2025-02-10"})})
			lake := t.TempDir()
			mustRun(t, lake, archive, Options{})
			lose := func() {
				must(t, os.Remove(filepath.Join(lake, lost)))
				must(t, os.RemoveAll(filepath.Join(lake, alsoLost)))
			}
			lose()
			mustRun(t, lake, archive, Options{})
			wantJobs(t, lake, "default 1 4", "default 2 4")

			lose()
			_ = wantRefusal(t, lake, archive, Options{From: "2025-02"}, "2025-01-01", "all months")
			must(t, os.Remove(filepath.Join(archive, "january")))
			for range 2 {
				_ = wantRefusal(t, lake, archive, Options{}, "2025-01-01", "january", "--force")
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
	must(t, os.Remove(filepath.Join(lake, "events/cluster=default/month=2025-01/2025-01-01.parquet")))
	must(t, os.Remove(filepath.Join(archive, "a")))
	mustRun(t, lake, archive, Options{})
	wantJobs(t, lake, "default 1 4", "default 2 4")
}
