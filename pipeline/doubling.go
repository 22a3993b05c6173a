package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
)

// errDoubling refuses a run that would have the same jobs billed in two clusters.
var errDoubling = errors.New("nothing was loaded")

// compareWithOthers notes which of the cluster's logs other clusters hold too, as earlier
// releases allowed. It refuses an update that would add to those.
func (c *cluster) compareWithOthers(ctx context.Context, u update) error {
	c.catalog.Doubled = nil
	for _, name := range c.lake.Clusters() {
		if name == c.Name() {
			continue
		}
		other, err := inspectCatalog(ctx, c.lake, name)
		if err != nil {
			return err
		}
		twins := catalog.NewTwins(other)
		for _, change := range u.parsed.Changes {
			if isNewlyShared(twins, change) {
				return fmt.Errorf("%w, because cluster %s already holds the records of %s, which would be billed twice; "+
					"give --cluster %[2]s, or first take them out with etl unload --cluster %[2]s", errDoubling, name, change.Log.Path)
			}
		}
		if taken := c.catalog.SlurmCluster; taken != c.slurmClusterBefore && taken != "" && taken == other.SlurmCluster && !u.force {
			return fmt.Errorf("%w, because the logs are of the Slurm cluster %s, which cluster %s holds, so jobs could be billed twice; "+
				"give --cluster %[3]s or, if two Slurm clusters share that name, add --force once", errDoubling, taken, name)
		}
		c.catalog.Doubled = append(c.catalog.Doubled, twins.Doubled(c.catalog, name)...)
	}
	return nil
}

func isNewlyShared(twins *catalog.Twins, change catalog.Change) bool {
	var before []calendar.Month
	if change.Before != nil {
		before = twins.SharedMonths(change.Before, calendar.Never)
	}
	return slices.ContainsFunc(twins.SharedMonths(change.Log, change.Window), func(month calendar.Month) bool {
		return !slices.Contains(before, month)
	})
}

// inspectCatalog returns the catalog of a cluster that is not locked.
func inspectCatalog(ctx context.Context, lake *load.Lake, name string) (*catalog.Catalog, error) {
	opened, err := lake.Inspect(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return catalogOf(ctx, opened)
}

// catalogOf returns a cluster's catalog or, if that is lost, what its tables tell of it.
func catalogOf(ctx context.Context, opened *load.Cluster) (*catalog.Catalog, error) {
	if known, err := catalog.Decode(opened.State()); err == nil {
		return known, nil
	}
	c := &cluster{Cluster: opened}
	if err := c.recoverLogs(); err != nil {
		return nil, err
	}
	_, err := c.recoverFromEvents(ctx)
	return c.catalog, err
}

// FillInventories works out the inventory of each cluster whose manifest has none, because
// it is lost or an earlier release wrote it. clusters are all those of a lake.
func FillInventories(ctx context.Context, clusters []*load.Cluster) (err error) {
	if !slices.ContainsFunc(clusters, (*load.Cluster).LacksInventory) {
		return nil
	}
	catalogs := make([]*catalog.Catalog, len(clusters))
	for i, c := range clusters {
		if catalogs[i], err = catalogOf(ctx, c); err != nil {
			return err
		}
		catalogs[i].Doubled = nil
	}
	for i, other := range clusters {
		twins := catalog.NewTwins(catalogs[i])
		for k, own := range catalogs {
			if k != i {
				own.Doubled = append(own.Doubled, twins.Doubled(own, other.Name())...)
			}
		}
	}
	for i, c := range clusters {
		c.AssumeInventory(catalogs[i].Inventory(time.Now()))
	}
	return nil
}
