package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/pipeline"
)

// progressBar shows the stages of a run on a terminal, and leaves no trace.
type progressBar struct {
	env   *environment
	stage string
	wave  int
	bar   *progressbar.ProgressBar
}

func (p *progressBar) isPossible() bool {
	return terminal.IsTerminal(p.env.stderr) && p.env.getenv("TERM") != "dumb"
}

func (p *progressBar) show(progress pipeline.Progress) {
	if progress.Total == 0 {
		return
	}
	if progress.Stage != p.stage || progress.Wave.Number != p.wave {
		p.clear()
		isTasks := progress.Stage == pipeline.StageTasks
		throttle := 100 * time.Millisecond
		if isTasks {
			throttle = 0 // The next news may be hours away.
		}
		p.stage, p.wave, p.bar = progress.Stage, progress.Wave.Number, progressbar.NewOptions64(progress.Total,
			progressbar.OptionSetWriter(p.env.stderr), progressbar.OptionSetDescription(labelOf(progress)),
			progressbar.OptionShowBytes(progress.Stage == pipeline.StageReading), progressbar.OptionShowCount(), progressbar.OptionSetWidth(20),
			progressbar.OptionThrottle(throttle), progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionSetPredictTime(!isTasks), progressbar.OptionSetElapsedTime(!isTasks), progressbar.OptionClearOnFinish())
	} else if progress.Stage == pipeline.StageTasks {
		p.bar.Describe(labelOf(progress))
	}
	_ = p.bar.Set64(progress.Done) // A terminal that is gone must not stop the run.
}

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

func labelOf(progress pipeline.Progress) string {
	const mostReasonRunes = 18 // A bar that is wider than the terminal cannot be redrawn.
	switch wave := progress.Wave; {
	case progress.Stage == pipeline.StageReading:
		return "reading"
	case progress.Stage == pipeline.StageWriting:
		return "writing months"
	case wave.Running == 0 && wave.Reason != "":
		return fmt.Sprintf("submission %s: %.*s", nameOf(wave), mostReasonRunes, terminal.Printable(wave.Reason))
	default:
		return fmt.Sprintf("submission %s: %d running", nameOf(wave), wave.Running)
	}
}

func nameOf(wave pipeline.WaveProgress) string {
	if wave.Try > 1 {
		return fmt.Sprintf("%d (%s, try %d)", wave.Number, wave.Stage, wave.Try)
	}
	return fmt.Sprintf("%d (%s)", wave.Number, wave.Stage)
}

// waveLines takes the place of the bar in the log of a spread run. It has a line
// for each wave, and for each reason why its tasks wait.
type waveLines struct {
	env     *environment
	wave    int
	reasons []string
}

func (w *waveLines) show(progress pipeline.Progress) {
	wave := progress.Wave
	if progress.Stage == pipeline.StageTasks && wave.Number != w.wave {
		w.wave, w.reasons = wave.Number, nil
		w.env.printf("Submission %s: %s.", nameOf(wave), words.Count(progress.Total, "task"))
	}
	if wave.Reason != "" && !slices.Contains(w.reasons, wave.Reason) {
		w.reasons = append(w.reasons, wave.Reason)
		w.env.printf("Submission %s: %d done, %d running; waiting: %s", nameOf(wave), progress.Done, wave.Running, wave.Reason)
	}
}
