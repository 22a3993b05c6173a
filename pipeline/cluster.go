package pipeline

import (
	"context"
	"fmt"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/repair"
	"github.com/joblake/joblake/pipeline/internal/resolve"
	"github.com/joblake/joblake/pipeline/internal/rewrite"
	"github.com/joblake/joblake/pipeline/internal/work"
)

// Cluster is a cluster of the lake that is locked, or in a dry run inspected.
type Cluster struct {
	*work.Cluster
	work *Work
	// wasNew says that this work put the cluster into the lake.
	wasNew bool
	// lost must be put back by the next commit.
	lost repair.LostFiles
	// commits counts those that this work has made.
	commits int
}

// OpenAsIs opens a cluster and repairs nothing. It has no catalog.
func (w *Work) OpenAsIs(name string) (*Cluster, error) {
	open, options := w.Lake.Lock, &w.options
	if options.DryRun {
		open = w.Lake.Inspect
	}
	opened, err := open(name)
	if err != nil {
		return nil, err
	}
	c := &Cluster{work: w, wasNew: opened.IsNew()}
	c.Cluster, err = work.Open(w.Lake, opened, work.Settings{
		Workers: options.Workers, Scratch: options.Scratch, IsSpread: options.Spread != "", Hooks: options.Hooks,
	})
	return c, err
}

// Open opens a cluster and brings it into a state that a run can build on.
func (w *Work) Open(ctx context.Context, name string) (*Cluster, error) {
	c, err := w.OpenAsIs(name)
	if err != nil {
		return nil, err
	}
	if err = c.startSpreading(ctx); err == nil {
		err = c.prepare(ctx)
	}
	if err != nil {
		c.keepScratchAfter(err)
		c.Close()
		return nil, err
	}
	return c, nil
}

// prepare creates a new cluster, rebuilds a damaged one, upgrades one of an earlier
// release, and finishes a forget or prune that was stopped.
func (c *Cluster) prepare(ctx context.Context) error {
	if c.IsHalfCommitted() && c.work.options.DryRun {
		return fmt.Errorf("a commit to cluster %s was interrupted; a run without --dry-run will finish it", c.Name())
	}
	if err := c.ReadRules(); err != nil {
		return err
	}
	if c.wasNew {
		return commit.Create(c.Cluster, c.work.options.Hooks.Now())
	}
	flaws, lost, err := repair.ReadCatalog(ctx, c.Cluster)
	if err != nil {
		return err
	}
	if len(flaws) > 0 {
		c.work.Summary.warnf("cluster %s is rebuilt from its events, and its logs are read again, because %s", c.Name(), words.Some(flaws))
	}
	c.lost, c.SlurmClusterBefore = lost, c.Catalog.SlurmCluster
	// Lost events can only come back from the logs, in the same commit as the rewrite.
	waitsForLogs := len(lost) > 0 && c.isSummarized()
	if waitsForLogs || !c.NeedsRewrite && !c.NeedsSweep {
		return nil
	}
	return c.Store(ctx, new(parse.Output), plan.Request{})
}

// isSummarized is false for a cluster that is only brought up to date beside the one that is loaded.
func (c *Cluster) isSummarized() bool { return c.Name() == c.work.options.Cluster }

func (c *Cluster) noteCommit(merged *merge.Output, resolved *resolve.Output, staged *rewrite.Output, replaces bool) {
	c.lost = nil
	c.commits++
	if c.isSummarized() {
		c.work.Summary.addCommit(merged, resolved, staged, replaces)
	}
}

// dropIfUnused takes a cluster that this work has made, and has loaded nothing into, out of the lake again.
func (c *Cluster) dropIfUnused() error {
	if c.wasNew && c.commits == 0 {
		return c.Drop()
	}
	return nil
}
