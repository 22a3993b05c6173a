// Package work holds what the steps of a run have in common: the cluster that they work on,
// and its scratch folder.
package work

import (
	"cmp"
	"fmt"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
)

// Cluster is a cluster of the lake that is open for work.
type Cluster struct {
	*load.Cluster
	Lake    *load.Lake
	Catalog *catalog.Catalog
	Rules   policy.Rules
	Runner  task.Runner
	// NeedsRewrite has the next commit write every file and fold every job again.
	NeedsRewrite bool
	// NeedsSweep has the next commit hold every stored row to the rules.
	NeedsSweep bool
	// SlurmClusterBefore is the name of the Slurm cluster that the last commit held.
	SlurmClusterBefore string

	// scratchDir, if set, is removed by Close.
	scratchDir string
}

// Settings says how the work is done.
type Settings struct {
	Workers int
	// Scratch is the folder for the rows that pass between tasks, or empty for one in the lake.
	Scratch string
	// IsSpread says that other processes will run the tasks.
	IsSpread bool
	Hooks
}

// Hooks are what only tests set. They fail the disk, make small inputs spill and split
// like large ones, treat each task as a process, and let files age.
type Hooks struct {
	Disk    load.Disk
	Sizes   task.Sizes
	Isolate bool
	Now     func() time.Time
}

// FillDefaults sets those that no test has set.
func (h *Hooks) FillDefaults() {
	h.Disk = cmp.Or[load.Disk](h.Disk, load.SystemDisk{})
	h.Sizes = cmp.Or(h.Sizes, task.DefaultSizes)
	if h.Now == nil {
		h.Now = time.Now
	}
}

// Open gives a cluster that is locked or inspected a scratch folder and a runner. It takes
// over the closing of that cluster.
func Open(lake *load.Lake, opened *load.Cluster, settings Settings) (*Cluster, error) {
	c := &Cluster{Cluster: opened, Lake: lake}
	scratch, err := c.prepareScratch(settings)
	if err != nil {
		opened.Close()
		return nil, fmt.Errorf("cannot make the scratch folder: %w", err)
	}
	spills := spill.NewStore(scratch, settings.Sizes.ResidentBytes, settings.Sizes.SegmentBytes)
	spills.KeepFiles = settings.IsSpread
	c.Runner = task.Runner{Spills: spills, Sizes: settings.Sizes, Disk: settings.Disk, Workers: settings.Workers, Isolate: settings.Isolate}
	return c, nil
}

// ReadRules takes the lake's policy. A cluster that may not keep to it is swept by its next commit.
func (c *Cluster) ReadRules() error {
	stored, isPending, err := c.ReadPolicy()
	c.Rules, c.NeedsSweep = policy.RulesOf(stored, c.Name()), isPending
	return err
}

// Layout returns the file ranges of events, jobs or attempts, with none selected.
func (c *Cluster) Layout(table *schemas.Table) (*layout.Layout, error) {
	return layout.Of(c.Files(table))
}

// Close removes the scratch folder and releases the lock.
func (c *Cluster) Close() {
	if c.scratchDir != "" {
		_ = c.removeScratch() // The next run tries again.
	}
	c.Cluster.Close()
}
