package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/joblake/joblake/pipeline/internal/queue"
	"github.com/joblake/joblake/pipeline/internal/spread"
	"github.com/joblake/joblake/pipeline/internal/task"
)

// RunTask does one task of a spread run, in a process of its own. The run starts its own
// program again with "task" for its first argument, and args are those that follow.
func RunTask(ctx context.Context, args []string) error {
	if len(args) == 2 {
		if index, err := strconv.Atoi(args[1]); err == nil {
			return task.Serve(ctx, args[0], index)
		}
	}
	return UsageErrorf("%s is started by a run with --spread, and not by hand", spread.Argument)
}

// Wave is one job array, or HTCondor cluster, of a spread run. Tasks that failed
// are tried again in a wave of their own.
type Wave struct {
	// Stage is the step: parse, merge, resolve or rewrite.
	Stage       string `json:"stage"`
	Tasks       int    `json:"tasks"`
	TasksFailed int    `json:"tasks_failed"`
	// These are of the tasks that succeeded.
	CPUSeconds        float64 `json:"cpu_seconds"`
	LongestCPUSeconds float64 `json:"longest_cpu_seconds"`
}

const defaultTasks = 32

func (o *Options) checkSpread() error {
	const maxTasks = 100_000
	switch {
	case o.Spread == "" && (o.Tasks != 0 || len(o.SubmitOptions) > 0):
		return errors.New("--tasks and --submit-option need --spread")
	case o.Spread == "":
		return nil
	case o.Tasks < 0 || o.Tasks > maxTasks:
		return fmt.Errorf("--tasks must be from 1 to %d", maxTasks)
	}
	chosen, err := o.newQueue("")
	if err == nil && !chosen.IsLocal() && o.DryRun && o.Scratch == "" {
		return errors.New("a dry run writes nothing in the lake, so its tasks need --scratch with a folder that the nodes share")
	}
	return err
}

func (o *Options) newQueue(jobName string) (queue.Queue, error) {
	return queue.New(o.Spread, queue.Settings{JobName: jobName, SubmitOptions: o.SubmitOptions, Workers: o.Workers})
}

// startSpreading has other processes run the cluster's tasks, if the run asks for that.
func (c *Cluster) startSpreading(ctx context.Context) error {
	options, run := &c.work.options, c.work.run
	if options.Spread == "" {
		return nil
	}
	chosen, err := options.newQueue(c.JobName())
	if err != nil {
		return err
	}
	wavesBefore := len(run.waves())
	c.Runner.Spread = &spread.Coordinator{
		Queue:    chosen,
		Dir:      c.Runner.Spills.Dir(),
		MaxParts: cmp.Or(options.Tasks, max(defaultTasks, options.Workers)),
		Report: func(p spread.Progress) {
			wave := WaveProgress{Number: wavesBefore + p.Number, Try: p.Try, Stage: p.Stage, Running: p.Running, Reason: p.Reason}
			tasks := stage{work: c.work, progress: Progress{Stage: StageTasks, Total: int64(p.Parts), Wave: wave}}
			tasks.advance(int64(p.Done))
		},
	}
	run.coordinators = append(run.coordinators, c.Runner.Spread)
	return errors.Join(c.Runner.Spread.Start(ctx), c.StampScratch())
}

// keepScratchAfter keeps the results of a spread run's tasks, if running it again may use them.
func (c *Cluster) keepScratchAfter(err error) {
	_, isUsage := errors.AsType[*UsageError](err)
	mayRunAgain := err != nil && !isUsage && !errors.Is(err, ErrNoLogs)
	if mayRunAgain && c.Runner.Spread != nil && !c.work.options.DryRun {
		c.KeepScratch()
	}
}

func (r *run) waves() []Wave {
	waves := []Wave{}
	for _, coordinator := range r.coordinators {
		for _, s := range coordinator.Submissions {
			waves = append(waves, Wave{Stage: s.Stage, Tasks: s.Parts, TasksFailed: s.Failed, CPUSeconds: s.CPUSeconds, LongestCPUSeconds: s.LongestCPUSeconds})
		}
	}
	return waves
}

func (w *Work) summarizeSpread(summary *Summary, cpuSecondsBefore float64) {
	if w.options.Spread == "" {
		return
	}
	summary.Waves, summary.CoordinatorCPUSeconds = w.run.waves(), spread.CPUSeconds()-cpuSecondsBefore
	for _, coordinator := range w.run.coordinators {
		summary.TasksKept += coordinator.KeptParts
	}
}
