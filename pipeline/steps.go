package pipeline

import (
	"context"
	"slices"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/overrule"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/resolve"
	"github.com/joblake/joblake/pipeline/internal/rewrite"
	"github.com/joblake/joblake/pipeline/internal/spill"
)

// This file is a run from top to bottom. Each step is the package of its name:
//
//	plan      chooses the files that may have something new
//	parse     turns them into events, kept by day
//	overrule  lets a given log's copy of a record beat another's, if --replace is or was used
//	merge     joins the new events with the stored ones of their days
//	resolve   gathers the events of each changed job, folds them, and judges them by the policy
//	rewrite   writes the files that change into staging
//	commit    merges the rows of capacity, and puts everything into the lake

// Parse finds what is new in some files.
func (c *Cluster) Parse(ctx context.Context, files []extract.File, request plan.Request) (*parse.Output, error) {
	if err := c.keepStreams(ctx, files); err != nil {
		return nil, err
	}
	reading := c.work.beginReading(files)
	planned := plan.SortFiles(files, c.Catalog, request, &c.Rules, c.Runner)
	reading.advance(planned.UnchangedBytes)

	runner := c.Runner
	runner.ReportRead = reading.advance
	return parse.Run(ctx, runner, parse.Input{
		Files: planned, FoundAt: c.work.run.started, Request: request, SacctColumns: c.Catalog.SacctColumns,
		Cluster: c.Name(), Catalog: c.Catalog, Slurm: c.work.slurm, Policy: c.Rules,
	})
}

// Store puts what was parsed into the lake, in one or more commits, oldest months first.
// Given nothing, it still makes the rewrite or the sweep that the cluster needs.
func (c *Cluster) Store(ctx context.Context, parsed *parse.Output, request plan.Request) error {
	removals, err := overrule.Run(ctx, c.Cluster, parsed, request)
	if err != nil {
		return err
	}
	commits, err := c.planCommits(parsed, len(removals) > 0)
	if err != nil {
		return err
	}
	writing := c.work.beginWriting(commits)
	for _, months := range commits {
		if err := c.storeMonths(ctx, parsed, removals, request, months); err != nil {
			return err
		}
		writing.advance(months.Months)
	}
	return nil
}

func (c *Cluster) storeMonths(ctx context.Context, parsed *parse.Output, removals []spill.Name, request plan.Request, months plan.Commit) error {
	merged, resolved, err := c.mergeAndResolve(ctx, merge.Input{Parsed: parsed, Removals: removals, Months: months.Window})
	if err != nil {
		return err
	}
	if months.IsLast {
		c.Runner.Spills.Remove(slices.Concat(parsed.Events, parsed.Groups.Days, removals)...)
	}
	if err := c.lost.Check(c.Cluster, parsed.Changes, merged.EventsByDay); err != nil && !request.Force {
		return err
	}
	staged, err := rewrite.Run(ctx, c.Cluster, merged.Rewrite, resolved)
	if err != nil {
		return err
	}
	if err := c.sweepLastRun(); err != nil {
		return err
	}
	err = commit.Run(ctx, c.Cluster, commit.Input{
		Request: request, Parsed: parsed, Months: months, Staged: staged,
		Refusals: slices.Concat(merged.Refusals, resolved.Refusals), Refolded: resolved.Refolded, Now: c.work.options.Hooks.Now(),
		Warn: func(warning string) { c.work.Summary.warnf("%s", warning) },
	})
	if err == nil {
		c.noteCommit(merged, resolved, staged, request.Replace)
	}
	return err
}

// mergeAndResolve takes one round, unless the policy finds events that must go or be erased.
func (c *Cluster) mergeAndResolve(ctx context.Context, in merge.Input) (*merge.Output, *resolve.Output, error) {
	in.Policy = c.Rules.FirstRound(c.NeedsSweep || c.NeedsRewrite)
	for {
		merged, err := merge.Run(ctx, c.Cluster, in)
		if err != nil {
			return nil, nil, err
		}
		resolved, err := resolve.Run(ctx, c.Cluster, merged, in.Policy)
		if err != nil {
			return nil, nil, err
		}
		if !in.Policy.Advance(resolved.Judgement) {
			c.Runner.Spills.Remove(in.Policy.Verdicts...)
			return merged, resolved, nil
		}
		c.Runner.Spills.Remove(slices.Concat(merged.Rewrite.Spilled(), resolved.Jobs, resolved.Attempts)...)
	}
}
