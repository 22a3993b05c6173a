package pipeline

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

func (r *clusterRun) openCluster(lake *load.Lake, name string) (*load.Cluster, error) {
	if r.DryRun {
		return lake.Inspect(name)
	}
	return lake.Lock(name)
}

// openForChange opens a lake that exists and is not empty.
func openForChange(options Options) (*load.Lake, error) {
	if _, err := load.Open(options.Lake); err != nil {
		return nil, err
	}
	lake, err := load.Prepare(options.Lake, transform.FoldVersion, options.disk)
	if err == nil && len(lake.Clusters()) == 0 {
		return nil, fmt.Errorf("the lake at %s is empty; load it with etl run", options.Lake)
	}
	return lake, err
}

// lock opens a cluster and brings it into a state that a run can build on.
func (r *clusterRun) lock(ctx context.Context, lake *load.Lake, name string) (_ *cluster, err error) {
	opened, err := r.openCluster(lake, name)
	if err != nil {
		return nil, err
	}
	c, err := newCluster(lake, opened, r.Options)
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
	if c.IsHalfCommitted() && r.DryRun {
		return fmt.Errorf("a commit to cluster %s was interrupted; a run without --dry-run will finish it", c.Name())
	}
	if err := c.readPolicy(); err != nil {
		return err
	}
	if c.wasNew {
		// Empty tables come first, so that the lake opens however the run ends.
		c.catalog, c.needsSweep = new(catalog.Catalog), false
		return commit.Run(ctx, commit.Input{Cluster: c.Cluster, Catalog: c.catalog, Now: c.now()})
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
		eventsByDay, err := c.recoverFromEvents(ctx)
		if err != nil {
			return err
		}
		if c.lostFiles, err = c.findLostFiles(ctx, eventsByDay); err != nil {
			return err
		}
	}
	c.slurmClusterBefore = c.catalog.SlurmCluster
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

// finishOthers upgrades the other clusters that an earlier release wrote, so that all
// files of a table have one schema. It also finishes what was stopped in them, since
// no run may ever come for a cluster that is retired.
func (r *clusterRun) finishOthers(ctx context.Context, lake *load.Lake) error {
	for _, name := range lake.Clusters() {
		if name == r.Cluster || r.DryRun {
			continue
		}
		isOutdated, isUnfinished := lake.NeedsFinishing(name)
		if !isOutdated && !isUnfinished {
			continue
		}
		other, err := r.lock(ctx, lake, name)
		switch {
		case errors.Is(err, ErrLocked) && !isOutdated:
			continue // Its own run is at work.
		case err != nil:
			return fmt.Errorf("bringing cluster %s up to date: %w", name, err)
		case other.wasNew:
			err = other.Drop() // It was being unloaded.
		}
		other.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// recoverLogs reads each log's identity, zone and year from the sources table.
func (c *cluster) recoverLogs() error {
	c.catalog = new(catalog.Catalog)
	positions := map[string]int{}
	for _, file := range c.Files(schemas.Sources.Table) {
		err := load.Scan(schemas.Sources, file, load.Query{}, func(source *schemas.Source) error {
			log := catalog.LogOf(source)
			// Where files of several commits have come together, the longer log is the later.
			switch at, isKnown := positions[log.ID]; {
			case log.ID == "":
			case !isKnown:
				positions[log.ID] = c.catalog.Add(log)
			case log.Content.Bytes > c.catalog.Logs[at].Content.Bytes:
				c.catalog.Set(at, log)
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
// what reading the logs again would not tell. It counts the events of each day.
func (c *cluster) recoverFromEvents(ctx context.Context) (map[calendar.Day]int64, error) {
	eventsByDay := map[calendar.Day]int64{}
	c.catalog.Forget()
	logs := c.catalog.Index()
	query := load.Query{Columns: []string{"event_time", "slurm_cluster", "source_id", "source_provisional", "source_copies"}}
	for _, file := range c.Files(schemas.Events.Table) {
		err := load.Scan(schemas.Events, file, query, func(event *schemas.Event) error {
			eventsByDay[calendar.DayOf(event.EventTime)]++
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
			return nil, err
		}
	}
	return eventsByDay, nil
}
