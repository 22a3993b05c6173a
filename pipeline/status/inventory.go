package status

import (
	"context"
	"slices"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/repair"
)

// FillInventories works out the inventory of each cluster whose manifest has none, because
// it is lost or an earlier release wrote it. clusters are all those of a lake.
func FillInventories(ctx context.Context, clusters []*load.Cluster) (err error) {
	if !slices.ContainsFunc(clusters, (*load.Cluster).LacksInventory) {
		return nil
	}
	catalogs := make([]*catalog.Catalog, len(clusters))
	for i, c := range clusters {
		if catalogs[i], err = repair.CatalogOf(ctx, c); err != nil {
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
