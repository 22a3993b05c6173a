// Package commit is the last step. It writes the small tables, such as sources,
// and puts them into the lake together with the staged files and the catalog.
// Only the holder of the cluster's lock can do that, so it has no tasks.
package commit

import (
	"context"
	"slices"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/rewrite"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Input is all that one commit changes.
type Input struct {
	Request plan.Request
	Parsed  *parse.Output
	Months  plan.Commit
	Staged  *rewrite.Output
	// Refusals are the jobs that were too large, and Refolded those that were tried.
	Refusals []catalog.Refusal
	Refolded keys.Set
	Now      time.Time
	// Warn takes what the run's summary should say.
	Warn func(string)
}

// Run makes the commit. After an error either nothing has changed, or the next
// run completes it.
func Run(ctx context.Context, c *work.Cluster, in Input) error {
	in.Parsed.Changes.MarkHeld(in.Months.Window)
	updateRefusals(c.Catalog, in)

	// Two runs must not each find that the other cluster lacks their logs.
	turn, err := c.TakeTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.Close()
	if in.Months.IsFirst || in.Months.IsLast {
		if err := compareWithOthers(ctx, c, in); err != nil {
			return err
		}
	}

	commit := c.Begin()
	commit.Erases = c.NeedsSweep
	if c.NeedsSweep {
		c.Catalog.EditTexts(c.Rules.NewEraser().Text)
	}
	commit.Replace(in.Staged.Old, in.Staged.New...)
	if err := writeSmallTables(ctx, c, commit, in); err != nil {
		return err
	}
	if err := writeHistory(c, commit, in.Now); err != nil {
		return err
	}
	if err := finish(c, commit, in.Now); err != nil {
		return err
	}
	c.NeedsRewrite, c.NeedsSweep = false, false
	c.SlurmClusterBefore = c.Catalog.SlurmCluster
	return c.StampScratch()
}

// Create commits the empty tables of a new cluster, so that the lake opens however the run ends.
func Create(c *work.Cluster, now time.Time) error {
	c.Catalog, c.NeedsSweep = new(catalog.Catalog), false
	return finish(c, c.Begin(), now)
}

func finish(c *work.Cluster, commit *load.Commit, now time.Time) error {
	state, err := c.Catalog.Encode()
	if err != nil {
		return err
	}
	return commit.Finish(state, c.Catalog.Inventory(now))
}

// updateRefusals keeps the catalog's list of refused jobs true. Folding a job
// again decides anew whether it is too large, but records that were left out
// stay missing until their log is replaced or unloaded.
func updateRefusals(known *catalog.Catalog, in Input) {
	known.Refusals = slices.DeleteFunc(known.Refusals, func(old catalog.Refusal) bool {
		group, err := transform.GroupOf(old.Scheduler, old.JobID, schemas.LeadingNumber(old.JobID))
		wasRefolded := err == nil && in.Refolded.Holds(keys.Of(group))
		wasWithdrawn := slices.ContainsFunc(in.Parsed.Changes, func(change catalog.Change) bool {
			return change.Replaces && change.Log.ID == old.LogID && change.Window.Holds(old.Day().Month())
		})
		return slices.Contains(in.Refusals, old) || wasWithdrawn || wasRefolded && (in.Request.Replace || !old.RecordsLeftOut)
	})
	known.Refusals = append(known.Refusals, in.Refusals...)
}
