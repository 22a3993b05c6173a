package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/joblake/joblake/internal/base/machine"
	"github.com/joblake/joblake/pipeline/internal/queue"
	"github.com/joblake/joblake/pipeline/internal/spread"
	"github.com/joblake/joblake/pipeline/internal/task"
)

// TaskArgument is the first argument with which a spread run starts its own
// program again. The program must pass the other arguments to [RunTask].
const TaskArgument = spread.Argument

// RunTask does one task of a spread run, in a process of its own.
func RunTask(ctx context.Context, args []string) error {
	if len(args) == 2 {
		if index, err := strconv.Atoi(args[1]); err == nil {
			return task.Serve(ctx, args[0], index, machine.Workers(), defaultSizes.segmentBytes)
		}
	}
	return usageErrorf("%s is started by a run with --spread, and not by hand", TaskArgument)
}

// Wave is one job array, or HTCondor cluster, of a spread run. Tasks that failed
// are tried again in a wave of their own.
type Wave struct {
	// Stage is parse, merge, fold or write.
	Stage       string `json:"stage"`
	Tasks       int    `json:"tasks"`
	TasksFailed int    `json:"tasks_failed"`
	// These are of the tasks that succeeded.
	CPUSeconds        float64 `json:"cpu_seconds"`
	LongestCPUSeconds float64 `json:"longest_cpu_seconds"`
}

// WaveProgress says more of [StageTasks].
type WaveProgress struct {
	// Number counts the run's waves from 1. Try is 1 unless its tasks have failed before.
	Number, Try int
	Stage       string
	Running     int
	// Reason is the scheduler's reason why a task waits, if it gives one.
	Reason string
}

const defaultTasks = 32

func (o Options) checkSpread() error {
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

func (o Options) newQueue(jobName string) (queue.Queue, error) {
	return queue.New(o.Spread, queue.Settings{JobName: jobName, SubmitOptions: o.SubmitOptions, Workers: o.Workers})
}

// startSpreading has other processes run the cluster's tasks, if the run asks for that.
func (r *run) startSpreading(ctx context.Context, c *cluster) error {
	if r.Spread == "" {
		return nil
	}
	dir := c.runner.Spills.Dir()
	chosen, err := r.newQueue("etl-" + c.Name() + "-" + shortHash(dir))
	if err != nil {
		return err
	}
	wavesBefore := len(r.waves())
	coordinator := &spread.Coordinator{Queue: chosen, Dir: dir, MaxParts: cmp.Or(r.Tasks, max(defaultTasks, r.Workers))}
	coordinator.Report = func(p spread.Progress) {
		wave := WaveProgress{Number: wavesBefore + p.Number, Try: p.Try, Stage: p.Stage, Running: p.Running, Reason: p.Reason}
		r.advance(&Progress{Stage: StageTasks, Total: int64(p.Parts), Wave: wave}, int64(p.Done))
	}
	c.runner.Spread, r.coordinators = coordinator, append(r.coordinators, coordinator)
	return errors.Join(coordinator.Start(ctx), c.stampScratch())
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

func (r *run) summarizeSpread(summary *Summary, cpuSecondsBefore float64) {
	if r.Spread == "" {
		return
	}
	summary.Waves, summary.CoordinatorCPUSeconds = r.waves(), spread.CPUSeconds()-cpuSecondsBefore
	for _, coordinator := range r.coordinators {
		summary.TasksKept += coordinator.KeptParts
	}
}
