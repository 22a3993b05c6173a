package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
)

// fileBytes is about the memory that a run needs for each file. Spills make way for it.
const fileBytes = 1 << 10

// errNoRecordsOfCluster ends the work on a cluster that a run has no records to sort into.
var errNoRecordsOfCluster = errors.New("the logs have no records of this cluster")

// load takes the files that were found through all stages.
func (r *clusterRun) load(ctx context.Context, c *cluster, files []extract.File) error {
	zone, err := r.chooseZone(c)
	if err != nil {
		return err
	}
	r.summary.Timezone = zone
	request := plan.Request{Window: r.window, Replace: r.Replace, Zone: zone, ZoneIsAsked: r.zone != nil, Year: r.Year}
	heldBefore, commitsBefore := c.catalog.SlurmCluster, c.commits
	c.runner.Spills.Withhold(int64(len(files)) * fileBytes)
	parsed, err := r.parse(ctx, c, files, request)
	if err != nil {
		return err
	}
	r.slurmClusters = parsed.SlurmClusters
	if r.slurm.Sorted != "" && !slices.Contains(r.slurmClusters, r.slurm.Sorted) {
		return errNoRecordsOfCluster
	}
	r.summary.addParsed(parsed)
	r.warnOfRenaming(c.catalog, heldBefore, parsed.Changes)
	if c.catalog.Changed() {
		err = r.commitAll(ctx, c, parsed, request)
	}
	if err == nil || c.commits > commitsBefore {
		err = cmp.Or(err, r.rememberZone(ctx, c, zone))
	}
	if err != nil {
		return err
	}
	r.summary.EventsAdded = max(r.summary.EventsAdded, 0)
	r.summary.Duplicates = max(r.summary.Records-r.summary.EventsAdded, 0)
	if r.summary.FilesSeen == r.summary.FilesSkipped {
		return r.noLogsError(parsed.SkippedExample)
	}
	r.warnOfEmptyArchives()
	return nil
}

// noLogsError says why there is no log, given one of the files that were skipped.
func (r *clusterRun) noLogsError(skipped parse.Failure) error {
	archives := listSome(r.Archives)
	switch {
	case r.summary.FilesSeen == 1:
		return fmt.Errorf("%w; %s: %s", ErrNoLogs, skipped.Path, skipped.Reason)
	case r.summary.FilesSeen > 1:
		return fmt.Errorf("%w among the %d files in %s; %s: %s", ErrNoLogs, r.summary.FilesSeen, archives, skipped.Path, skipped.Reason)
	case len(r.Include)+len(r.Exclude) > 0:
		return fmt.Errorf("%w in %s; do --include and --exclude let its logs through?", ErrNoLogs, archives)
	default:
		return fmt.Errorf("%w in %s, which holds no file; is the archive mounted?", ErrNoLogs, archives)
	}
}

func (r *clusterRun) parse(ctx context.Context, c *cluster, files []extract.File, request plan.Request) (*parse.Output, error) {
	c.catalog.SetDetection(r.SacctColumns)
	streamDir := c.runner.Spills.Dir()
	if r.slurm.Sorted != "" {
		streamDir = r.Scratch // The next cluster needs them too.
	}
	isStream := func(file extract.File) bool { return file.Stream }
	if spread := c.runner.Spread; streamDir == "" && spread != nil && !spread.Queue.IsLocal() && slices.ContainsFunc(files, isStream) {
		return nil, usageErrorf("to sort standard input or a pipe into several clusters, the tasks need --scratch with a folder that the nodes share")
	}
	if err := r.streams.keep(ctx, files, r.Stdin, streamDir); err != nil {
		return nil, err
	}
	reading := Progress{Stage: StageReading}
	for _, file := range files {
		reading.Total += file.Stamp.SizeBytes
	}
	planned := plan.SortFiles(files, c.catalog, request, &c.rules, c.runner, r.sizes.batchBytes)
	r.advance(&reading, planned.UnchangedBytes)
	runner := c.runner
	runner.ReportRead = func(sizeBytes int64) { r.advance(&reading, sizeBytes) }
	parsed, err := parse.Run(ctx, runner, parse.Input{
		Files: planned, Request: request, FoundAt: r.started, Catalog: c.catalog, Cluster: r.Cluster, SacctColumns: r.SacctColumns, Slurm: r.slurm,
		Policy: c.rules,
	})
	several, isSeveral := errors.AsType[*parse.SeveralClustersError](err)
	if isSeveral && several.CanSort {
		if err := r.streams.moveTo(ctx, r.Scratch); err != nil {
			return nil, err
		}
	}
	if isSeveral || errors.Is(err, parse.ErrUnnamedRecords) {
		return nil, &UsageError{err}
	}
	return parsed, err
}

// warnOfRenaming names the logs whose records stay although the cluster has
// given up their Slurm cluster's name.
func (r *clusterRun) warnOfRenaming(known *catalog.Catalog, heldBefore string, changes catalog.Changes) {
	if heldBefore == "" || heldBefore == known.SlurmCluster {
		return
	}
	wasParsed := map[*catalog.Log]bool{}
	for _, change := range changes {
		wasParsed[change.Log] = true
	}
	var paths []string
	for _, log := range known.Logs {
		if !wasParsed[log] && log.Records > 0 && slices.Contains(strings.Split(log.SlurmClusters, ","), heldBefore) {
			paths = append(paths, log.Path)
		}
	}
	if len(paths) > 0 {
		r.summary.warnf("cluster %s now holds %s, but still has records of %s from %s; give those logs with --replace to take them out",
			r.Cluster, known.SlurmCluster, heldBefore, listSome(paths))
	}
}

// commitAll puts what was parsed into the lake, oldest months first.
func (r *clusterRun) commitAll(ctx context.Context, c *cluster, parsed *parse.Output, request plan.Request) error {
	removals, err := c.compare(ctx, parsed, request, r.Force)
	if err != nil {
		return err
	}
	events, err := c.runner.Spills.Open(parsed.Events...)
	if err != nil {
		return err
	}
	monthBytes := map[calendar.Month]int64{}
	for day, sizeBytes := range events.BucketBytes() {
		monthBytes[calendar.Day(day).Month()] += sizeBytes
	}
	commitBytes := r.sizes.commitBytes
	switch {
	case r.Replace || parsed.Changes.AnyReplaces() || len(removals) > 0 || c.needsRewrite || r.DryRun:
		// What takes the place of other rows must come whole, and a dry run cannot build on its own commits.
		commitBytes = math.MaxInt64
	case r.Spread != "":
		// Each wave waits in a queue, so there should be few. A stopped run keeps its tasks in place of its months.
		commitBytes = math.MaxInt64
	case r.MonthByMonth:
		commitBytes = 0
	}
	months := parsed.Changes.PendingMonths()
	commits := plan.Commits(months, monthBytes, commitBytes)

	writing := Progress{Stage: StageWriting, Total: int64(len(months))}
	r.advance(&writing, 0)
	for i, next := range commits {
		done, err := c.apply(ctx, update{
			parsed: parsed, removals: removals, months: next.Window, isFirst: i == 0, isLast: i == len(commits)-1, replace: r.Replace, force: r.Force,
		})
		if err != nil {
			return err
		}
		r.addOutcome(done)
		r.advance(&writing, next.Months)
	}
	return nil
}
