package pipeline

import (
	"context"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/pipeline/internal/fold"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/write"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// update is what one commit does to a cluster.
type update struct {
	parsed *parse.Output
	// removals is from [cluster.compare].
	removals []spill.Name
	months   calendar.Window
	// isFirst and isLast say that no other commit of parsed comes before or after.
	isFirst, isLast bool
	replace, force  bool
}

// outcome is what an update did.
type outcome struct {
	write.Changes
	eventsAdded   int64
	monthsChanged []calendar.Month
	warnings      []string
	refusals      []catalog.Refusal
}

// apply takes parsed events through the remaining stages.
func (c *cluster) apply(ctx context.Context, u update) (outcome, error) {
	merged, err := c.merge(ctx, u)
	if err != nil {
		return outcome{}, err
	}
	folded, err := fold.Run(ctx, c.runner, fold.Input{Merged: merged, All: c.needsRewrite, Cluster: c.Name(), Sizes: c.sizes})
	if err != nil {
		return outcome{}, err
	}
	written, err := write.Run(ctx, c.runner, write.Input{
		Cluster: c.Cluster, Events: merged.Rewrite, Folded: folded, RewriteAll: c.needsRewrite, DropOld: len(c.Flaws()) > 0, Sizes: c.sizes,
	})
	if err != nil {
		return outcome{}, err
	}
	done := outcome{
		Changes: written.Changes, eventsAdded: merged.EventsAdded - merged.Removed, warnings: folded.Warnings,
		monthsChanged: append(merged.MonthsChanged, written.MonthsChanged()...), refusals: slices.Concat(merged.Refusals, folded.Refusals),
	}
	if u.replace {
		done.eventsAdded = merged.EventsAdded - merged.Provisional // All that is loaded afresh counts.
	}
	c.updateRefusals(folded.Refolded, u.replace, done.refusals)
	return done, c.commit(ctx, u, written)
}

func (c *cluster) merge(ctx context.Context, u update) (*merge.Output, error) {
	events := slices.Concat(u.parsed.Events, u.removals)
	merged, err := c.mergeWithinPolicy(ctx, merge.Input{
		Files: c.Files(schemas.Events.Table), Events: events, Logs: c.catalog.Index(),
		Groups: u.parsed.Groups, Sources: u.parsed.Sources, Months: u.months,
		Withdrawal: merge.NewWithdrawal(c.catalog, u.parsed.Changes, u.months), RewriteAll: c.needsRewrite, Cluster: c.Name(), Sizes: c.sizes,
	})
	if u.isLast {
		c.runner.Spills.Remove(slices.Concat(events, u.parsed.Groups.Days)...)
	}
	if err != nil || u.force {
		return merged, err
	}
	return merged, c.checkLostFiles(u.parsed.Changes, merged.EventsByDay)
}

func (c *cluster) commit(ctx context.Context, u update, written *write.Output) error {
	u.parsed.Changes.MarkHeld(u.months)
	isWhole := c.needsRewrite || c.needsSweep
	in := commit.Input{
		Cluster: c.Cluster, Catalog: c.catalog, Staged: written.Tables, Spills: c.runner.Spills, RowGroupBytes: c.sizes.RowGroupBytes,
		WriteSources: isWhole || u.isFirst && c.catalog.SourcesChanged(), Policy: c.rules, Erases: c.needsSweep, Now: c.now(),
	}
	if isWhole || u.isFirst && len(u.parsed.StaleRejects) > 0 {
		in.Rejects = u.parsed
	}
	// The report comes first, since nothing would do it again after the commit.
	if last := lastRunOf(c.Cluster); last != nil && c.needsSweep {
		if err := c.setLastRun(*last); err != nil {
			return err
		}
	}
	// Two runs must not each find that the other cluster lacks their logs.
	turn, err := c.TakeTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.Close()
	if u.isFirst || u.isLast || isWhole {
		if err := c.compareWithOthers(ctx, u); err != nil {
			return err
		}
	}
	if err := commit.Run(ctx, in); err != nil {
		return err
	}
	c.needsRewrite, c.needsSweep = false, false
	c.lostFiles, c.slurmClusterBefore = nil, c.catalog.SlurmCluster
	c.commits++
	return c.stampScratch()
}

// updateRefusals keeps the catalog's list of refused jobs true. Folding a job
// again decides anew whether it is too large, but records that were left out
// stay missing until their log is replaced.
func (c *cluster) updateRefusals(refolded keys.Set, replace bool, added []catalog.Refusal) {
	c.catalog.Refusals = slices.DeleteFunc(c.catalog.Refusals, func(old catalog.Refusal) bool {
		group, err := transform.GroupOf(old.Scheduler, old.JobID, schemas.LeadingNumber(old.JobID))
		return slices.Contains(added, old) || err == nil && refolded.Holds(keys.Of(group)) && (replace || !old.RecordsLeftOut)
	})
	c.catalog.Refusals = append(c.catalog.Refusals, added...)
}
