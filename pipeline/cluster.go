package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/pipeline/internal/fold"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/write"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// cluster is a cluster of the lake that is open for work.
type cluster struct {
	*load.Cluster
	catalog *catalog.Catalog
	runner  task.Runner
	sizes   task.Sizes
	// wasNew says that this run put the cluster into the lake.
	wasNew bool
}

func newCluster(opened *load.Cluster, options Options) (*cluster, error) {
	scratch, err := opened.ScratchDir()
	spills := spill.NewStore(scratch, options.sizes.residentBytes, options.sizes.segmentBytes)
	runner := task.Runner{Spills: spills, Disk: options.disk, Workers: options.Workers, Isolate: options.isolateTasks}
	return &cluster{Cluster: opened, runner: runner, sizes: options.sizes.task, wasNew: opened.IsNew()}, err
}

// update is what one commit does to a cluster.
type update struct {
	parsed *parse.Output
	months calendar.Window
	// isFirst and isLast say that no other commit of parsed comes before or after.
	isFirst, isLast bool
	replace, force  bool
	// rewrite writes every file again, and folds every job again.
	rewrite bool
}

// outcome is what an update did.
type outcome struct {
	eventsAdded, jobsUpdated int64
	warnings                 []string
	refusals                 []catalog.Refusal
}

// apply takes parsed events through the remaining stages.
func (c *cluster) apply(ctx context.Context, u update) (outcome, error) {
	merged, err := c.merge(ctx, u)
	if err != nil {
		return outcome{}, err
	}
	folded, err := fold.Run(ctx, c.runner, fold.Input{Merged: merged, All: u.rewrite, Cluster: c.Name(), Sizes: c.sizes})
	if err != nil {
		return outcome{}, err
	}
	written, err := write.Run(ctx, c.runner, write.Input{Cluster: c.Cluster, Events: merged.Rewrite, Folded: folded, DropOld: u.rewrite, Sizes: c.sizes})
	if err != nil {
		return outcome{}, err
	}

	refusals := slices.Concat(merged.Refusals, folded.Refusals)
	c.updateRefusals(folded.Refolded, u.replace, refusals)
	u.parsed.Changes.MarkHeld(u.months)
	in := commit.Input{
		Cluster: c.Cluster, Catalog: c.catalog, Staged: written.Tables, Spills: c.runner.Spills, RowGroupBytes: c.sizes.RowGroupBytes,
		WriteSources: u.rewrite || u.isFirst && c.catalog.SourcesChanged(),
	}
	if u.rewrite || u.isFirst && len(u.parsed.StaleRejects) > 0 {
		in.Rejects = u.parsed
	}
	return outcome{merged.EventsAdded, written.JobsUpdated, folded.Warnings, refusals}, commit.Run(ctx, in)
}

func (c *cluster) merge(ctx context.Context, u update) (*merge.Output, error) {
	events, withdrawal := c.Files(schemas.Events.Table), merge.NewWithdrawal(c.catalog, u.parsed.Changes, u.months, u.replace)
	// Replacing some of a job's logs could move some of its events to another
	// year or zone while the rest stay.
	mustBeAlone := len(withdrawal.Replaced) > 0 && !u.force
	if mustBeAlone {
		overlapping, err := merge.OverlappingLogs(ctx, c.runner, withdrawal, events, c.Files(schemas.Jobs.Table))
		if err != nil {
			return nil, err
		}
		if len(overlapping) > 0 {
			return nil, overlapError(overlapping, withdrawal.Logs)
		}
	}
	merged, err := merge.Run(ctx, c.runner, merge.Input{
		Files: events, Events: u.parsed.Events, Sources: u.parsed.Sources, Months: u.months,
		Withdrawal: withdrawal, RewriteAll: u.rewrite, Sizes: c.sizes,
	})
	if u.isLast {
		c.runner.Spills.Remove(u.parsed.Events...)
	}
	if err == nil && mustBeAlone && len(merged.OverlappingLogs) > 0 {
		return nil, overlapError(merged.OverlappingLogs, withdrawal.Logs)
	}
	return merged, err
}

func overlapError(sourceIDs []string, known *catalog.Index) error {
	for i, id := range sourceIDs {
		if log := known.WithID(id); log != nil {
			sourceIDs[i] = log.Path
		}
	}
	slices.Sort(sourceIDs)
	return fmt.Errorf("nothing was replaced, because the same jobs also have events from %s; give those logs too, or add --force",
		listSome(slices.Compact(sourceIDs)))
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
