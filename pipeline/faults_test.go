package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// sweep is a run that is made to fail at each of its disk calls in turn.
type sweep struct {
	before, archive string
	options         Options
	want            []string
	// erase, if set, takes the place of the run.
	erase func(EraseOptions) error
}

func (s sweep) try(t *testing.T, lake string, options Options) error {
	if s.erase != nil {
		options.disk = cmp.Or[load.Disk](options.disk, quickDisk{})
		return s.erase(EraseOptions{Lake: lake, run: options})
	}
	summary, err := tryRun(t, lake, s.archive, options)
	if err == nil && summary.FilesFailed > 0 && options.disk == nil {
		t.Fatalf("failures %v", summary.Failures)
	}
	return err
}

// attempt runs on a copy of the lake with the Nth call failing. It returns the
// lake that is left, or "" if the run has fewer calls.
func (s sweep) attempt(t *testing.T, failAt int, crash bool) string {
	disk := &faultyDisk{t: t, lake: copyLake(t, s.before), failAt: failAt, crash: crash, unsynced: map[string]bool{}}
	options := s.options
	options.disk, options.Workers = disk, 1
	err := s.try(t, disk.lake, options)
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
			// Many faults leave the very same files, which need to be checked only once.
			readable, recovered, whole := seenLakes{}, seenLakes{}, seenLakes{}
			step := 1
			if testing.Short() {
				step = 29 // The sweep has one worker, so the race detector finds little in it.
			}
			for failAt := 1; ; failAt += step {
				lake := s.attempt(t, failAt, crash)
				if lake == "" {
					t.Logf("%d fault points", failAt-1)
					return
				}
				if hasTables(s.before) && readable.add(t, lake, isInTable) {
					wantReadable(t, lake, failAt)
				}
				if recovered.add(t, lake, bearsOnNextRun) {
					must(t, s.try(t, lake, s.options))
					if whole.add(t, lake, isInTable) {
						wantContent(t, lake, s.want)
					}
				}
				os.RemoveAll(lake)
			}
		})
	}
}

// seenLakes holds hashes of the files in lakes.
type seenLakes map[xxh3.Uint128]bool

// add reports whether a lake's chosen files differ from those of each lake before.
func (s seenLakes) add(t *testing.T, lake string, chosen func(lake, path string) bool) bool {
	var hash xxh3.Hasher
	for _, path := range slices.Sorted(maps.Keys(filesUnder(t, lake))) {
		if chosen(lake, path) {
			content, err := os.ReadFile(filepath.Join(lake, path))
			must(t, err)
			fmt.Fprintf(&hash, "%s %d %s", path, len(content), content)
		}
	}
	isNew := !s[hash.Sum128()]
	s[hash.Sum128()] = true
	return isNew
}

func isInTable(_, path string) bool { return !strings.HasPrefix(path, "_etl/") }

// bearsOnNextRun leaves out the report of the last run, and staged files that no journal names.
func bearsOnNextRun(lake, path string) bool {
	cluster, _, isStaged := strings.Cut(path, "/staging/")
	_, noJournal := os.Stat(filepath.Join(lake, cluster, "journal.json"))
	return !strings.HasSuffix(path, "last-run.json") && (noJournal == nil || !isStaged)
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
		filesIn[table]++
		if table != "_etl" && table != "policy.json" && !strings.HasSuffix(path, ".parquet") {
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

// erasingSweep has two clusters, since the policy is stored once and each cluster commits by itself.
func erasingSweep(t *testing.T, erase func(EraseOptions) error) sweep {
	s := sweep{before: newLake(t, newSite(3, 25).archive(4), Options{}), erase: erase}
	mustRun(t, s.before, archiveOf(t, dumpOf(hourJob{job: 1, day: "2024-11-25"}, hourJob{job: 2})), Options{Cluster: "second"})
	withKey(t, s.before)
	done := copyLake(t, s.before)
	must(t, s.try(t, done, Options{}))
	s.want = contentOf(t, done)
	if slices.Equal(s.want, contentOf(t, s.before)) {
		t.Fatal("nothing was erased")
	}
	return s
}

func TestEveryFaultInForgetting(t *testing.T) {
	t.Parallel()
	erasingSweep(t, func(options EraseOptions) error {
		_, err := Forget(t.Context(), ForgetOptions{EraseOptions: options, User: "ann"})
		return err
	}).run(t)
}

func TestEveryFaultInPruning(t *testing.T) {
	t.Parallel()
	erasingSweep(t, func(options EraseOptions) error {
		_, err := Prune(t.Context(), PruneOptions{EraseOptions: options, Before: "2024-12"})
		return err
	}).run(t)
}
