package pipeline_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/erase"
)

// Package queue has the tests of each scheduler's commands, and package spread those of lost and doubled tasks.

// failingKind is a variable that has the tasks of one kind fail.
const failingKind = "JOBLAKE_TEST_FAILING_KIND"

func failsOnPurpose(submissionDir string) bool {
	kind := os.Getenv(failingKind)
	return kind != "" && strings.HasPrefix(filepath.Base(submissionDir), kind+"-")
}

func spreadLocally() Options {
	// No run keeps what another has parsed of a file that was only just written.
	later := func() time.Time { return time.Now().Add(time.Hour) }
	return Options{Spread: "local", Tasks: 3, Workers: 2, Hooks: Hooks{Sizes: tinySizes, Now: later}}
}

func stagesOf(waves []pipeline.Wave) (stages []string) {
	for _, wave := range waves {
		stages = append(stages, wave.Stage)
	}
	return slices.Compact(stages)
}

func TestASpreadRunMakesTheLakeOfAnOrdinaryOne(t *testing.T) {
	t.Parallel()
	files := newSite(6, 40).archive(20)
	lake := newLake(t, map[string]string{"condor.log": files["condor.log"][:5000], "polls.txt": files["polls.txt"]}, Options{})
	options := spreadLocally()
	options.Scratch = t.TempDir()
	summary := mustRun(t, lake, newArchive(t, files), options)
	wantContent(t, lake, contentOf(t, newLake(t, files, Options{})))
	wantSound(t, lake)
	if got, want := stagesOf(summary.Waves), []string{"parse", "merge", "resolve", "rewrite"}; !slices.Equal(got, want) {
		t.Errorf("the waves are %q, want %q", got, want)
	}
	for _, wave := range summary.Waves {
		if wave.Tasks > options.Tasks || wave.LongestCPUSeconds <= 0 || wave.CPUSeconds < wave.LongestCPUSeconds {
			t.Errorf("%+v cannot be", wave)
		}
	}
	if left := filesUnder(t, options.Scratch); len(left) > 0 {
		t.Errorf("the run left %v", left)
	}
}

func TestASpreadRunKeepsToThePolicy(t *testing.T) {
	t.Parallel()
	lake := newLake(t, map[string]string{"history": hidingPlaces["history"]}, Options{})
	_, forgetErr := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: "quentin"})
	_, pruneErr := erase.Prune(t.Context(), erase.PruneOptions{Options: erasing(lake), Before: "2025-01"})
	must(t, errors.Join(forgetErr, pruneErr))
	ordinary := copyLake(t, lake)
	archive := newArchive(t, map[string]string{"log": hidingPlaces["condor.log"], "old": dumpOf(hourJob{job: 9, day: "2024-12-05"})})
	mustRun(t, ordinary, archive, Options{})
	mustRun(t, lake, archive, spreadLocally())
	wantContent(t, lake, contentOf(t, ordinary))
}

func TestOneMoreTaskOfAnArrayTakesTenWavesWithOrWithoutAPolicy(t *testing.T) {
	t.Parallel()
	const header = "JobID|JobIDRaw|User|State|Submit|Start|End|NCPUS\n"
	taskOn := func(number int, day string) string {
		return fmt.Sprintf("1000_%d|%d|al|COMPLETED|2025-01-01T00:00:00|%[3]sT01:00:00|%[3]sT02:00:00|1\n", number, 1001+number, day)
	}
	zelda := "7|7|zelda|COMPLETED|2025-02-01T00:00:00|2025-02-01T00:00:00|2025-02-01T01:00:00|1\n"
	lake := newLake(t, map[string]string{"log": header + taskOn(0, "2025-01-01") + taskOn(1, "2025-02-01") + zelda}, Options{})
	for number := 2; number <= 3; number++ {
		if waves := mustRun(t, lake, archiveOf(t, header+taskOn(number, "2025-02-02")), spreadLocally()).Waves; len(waves) > 10 {
			t.Errorf("task %d took the waves %+v", number, waves)
		}
		_, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: "zelda"})
		must(t, err)
	}
}

func TestARunThatIsStartedAgainKeepsTheFinishedTasks(t *testing.T) {
	files := newSite(6, 40).archive(6)
	lake, archive := t.TempDir(), newArchive(t, files)
	t.Setenv(failingKind, "encode")
	failed, err := tryRun(t, lake, archive, spreadLocally())
	if err == nil || !strings.Contains(err.Error(), "failed 3 times") || !strings.Contains(err.Error(), "failing on purpose") {
		t.Fatalf("got %v after %+v, want the task's own words", err, failed.Waves)
	}
	t.Setenv(failingKind, "")
	summary := mustRun(t, lake, archive, spreadLocally())
	if got := stagesOf(summary.Waves); !slices.Equal(got, []string{"rewrite"}) || summary.TasksKept == 0 {
		t.Errorf("the second run has the waves %q, and kept %d tasks", got, summary.TasksKept)
	}
	wantContent(t, lake, contentOf(t, newLake(t, files, Options{})))
}

func TestSpreadingRefusesWhatMakesNoSense(t *testing.T) {
	for words, options := range map[string]Options{
		"need --spread":   {Tasks: 4},
		"is not one of":   {Spread: "pbs"},
		"must be from 1":  {Spread: "local", Tasks: -1},
		"uses none":       {Spread: "local", SubmitOptions: []string{"-p short"}},
		"jobs of its own": {Spread: "htcondor", SubmitOptions: []string{"queue 5"}},
		"need --scratch":  {Spread: "slurm", DryRun: true},
	} {
		if _, err := tryRun(t, t.TempDir(), archiveOf(t, dumpOf(hourJob{job: 1})), options); !errors.As(err, new(*pipeline.UsageError)) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a usage error with %q", err, words)
		}
	}
}
