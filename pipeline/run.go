// Package pipeline turns archives of HPC scheduler logs into a lake of Parquet tables.
//
// [Run] is for any program. [Work] and [Cluster] are for the packages in this folder, which
// change a lake by the same steps; steps.go has those in order.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/spread"
)

var (
	// ErrLocked is returned while another run holds the cluster.
	ErrLocked = load.ErrLocked
	// ErrNoLogs is returned, with a full summary, if the archives hold no log,
	// old or new. A lost mount must not look like a quiet night.
	ErrNoLogs = errors.New("found no scheduler's log")
)

// Run loads what is new in the archives into the lake.
//
// A file that cannot be read is listed in the summary and is not an error.
// After an error or a cancellation the lake is consistent, and the next run
// completes the work.
func Run(ctx context.Context, options Options) (Summary, error) {
	cpuSecondsBefore := spread.CPUSeconds()
	if err := options.complete(); err != nil {
		return Summary{}, err
	}
	w, err := newWork(options)
	if err != nil {
		return Summary{}, err
	}
	defer w.run.streams.close()
	summary, err := w.loadClusters(ctx)
	w.summarizeSpread(&summary, cpuSecondsBefore)
	return summary, err
}

// loadClusters loads one cluster, unless none is named and the lake or the logs have several.
func (w *Work) loadClusters(ctx context.Context) (Summary, error) {
	name, existing := w.options.Cluster, w.Lake.Clusters()
	switch {
	case name != "":
	case len(existing) == 0:
		name = load.DefaultCluster
	case len(existing) == 1:
		name = existing[0]
	default:
		return w.sortIntoClusters(ctx, nil)
	}
	only := w.On(name)
	only.slurm = parse.SlurmChoice{MaySort: w.options.Cluster == "", MayRename: w.options.Replace && w.options.Force}
	parsed, err := only.loadCluster(ctx)
	if err == nil && parsed.MustSort {
		return w.sortIntoClusters(ctx, parsed.SlurmClusters)
	}
	return only.Summary, err
}

// loadCluster loads the cluster that the work is on, and records how that has ended.
func (w *Work) loadCluster(ctx context.Context) (parsed *parse.Output, _ error) {
	files, c, err := w.findAndOpen(ctx)
	if c == nil {
		return nil, err
	}
	defer c.Close()
	if err == nil {
		parsed, err = c.load(ctx, files)
	}
	if err == nil && w.isForOtherClusters(parsed) {
		return parsed, c.dropIfUnused()
	}
	w.Summary.warnOfDoubts()
	c.keepScratchAfter(err)
	return parsed, c.recordRun(err)
}

// findAndOpen finds the files and locks the cluster. On a quiet night these two are
// the whole run, so they overlap; but no lake is made before the archives have
// been found.
func (w *Work) findAndOpen(ctx context.Context) (files []extract.File, c *Cluster, err error) {
	options := &w.options
	var walk errgroup.Group
	walk.Go(func() (err error) {
		files, err = extract.Walk(ctx, extract.Search{
			Roots: options.Archives, Include: options.Include, Exclude: options.Exclude, Lake: w.Lake.Dir(), Workers: options.Workers,
		})
		if errors.Is(err, extract.ErrBadGlob) {
			return &UsageError{err}
		}
		return err
	})
	if !slices.Contains(w.Lake.Clusters(), options.Cluster) {
		if err := walk.Wait(); err != nil {
			return nil, nil, err
		}
	}
	if err = w.FinishOthers(ctx); err == nil {
		c, err = w.Open(ctx, options.Cluster)
	}
	err = cmp.Or(walk.Wait(), err)
	return files, c, err
}

// load takes the files that were found through all steps, and sums up what they did.
func (c *Cluster) load(ctx context.Context, files []extract.File) (*parse.Output, error) {
	request, err := c.Request()
	if err != nil {
		return nil, err
	}
	summary := &c.work.Summary
	summary.Timezone = request.Zone
	slurmClusterBefore, commitsBefore := c.Catalog.SlurmCluster, c.commits
	const fileBytes = 1 << 10 // A run needs about this much memory for each file, and spills make way for it.
	c.Runner.Spills.Withhold(int64(len(files)) * fileBytes)

	c.Catalog.SetDetection(c.work.options.SacctColumns)
	parsed, err := c.Parse(ctx, files, request)
	if _, isSeveral := errors.AsType[*parse.SeveralClustersError](err); isSeveral || errors.Is(err, parse.ErrUnnamedRecords) {
		return nil, &UsageError{err}
	}
	switch {
	case err != nil:
		return nil, err
	case parsed.MustSort:
		return parsed, c.work.run.streams.moveTo(ctx, c.work.options.Scratch)
	case c.work.isForOtherClusters(parsed):
		return parsed, nil
	}
	summary.addParsed(parsed)
	summary.warnOfRenaming(c.Catalog, slurmClusterBefore, parsed.Changes)

	err = commit.CheckFirstJobs(ctx, c.Cluster, parsed, request)
	if err == nil && c.Catalog.Changed() {
		err = c.Store(ctx, parsed, request)
	}
	if err == nil || c.commits > commitsBefore {
		err = cmp.Or(err, c.rememberZone(ctx, request.Zone))
	}
	if err != nil {
		return parsed, err
	}
	return parsed, summary.finish(&c.work.options, parsed.SkippedExample)
}

// planCommits shares the months between as many commits as the run may make.
func (c *Cluster) planCommits(parsed *parse.Output, hasRemovals bool) ([]plan.Commit, error) {
	events, err := c.Runner.Spills.Open(parsed.Events...)
	if err != nil {
		return nil, err
	}
	monthBytes := map[calendar.Month]int64{}
	for day, sizeBytes := range events.BucketBytes() {
		monthBytes[calendar.Day(day).Month()] += sizeBytes
	}
	commitBytes := c.Runner.Sizes.CommitBytes
	switch options := &c.work.options; {
	case options.Replace || parsed.Changes.AnyReplaces() || hasRemovals || c.NeedsRewrite || options.DryRun:
		// What takes the place of other rows must come whole, and a dry run cannot build on its own commits.
		commitBytes = math.MaxInt64
	case options.Spread != "":
		// Each wave waits in a queue, so there should be few. A stopped run keeps its tasks in place of its months.
		commitBytes = math.MaxInt64
	case options.MonthByMonth:
		commitBytes = 0
	}
	return plan.Commits(parsed.Changes.PendingMonths(), monthBytes, commitBytes), nil
}
