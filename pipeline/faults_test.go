package pipeline

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/joblake/joblake/schemas"
)

// sweep is a run that is made to fail at each of its disk calls in turn.
type sweep struct {
	before, archive string
	options         Options
	want            []string
}

// attempt runs on a copy of the lake with the Nth call failing. It returns the
// lake that is left, or "" if the run has fewer calls.
func (s sweep) attempt(t *testing.T, failAt int, crash bool) string {
	disk := &faultyDisk{t: t, lake: copyLake(t, s.before), failAt: failAt, crash: crash, unsynced: map[string]bool{}}
	options := s.options
	options.disk, options.Workers = disk, 1
	_, err := tryRun(t, disk.lake, s.archive, options)
	switch {
	case err != nil && !errors.Is(err, syscall.ENOSPC):
		t.Fatalf("call %d: the error hides its cause: %v", failAt, err)
	case disk.calls < failAt:
		return ""
	case crash:
		return disk.wreck
	}
	return disk.lake
}

func (s sweep) run(t *testing.T) {
	for _, crash := range []bool{false, true} {
		t.Run(fmt.Sprint("crash=", crash), func(t *testing.T) {
			t.Parallel()
			for failAt := 1; ; failAt++ {
				lake := s.attempt(t, failAt, crash)
				if lake == "" {
					t.Logf("%d fault points", failAt-1)
					return
				}
				if hasTables(s.before) {
					wantReadable(t, lake, failAt)
				}
				mustRun(t, lake, s.archive, s.options)
				wantContent(t, lake, s.want)
				os.RemoveAll(lake)
			}
		})
	}
}

func hasTables(lake string) bool {
	_, err := os.Stat(filepath.Join(lake, "events"))
	return err == nil
}

// wantReadable checks what a query finds between a fault and the next run.
func wantReadable(t *testing.T, lake string, failAt int) {
	t.Helper()
	filesIn := map[string]int{}
	for path := range filesUnder(t, lake) {
		table, _, _ := strings.Cut(path, "/")
		if filesIn[table]++; table != "_etl" && !strings.HasSuffix(path, ".parquet") {
			t.Fatalf("call %d: %s is in a table", failAt, path)
		}
	}
	for _, table := range schemas.Tables() {
		if filesIn[table.Name] == 0 {
			t.Fatalf("call %d: %s has no file", failAt, table.Name)
		}
	}
	seen := map[string]bool{}
	once := func(identity ...any) {
		if key := fmt.Sprint(identity...); seen[key] {
			t.Fatalf("call %d: %s shows twice", failAt, key)
		} else {
			seen[key] = true
		}
	}
	for _, e := range rows(t, lake, schemas.Events) {
		once("line ", e.SourceLine, " of ", e.SourceID)
	}
	// Keys and ids change as a job's records arrive, but not its raw id.
	for _, job := range rows(t, lake, schemas.Jobs) {
		if job.Scheduler == schemas.Slurm {
			once("job ", job.RawJobID)
		} else {
			once("job ", job.JobID)
		}
	}
	for _, attempt := range rows(t, lake, schemas.Attempts) {
		once("attempt of ", attempt.JobID, " at ", attempt.StartTime)
	}
	rows(t, lake, schemas.Sources)
	rows(t, lake, schemas.Rejects)
}

// growingSweep starts from logs that were cut in mid-record and loaded without
// their first month, so that the run splits files and moves jobs between them.
func growingSweep(t *testing.T) sweep {
	whole := newSite(3, 25).archive(6)
	cut := map[string]string{}
	for name, text := range whole {
		cut[name] = text[:len(text)*3/4]
	}
	options := Options{sizes: defaultSizes}
	options.sizes.segmentBytes, options.sizes.task.RowGroupBytes = 4<<10, 8<<10
	s := sweep{archive: newArchive(t, cut), before: t.TempDir(), options: options, want: contentOf(t, newLake(t, whole, Options{}))}
	options.From = "2024-12"
	mustRun(t, s.before, s.archive, options)
	writeFiles(t, s.archive, whole)
	return s
}

func TestEveryFaultInANightlyRun(t *testing.T) {
	t.Parallel()
	growingSweep(t).run(t)
}

func TestEveryFaultInAFirstBackfill(t *testing.T) {
	t.Parallel()
	files := map[string]string{"condor.log": strings.Join(newSite(2, 20).eventLog(3), "")}
	sweep{
		before: t.TempDir(), archive: newArchive(t, files), options: Options{MonthByMonth: true},
		want: contentOf(t, newLake(t, files, Options{})),
	}.run(t)
}

func TestEveryFaultInAReplacement(t *testing.T) {
	t.Parallel()
	files := map[string]string{"old.log": yearlessLog}
	sweep{
		before: newLake(t, files, Options{Year: 2019}), archive: newArchive(t, files), options: Options{Year: 2020, Replace: true},
		want: contentOf(t, newLake(t, files, Options{Year: 2020})),
	}.run(t)
}

func TestEveryFaultInRecovery(t *testing.T) {
	t.Parallel()
	s := growingSweep(t)
	for failAt := 1; ; failAt++ {
		wreck := s.attempt(t, failAt, true)
		if wreck == "" {
			t.Fatal("no crash left a journal")
		}
		if _, err := os.Stat(filepath.Join(wreck, "_etl/clusters/default/journal.json")); err == nil {
			s.before = wreck
			break
		}
	}
	s.run(t)
}
