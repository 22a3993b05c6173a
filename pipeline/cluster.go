package pipeline

import (
	"fmt"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
)

// cluster is a cluster of the lake that is open for work.
type cluster struct {
	*load.Cluster
	lake    *load.Lake
	catalog *catalog.Catalog
	runner  task.Runner
	sizes   task.Sizes
	// wasNew says that this run put the cluster into the lake.
	wasNew bool
	// needsRewrite has the next commit write every file and fold every job again.
	needsRewrite bool
	rules        policy.Rules
	// needsSweep has the next commit hold every stored row to the rules.
	needsSweep bool
	// lostFiles must be put back by that commit.
	lostFiles []lostFile
	// slurmClusterBefore is the name that the cluster held when it was opened.
	slurmClusterBefore string
	// commits counts those that this run has made.
	commits int
	now     func() time.Time
	// scratchDir, if set, is removed by Close.
	scratchDir string
}

func newCluster(lake *load.Lake, opened *load.Cluster, options Options) (*cluster, error) {
	c := &cluster{Cluster: opened, lake: lake, now: options.now, sizes: options.sizes.task, wasNew: opened.IsNew()}
	scratch, err := c.prepareScratch(options)
	if err != nil {
		return nil, fmt.Errorf("cannot make the scratch folder: %w", err)
	}
	spills := spill.NewStore(scratch, options.sizes.residentBytes, options.sizes.segmentBytes)
	spills.KeepFiles = options.Spread != ""
	c.runner = task.Runner{Spills: spills, Disk: options.disk, Workers: options.Workers, Isolate: options.isolateTasks}
	return c, nil
}

// Close removes the scratch folder and releases the lock.
func (c *cluster) Close() {
	if c.scratchDir != "" {
		_ = c.removeScratch() // The next run tries again.
	}
	c.Cluster.Close()
}
