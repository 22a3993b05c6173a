package pipeline

import (
	"context"

	"github.com/joblake/joblake/pipeline/internal/fold"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/policy"
)

// maxTrials bounds the trial folds of one commit. A second is needed because what
// is left of a pruned array may fold into a job of its own. A third seldom finds anything.
const maxTrials = 4

// readPolicy takes the lake's rules. A cluster that may not keep to them is swept by its next commit.
func (c *cluster) readPolicy() error {
	stored, isPending, err := c.ReadPolicy()
	c.rules = policy.RulesOf(stored, c.Name())
	c.needsSweep = isPending
	return err
}

// mergeWithinPolicy merges events so that nothing forgotten or pruned is left among them.
func (c *cluster) mergeWithinPolicy(ctx context.Context, in merge.Input) (*merge.Output, error) {
	in.Policy.Rules = c.rules
	merged, err := merge.Run(ctx, c.runner, in)
	if err != nil || c.rules.IsEmpty() {
		return merged, err
	}
	defer func() { c.runner.Spills.Remove(in.Verdicts...) }()
	in.Policy.Sweeps = c.needsSweep || c.needsRewrite
	for trial := range maxTrials {
		isWhole := trial == 0 && in.Policy.Sweeps
		found, err := fold.Judge(ctx, c.runner, fold.Input{Merged: merged, All: isWhole, Sizes: c.sizes}, &c.rules)
		in.Verdicts = append(in.Verdicts, found.Verdicts...)
		if err != nil || !isWhole && found.Deleted == 0 && (trial > 0 || found.Erased == 0) {
			return merged, err
		}
		merged.Discard(c.runner.Spills)
		merged, err = merge.Run(ctx, c.runner, in)
		if err != nil || merged.Removed == 0 {
			return merged, err
		}
	}
	return merged, nil
}
