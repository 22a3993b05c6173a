// Package verify checks a lake.
package verify

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/internal/resolve"
	"github.com/joblake/joblake/pipeline/internal/rewrite"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

// Verdict is what was found in one cluster.
type Verdict struct {
	Cluster  string    `json:"cluster"`
	Files    int       `json:"files"`
	Problems []Problem `json:"problems"`
	// NotChecked says what could not be looked at, though that is no fault.
	NotChecked []string `json:"not_checked"`
}

// Problem is something wrong with a lake, and how to mend it.
type Problem struct {
	Fault  string `json:"fault"`
	Remedy string `json:"remedy"`
}

const (
	runAgain       = "Run etl run on the archive: it rebuilds the cluster from its events and reads the logs again."
	deleteAndRun   = "Delete the file, then run etl run on the archive: it writes the file again."
	moveAway       = "Move it out of the lake, or Spark and pandas will try to read it as part of the table."
	restoreOrReRun = "Restore the file from a backup. Or delete it and run etl run on all logs of its month: events whose logs are gone are then lost."
)

// Run checks each file of a lake against its checksum, that attempts and jobs
// are the fold of events, and that the table folders hold nothing else. It
// changes nothing. If cluster is empty, it checks every cluster.
func Run(ctx context.Context, lakeDir, cluster string) (verdicts []Verdict, _ error) {
	w, err := pipeline.Begin(pipeline.Options{Lake: lakeDir, DryRun: true})
	if err != nil {
		return nil, err
	}
	names := w.Lake.Clusters()
	if cluster != "" && !slices.Contains(names, cluster) {
		return nil, fmt.Errorf("the lake at %s has no cluster %s", lakeDir, cluster)
	}
	if cluster != "" {
		names = []string{cluster}
	}
	for i, name := range names {
		// What lies outside the folders of all clusters is named once, with the first.
		verdict, err := checkCluster(ctx, w, name, i == 0)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts, nil
}

func checkCluster(ctx context.Context, w *pipeline.Work, name string, withSharedFolders bool) (Verdict, error) {
	verdict := Verdict{Cluster: name, Problems: []Problem{}, NotChecked: []string{}}
	c, err := w.OpenAsIs(name)
	if err != nil {
		return verdict, err
	}
	defer c.Close()
	if err := verdict.checkTables(ctx, c.Cluster); err != nil {
		return verdict, err
	}
	strays, err := findStrays(w.Lake.Dir(), c.Cluster.Cluster, withSharedFolders)
	if !c.IsCurrent() {
		return verdict, err // A commit's own files would pass for strays.
	}
	for _, stray := range strays {
		verdict.add(stray+" is not a file that etl writes", moveAway)
	}
	return verdict, err
}

func (v *Verdict) checkTables(ctx context.Context, c *work.Cluster) error {
	if c.IsInterrupted() {
		v.add("a commit was interrupted, so other programs cannot read the tables", "Run etl run on the archive: it finishes the commit first.")
		return nil
	}
	if err := v.checkFiles(ctx, c); err != nil || len(v.Problems) > 0 {
		return err
	}
	switch _, isPending, err := c.ReadPolicy(); {
	case err != nil:
		v.add(err.Error(), "Until then, no run loads anything.")
	case isPending:
		v.add("it may still hold what policy.json forgets or prunes", "Run the etl forget or etl prune that was stopped again, or etl run: it finishes the work first.")
	}
	if c.IsOutdated() {
		v.NotChecked = append(v.NotChecked,
			"whether attempts and jobs follow from the events, since an earlier etl wrote them by its own rules; the next etl run upgrades them")
		return nil
	}
	return v.checkFold(ctx, c)
}

func (v *Verdict) add(fault, remedy string) { v.Problems = append(v.Problems, Problem{fault, remedy}) }

func (v *Verdict) checkFiles(ctx context.Context, c *work.Cluster) error {
	for _, flaw := range c.Flaws() {
		v.add(flaw, runAgain)
	}
	if len(c.Flaws()) == 0 && c.State() == nil {
		v.add("its record of the logs that it has read is lost or damaged", runAgain)
	}
	for _, table := range schemas.Tables() {
		files := c.AllFiles(table)
		faults := make([]error, len(files))
		var checks errgroup.Group
		checks.SetLimit(c.Runner.Workers)
		for i, file := range files {
			checks.Go(func() error {
				if ctx.Err() == nil {
					faults[i] = file.Check(table)
				}
				return ctx.Err()
			})
		}
		if err := checks.Wait(); err != nil {
			return err
		}
		v.Files += len(files)
		for _, fault := range faults {
			if fault != nil {
				v.add(fault.Error(), remedyFor(table))
			}
		}
	}
	return nil
}

// remedyFor says what to do about a damaged file. Only logs can bring back events and capacity.
func remedyFor(table *schemas.Table) string {
	switch table {
	case schemas.Events.Table:
		return restoreOrReRun
	case schemas.Capacities.Table:
		return "Restore the file from a backup. Or delete it and run etl run on all dumps of sacctmgr: rows whose dumps are gone are then lost."
	default:
		return deleteAndRun
	}
}

// checkFold folds every job again, and sees which files differ from that.
func (v *Verdict) checkFold(ctx context.Context, c *work.Cluster) error {
	resolved, err := resolve.All(ctx, c)
	if err != nil {
		return err
	}
	staleFiles, err := rewrite.StaleFiles(ctx, c, resolved)
	for _, stale := range staleFiles {
		v.add(stale+" differs from what the events say",
			"Delete any file of this cluster's jobs, then run etl run on the archive: it works out every job again.")
	}
	return err
}
