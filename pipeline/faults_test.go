package pipeline_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/erase"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/unload"
)

// sweep is a run that is made to fail at each of its disk calls in turn.
type sweep struct {
	before, archive string
	options         Options
	want            []string
	// erase, if set, takes the place of the run.
	erase func(erase.Options) error
}

func (s sweep) try(t *testing.T, lake string, options Options) error {
	if s.erase != nil {
		options.Hooks.Disk = cmp.Or[load.Disk](options.Hooks.Disk, quickDisk{})
		options.Lake = lake
		return s.erase(erase.Options{Options: options})
	}
	summary, err := tryRun(t, lake, s.archive, options)
	if err == nil && summary.FilesFailed > 0 && options.Hooks.Disk == nil {
		t.Fatalf("failures %v", summary.Failures)
	}
	return err
}

// attempt runs on a copy of the lake with the Nth call failing. It returns the
// lake that is left, or "" if the run has fewer calls.
func (s sweep) attempt(t *testing.T, failAt int, crash bool) string {
	disk := &faultyDisk{t: t, lake: copyLake(t, s.before), failAt: failAt, crash: crash, unsynced: map[string]bool{}}
	options := s.options
	options.Hooks.Disk, options.Workers = disk, 1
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
	recorder := &commitRecorder{t: t, lake: copyLake(t, s.before)}
	recorder.record()
	options := s.options
	options.Hooks.Disk, options.Workers = recorder, 1
	must(t, s.try(t, recorder.lake, options))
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
				if readable.add(t, lake, bearsOnReaders) {
					wantWholeCommit(t, lake, recorder.commits, failAt)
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
	var entries []string
	for _, path := range slices.Sorted(maps.Keys(filesUnder(t, lake))) {
		if chosen(lake, path) {
			content, err := os.ReadFile(filepath.Join(lake, path))
			must(t, err)
			// The random part of names differs from try to try.
			path, content = randomPart.ReplaceAllString(path, "."), randomPart.ReplaceAll(content, []byte("."))
			entries = append(entries, fmt.Sprintf("%s %d %s", path, len(content), content))
		}
	}
	slices.Sort(entries)
	hash := xxh3.HashString128(strings.Join(entries, ""))
	isNew := !s[hash]
	s[hash] = true
	return isNew
}

var randomPart = regexp.MustCompile(`\.[a-z2-7]{12}\b`)

func isInTable(_, path string) bool {
	return strings.Contains(path, "/") && !strings.HasPrefix(path, "_etl/")
}

func bearsOnReaders(lake, path string) bool {
	return isInTable(lake, path) || strings.HasSuffix(path, "/manifest.json")
}

// bearsOnNextRun leaves out the report of the last run, and staged files that no journal names.
func bearsOnNextRun(lake, path string) bool {
	cluster, _, isStaged := strings.Cut(path, "/staging/")
	_, noJournal := os.Stat(filepath.Join(lake, cluster, "commit.json"))
	return !strings.HasSuffix(path, "last-run.json") && (noJournal == nil || !isStaged)
}

// growingSweep starts from logs that were cut in mid-record and loaded without
// their first month, so that the run splits files and moves jobs between them.
func growingSweep(t *testing.T) sweep {
	whole := newSite(3, 25).archive(6)
	cut := map[string]string{}
	for name, text := range whole {
		cut[name] = text[:len(text)*3/4]
	}
	options := Options{Hooks: Hooks{Sizes: task.DefaultSizes}}
	options.Hooks.Sizes.SegmentBytes, options.Hooks.Sizes.RowGroupBytes = 4<<10, 8<<10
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
		if _, err := os.Stat(filepath.Join(wreck, "_etl/clusters/default/commit.json")); err == nil {
			s.before = wreck
			break
		}
	}
	s.run(t)
}

// erasingSweep has two clusters, since the policy is stored once and each cluster commits by itself.
func erasingSweep(t *testing.T, erase func(erase.Options) error) sweep {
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
	erasingSweep(t, func(options erase.Options) error {
		_, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: options, User: "ann"})
		return err
	}).run(t)
}

func TestEveryFaultInPruning(t *testing.T) {
	t.Parallel()
	erasingSweep(t, func(options erase.Options) error {
		_, err := erase.Prune(t.Context(), erase.PruneOptions{Options: options, Before: "2024-12"})
		return err
	}).run(t)
}

func TestEveryFaultInUnloading(t *testing.T) {
	t.Parallel()
	kept := map[string]string{"kept": dumpOf(hourJob{job: 1, cpus: 4})}
	s := sweep{before: newLake(t, kept, Options{})}
	s.want = contentOf(t, s.before)
	wrong := archiveOf(t, dumpOf(hourJob{job: 1, cpus: 8}, hourJob{job: 2, day: "2024-11-25"}))
	mustRun(t, s.before, wrong, Options{})
	s.erase = func(options erase.Options) error {
		_, err := unload.Run(t.Context(), unload.Options{Options: options.Options, Paths: []string{wrong}})
		if err != nil && strings.Contains(err.Error(), "no log was loaded") {
			return nil // The first try has done it.
		}
		return err
	}
	s.run(t)
}
