package pipeline

import (
	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/plan"
)

// Progress is how far a stage of a run has come.
type Progress struct {
	Stage       string
	Done, Total int64
	Wave        WaveProgress
}

// The stages of a run.
const (
	StageReading = "reading" // counted in bytes
	StageWriting = "writing" // counted in months
	// StageTasks is one wave of a spread run, counted in tasks. Waves come within the other two.
	StageTasks = "tasks"
)

// WaveProgress says more of [StageTasks].
type WaveProgress struct {
	// Number counts the run's waves from 1. Try is 1 unless its tasks have failed before.
	Number, Try int
	Stage       string
	Running     int
	// Reason is the scheduler's reason why a task waits, if it gives one.
	Reason string
}

// stage reports the progress of one stage, from any goroutine.
type stage struct {
	work     *Work
	progress Progress
}

func (w *Work) beginReading(files []extract.File) *stage {
	s := &stage{work: w, progress: Progress{Stage: StageReading}}
	for _, file := range files {
		s.progress.Total += file.Stamp.SizeBytes
	}
	return s
}

func (w *Work) beginWriting(commits []plan.Commit) *stage {
	s := &stage{work: w, progress: Progress{Stage: StageWriting}}
	for _, next := range commits {
		s.progress.Total += next.Months
	}
	s.advance(0)
	return s
}

func (s *stage) advance(done int64) {
	report := s.work.options.Progress
	if report == nil {
		return
	}
	s.work.run.progress.Lock()
	defer s.work.run.progress.Unlock()
	s.progress.Done = min(s.progress.Done+done, s.progress.Total)
	report(s.progress)
}
