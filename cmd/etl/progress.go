package main

import (
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/joblake/joblake/internal/terminal"
	"github.com/joblake/joblake/pipeline"
)

// progressBar shows the stages of a run on a terminal, and leaves no trace.
type progressBar struct {
	env   *environment
	stage string
	bar   *progressbar.ProgressBar
}

func (p *progressBar) isPossible() bool {
	return terminal.IsTerminal(p.env.stderr) && p.env.getenv("TERM") != "dumb"
}

func (p *progressBar) show(progress pipeline.Progress) {
	if progress.Total == 0 {
		return
	}
	if progress.Stage != p.stage {
		p.clear()
		isReading := progress.Stage == pipeline.StageReading
		label := "writing months"
		if isReading {
			label = "reading"
		}
		p.stage, p.bar = progress.Stage, progressbar.NewOptions64(progress.Total,
			progressbar.OptionSetWriter(p.env.stderr), progressbar.OptionSetDescription(label),
			progressbar.OptionShowBytes(isReading), progressbar.OptionShowCount(), progressbar.OptionSetWidth(20),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(progress.Done) // A terminal that is gone must not stop the run.
}

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
