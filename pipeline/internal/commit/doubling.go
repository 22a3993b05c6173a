package commit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/repair"
	"github.com/joblake/joblake/pipeline/internal/work"
)

// ErrDoubling refuses a run that would have the same jobs billed in two clusters.
var ErrDoubling = errors.New("nothing was loaded")

// compareWithOthers notes which of the cluster's logs other clusters hold too, as earlier
// releases allowed. It refuses a commit that would add to those.
func compareWithOthers(ctx context.Context, c *work.Cluster, in Input) error {
	c.Catalog.Doubled = nil
	for _, name := range c.Lake.Clusters() {
		if name == c.Name() {
			continue
		}
		other, err := repair.InspectCatalog(ctx, c.Lake, name)
		if err != nil {
			return err
		}
		twins := catalog.NewTwins(other)
		for _, change := range in.Parsed.Changes {
			if isNewlyShared(twins, change) {
				return fmt.Errorf("%w, because cluster %s already holds the records of %s, which would be billed twice; "+
					"give --cluster %[2]s, or first take them out with etl unload --cluster %[2]s", ErrDoubling, name, change.Log.Path)
			}
		}
		if taken := c.Catalog.SlurmCluster; taken != c.SlurmClusterBefore && taken != "" && taken == other.SlurmCluster && !in.Request.Force {
			return fmt.Errorf("%w, because the logs are of the Slurm cluster %s, which cluster %s holds, so jobs could be billed twice; "+
				"give --cluster %[3]s or, if two Slurm clusters share that name, add --force once", ErrDoubling, taken, name)
		}
		c.Catalog.Doubled = append(c.Catalog.Doubled, twins.Doubled(c.Catalog, name)...)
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
