package fold

import (
	"cmp"
	"context"

	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Judgement is what a trial fold has found.
type Judgement struct {
	// Verdicts is for [merge.Input].
	Verdicts []spill.Name
	policy.Counts
}

// Judge folds the jobs on trial, to find the events of those that the rules forget
// or prune. It leaves in.Merged as it is.
func Judge(ctx context.Context, runner task.Runner, in Input, rules *policy.Rules) (found Judgement, err error) {
	gathered, err := gather(ctx, runner, in, rules)
	if err != nil {
		return found, err
	}
	defer runner.Spills.Remove(gathered.spilled...)
	tasks := make([]judgeTask, len(gathered.tasks))
	for i, fold := range gathered.tasks {
		tasks[i] = judgeTask{Fold: fold, Rules: rules, Sweeps: in.All}
	}
	results, err := task.Wave(ctx, runner, tasks)
	for _, result := range results {
		found.Verdicts = append(found.Verdicts, result.Verdicts...)
		found.Deleted, found.Erased = found.Deleted+result.Deleted, found.Erased+result.Erased
	}
	return found, err
}

// judgeTask judges the jobs that Fold would make.
type judgeTask struct {
	Fold   foldTask
	Rules  *policy.Rules
	Sweeps bool
}

func (t judgeTask) Do(ctx context.Context, worker *task.Worker) (Judgement, error) {
	judge, folder := t.Rules.NewJudge(worker.Spills, t.Sweeps), new(transform.Folder)
	refolded := t.Fold.Settings.Refolded.Cursor()
	emit := func(result *transform.Result) { judge.AddJob(&result.Job, folder.Counted()) }
	_, err := t.Fold.eachFamily(ctx, worker, func(group transform.Group, events []*schemas.Event, labels []uint64) {
		// Other families may lack events.
		if refolded.Holds(keys.Of(group)) {
			judge.AddEvents(events)
			folder.AddGroup(group, events, labels, emit)
		}
	}, func() {
		folder.EndFamily(emit)
		judge.EndFamily()
	})
	verdicts, closeErr := judge.Close()
	return Judgement{Verdicts: []spill.Name{verdicts}, Counts: judge.Counts}, cmp.Or(err, folder.Err(), closeErr)
}

func disguise(eraser *policy.Eraser, events []*schemas.Event) {
	for _, event := range events {
		eraser.Disguise(event)
	}
}
