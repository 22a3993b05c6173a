package main

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/pipeline"
)

func waveAt(number, try int, reason string) pipeline.Progress {
	return pipeline.Progress{Stage: pipeline.StageTasks, Total: 4, Wave: pipeline.WaveProgress{Number: number, Try: try, Stage: "parse", Reason: reason}}
}

func TestTheLogOfASpreadRunHasEachWaveAndReasonOnce(t *testing.T) {
	var log strings.Builder
	lines := waveLines{env: &environment{stdout: &log}}
	for _, progress := range []pipeline.Progress{waveAt(1, 1, ""), waveAt(1, 1, "Priority"), waveAt(1, 1, "Priority"), waveAt(2, 2, "")} {
		lines.show(progress)
	}
	const want = "Submission 1 (parse): 4 tasks.\nSubmission 1 (parse): 0 done, 0 running; waiting: Priority\nSubmission 2 (parse, try 2): 4 tasks.\n"
	if log.String() != want {
		t.Errorf("got %q", log.String())
	}
}

func TestTheBarNamesEachStageAndKeepsTheSchedulersWordsAsText(t *testing.T) {
	var screen strings.Builder
	bar := progressBar{env: &environment{stderr: &screen}}
	for _, progress := range []pipeline.Progress{
		{Stage: pipeline.StageReading, Total: 100}, waveAt(1, 1, ""), waveAt(1, 1, "\x1b]0;x"), {Stage: pipeline.StageWriting, Total: 2},
	} {
		bar.show(progress)
	}
	bar.clear()
	for _, label := range []string{"reading", "submission 1 (parse): 0 running", "]0;x", "writing months"} {
		if !strings.Contains(screen.String(), label) || strings.Contains(screen.String(), "\x1b]") {
			t.Errorf("want %q and no escape of the scheduler's in %q", label, screen.String())
		}
	}
}
