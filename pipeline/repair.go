package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/schemas"
)

// lock opens a cluster and brings it into a state that a run can build on.
func (r *clusterRun) lock(ctx context.Context, lake *load.Lake, name string) (_ *cluster, err error) {
	var opened *load.Cluster
	if r.DryRun {
		opened, err = lake.Inspect(name, true)
	} else {
		opened, err = lake.Lock(name)
	}
	if err != nil {
		return nil, err
	}
	c, err := newCluster(opened, r.Options)
	if err != nil {
		opened.Close()
		return nil, err
	}
	err = r.startSpreading(ctx, c)
	if err == nil {
		err = r.repair(ctx, c)
	}
	if err != nil {
		c.keepScratchAfter(err, r.DryRun)
		c.Close()
		return nil, err
	}
	return c, nil
}

// repair loads the catalog. It creates a new cluster, rebuilds a damaged one,
// upgrades one of an earlier release, and finishes a forget or prune that was stopped.
func (r *clusterRun) repair(ctx context.Context, c *cluster) (err error) {
	if c.Interrupted() {
		return fmt.Errorf("a commit to cluster %s was interrupted; a run without --dry-run will finish it", c.Name())
	}
	if err := c.readPolicy(); err != nil {
		return err
	}
	if c.wasNew {
		// Empty tables come first, so that the lake opens however the run ends.
		c.catalog, c.needsSweep = new(catalog.Catalog), false
		return commit.Run(ctx, commit.Input{Cluster: c.Cluster, Catalog: c.catalog})
	}
	flaws := c.Flaws()
	c.catalog, err = catalog.Decode(c.State())
	if err != nil {
		flaws = append(flaws, "its record of the logs that it has read is lost")
		if err := c.recoverLogs(); err != nil {
			return err
		}
	}
	c.needsRewrite = len(flaws) > 0 || c.IsOutdated()
	if len(flaws) > 0 {
		r.summary.warnf("cluster %s is rebuilt from its events, and its logs are read again, because %s", c.Name(), listSome(flaws))
		c.lostFiles, err = c.findLostFiles(ctx)
		if err := cmp.Or(err, c.recoverFromEvents(ctx)); err != nil {
			return err
		}
	}
	// Lost events can only come back from the logs, in the same commit as the rewrite.
	if !c.needsRewrite && !c.needsSweep || len(c.lostFiles) > 0 && c.Name() == r.Cluster {
		return nil
	}
	done, err := c.apply(ctx, update{parsed: new(parse.Output)})
	if err == nil && c.Name() == r.Cluster {
		r.addOutcome(done)
	}
	return err
}

// upgradeOthers rewrites the other clusters that an earlier release wrote, so
// that all files of a table have one schema.
func (r *clusterRun) upgradeOthers(ctx context.Context, lake *load.Lake) error {
	for _, name := range lake.Clusters() {
		if name == r.Cluster || r.DryRun || !lake.IsOutdated(name) {
			continue
		}
		other, err := r.lock(ctx, lake, name)
		if err != nil {
			return fmt.Errorf("upgrading cluster %s: %w", name, err)
		}
		other.Close()
	}
	return nil
}

// recoverLogs reads each log's identity, zone and year from the sources table.
func (c *cluster) recoverLogs() error {
	c.catalog = new(catalog.Catalog)
	for _, file := range c.Files(schemas.Sources.Table) {
		err := load.Scan(schemas.Sources, file, load.Query{}, func(source *schemas.Source) error {
			if source.SourceID != "" {
				c.catalog.Add(catalog.LogOf(source))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// recoverFromEvents forgets how far each log was read, and finds in the events
// what reading the logs again would not tell.
func (c *cluster) recoverFromEvents(ctx context.Context) error {
	c.catalog.Forget()
	logs := c.catalog.Index()
	query := load.Query{Columns: []string{"event_time", "slurm_cluster", "source_id", "source_provisional", "source_copies"}}
	for _, file := range c.Files(schemas.Events.Table) {
		err := load.Scan(schemas.Events, file, query, func(event *schemas.Event) error {
			if event.SlurmCluster != "" && !event.SourceProvisional.Value() && !strings.EqualFold(c.catalog.SlurmCluster, c.Name()) {
				c.catalog.SlurmCluster = strings.ToLower(event.SlurmCluster)
			}
			if event.SourceProvisional.Value() {
				day := calendar.DayOf(event.EventTime)
				for _, id := range append(event.SourceCopies, event.SourceID) {
					if log := logs.WithID(id); log != nil {
						log.MonthOf(day.Month()).MarkProvisional(day)
					}
				}
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
