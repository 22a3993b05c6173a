package pipeline

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Package queue has the tests of each scheduler's commands, and package spread those of lost and doubled tasks.

// failingStage is a variable that has the tasks of one stage fail.
const failingStage = "JOBLAKE_TEST_FAILING_STAGE"

func failsOnPurpose(submissionDir string) bool {
	stage := os.Getenv(failingStage)
	return stage != "" && strings.HasPrefix(filepath.Base(submissionDir), stage+".")
}

func spreadLocally() Options {
	// No run keeps what another has parsed of a file that was only just written.
	later := func() time.Time { return time.Now().Add(time.Hour) }
	return Options{Spread: "local", Tasks: 3, Workers: 2, sizes: tinySizes, now: later}
}

func stagesOf(waves []Wave) (stages []string) {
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
	if got, want := stagesOf(summary.Waves), []string{"parse", "merge", "fold", "write"}; !slices.Equal(got, want) {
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
	_, forgetErr := Forget(t.Context(), ForgetOptions{EraseOptions: erasing(lake), User: "quentin"})
	_, pruneErr := Prune(t.Context(), PruneOptions{EraseOptions: erasing(lake), Before: "2025-01"})
	must(t, errors.Join(forgetErr, pruneErr))
	ordinary := copyLake(t, lake)
	archive := newArchive(t, map[string]string{"log": hidingPlaces["condor.log"], "old": dumpOf(hourJob{job: 9, day: "2024-12-05"})})
	mustRun(t, ordinary, archive, Options{})
	mustRun(t, lake, archive, spreadLocally())
	wantContent(t, lake, contentOf(t, ordinary))
}

func TestARunThatIsStartedAgainKeepsTheFinishedTasks(t *testing.T) {
	files := newSite(6, 40).archive(6)
	lake, archive := t.TempDir(), newArchive(t, files)
	t.Setenv(failingStage, "write")
	failed, err := tryRun(t, lake, archive, spreadLocally())
	if err == nil || !strings.Contains(err.Error(), "failed 3 times") || !strings.Contains(err.Error(), "failing on purpose") {
		t.Fatalf("got %v after %+v, want the task's own words", err, failed.Waves)
	}
	t.Setenv(failingStage, "")
	summary := mustRun(t, lake, archive, spreadLocally())
	if got := stagesOf(summary.Waves); !slices.Equal(got, []string{"write"}) || summary.TasksKept == 0 {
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
		if _, err := tryRun(t, t.TempDir(), archiveOf(t, dumpOf(hourJob{job: 1})), options); !errors.As(err, new(*UsageError)) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a usage error with %q", err, words)
		}
	}
}
