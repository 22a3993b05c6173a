package pipeline

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/internal/base/machine"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/fold"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/write"
	"github.com/joblake/joblake/schemas"
)

// Verdict is what Verify found in one cluster.
type Verdict struct {
	Cluster  string    `json:"cluster"`
	Files    int       `json:"files"`
	Problems []Problem `json:"problems"`
	// NotChecked says what Verify could not look at, though that is no fault.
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

// Verify checks each file of a lake against its checksum, that attempts and jobs
// are the fold of events, and that the table folders hold nothing else. It
// changes nothing. If cluster is empty, it checks every cluster.
func Verify(ctx context.Context, lakeDir, cluster string) ([]Verdict, error) {
	// What lies outside the folders of all clusters is named once, with the first.
	isFirst := true
	return eachCluster(lakeDir, cluster, func(lake *load.Lake, c *load.Cluster) (Verdict, error) {
		verdict := Verdict{Cluster: c.Name(), Problems: []Problem{}, NotChecked: []string{}}
		if err := verdict.checkTables(ctx, lake, c); err != nil {
			return verdict, err
		}
		strays, err := findStrays(lakeDir, c, isFirst)
		isFirst = false
		if !c.IsCurrent() {
			return verdict, err // A commit's own files would pass for strays.
		}
		for _, stray := range strays {
			verdict.add(stray+" is not a file that etl writes", moveAway)
		}
		return verdict, err
	})
}

func (v *Verdict) checkTables(ctx context.Context, lake *load.Lake, c *load.Cluster) error {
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
			"whether attempts and jobs are the fold of events, since an earlier etl wrote them by its own rules; the next etl run upgrades them")
		return nil
	}
	return v.checkFold(ctx, lake, c)
}

func (v *Verdict) add(fault, remedy string) { v.Problems = append(v.Problems, Problem{fault, remedy}) }

func (v *Verdict) checkFiles(ctx context.Context, c *load.Cluster) error {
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
		checks.SetLimit(machine.Workers())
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
			if fault != nil && table == schemas.Events.Table {
				v.add(fault.Error(), restoreOrReRun)
			} else if fault != nil {
				v.add(fault.Error(), deleteAndRun)
			}
		}
	}
	return nil
}

// checkFold folds every job again, and sees which files differ from that.
func (v *Verdict) checkFold(ctx context.Context, lake *load.Lake, opened *load.Cluster) error {
	c, err := newCluster(lake, opened, Options{}.withDefaults())
	if err != nil {
		return err
	}
	// With nothing to merge, the merge only lists the files of events.
	merged, err := merge.Run(ctx, c.runner, merge.Input{Files: c.Files(schemas.Events.Table), Sizes: c.sizes})
	if err != nil {
		return err
	}
	folded, err := fold.Run(ctx, c.runner, fold.Input{Merged: merged, All: true, Cluster: c.Name(), Sizes: c.sizes})
	if err != nil {
		return err
	}
	staleFiles, err := write.StaleFiles(ctx, c.runner, opened, folded)
	for _, stale := range staleFiles {
		v.add(stale+" differs from the fold of events", "Delete any file of this cluster's jobs, then run etl run on the archive: it folds every job again.")
	}
	return err
}

// eachCluster opens the named cluster, or each in turn, without changing it.
func eachCluster[T any](lakeDir, name string, visit func(*load.Lake, *load.Cluster) (T, error)) ([]T, error) {
	lake, err := openForChange(Options{Lake: lakeDir})
	if err != nil {
		return nil, err
	}
	var results []T
	for _, found := range lake.Clusters() {
		if name != "" && found != name {
			continue
		}
		cluster, err := lake.Inspect(found)
		if err != nil {
			return nil, err
		}
		result, err := visit(lake, cluster)
		cluster.Close()
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	if len(results) == 0 && name != "" {
		return nil, fmt.Errorf("the lake at %s has no cluster %s", lakeDir, name)
	}
	return results, nil
}
