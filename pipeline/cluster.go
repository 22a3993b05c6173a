package pipeline

import (
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
)

// cluster is a cluster of the lake that is open for work.
type cluster struct {
	*load.Cluster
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
}

func newCluster(opened *load.Cluster, options Options) (*cluster, error) {
	scratch, err := opened.ScratchDir()
	spills := spill.NewStore(scratch, options.sizes.residentBytes, options.sizes.segmentBytes)
	runner := task.Runner{Spills: spills, Disk: options.disk, Workers: options.Workers, Isolate: options.isolateTasks}
	return &cluster{Cluster: opened, runner: runner, sizes: options.sizes.task, wasNew: opened.IsNew()}, err
}
