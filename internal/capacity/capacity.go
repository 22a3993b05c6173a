// Package capacity says what clusters had to offer in any span of time: their size, their
// downtime and their idle reservations, from the table capacity and from capacity.csv.
// For Slurm these are the figures of sreport.
//
// [Read] gives the sizes. The rest depends on what ran, so it comes from a [Tally] of all jobs.
package capacity

import (
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

// Amounts is resources times the seconds for which they were there, down, or reserved and
// idle. Each is NULL if it is not known for all of the span.
type Amounts struct {
	CoreSeconds, GPUSeconds                  schemas.Float
	DownCoreSeconds, IdleReservedCoreSeconds schemas.Float
}

// Clusters is what is known of the capacity of a question's clusters, in its period.
type Clusters struct {
	period span
	byName map[string]*cluster
}

// cluster is one of [Clusters].
type cluster struct {
	sizes
	slurm slurmRecords
}

// Read returns nil if neither the lake nor file, which may be nil, says anything of capacity.
func Read(q query.Question, file *site.Capacity) (*Clusters, error) {
	all := &Clusters{period: spanOf(q.Period.From(), q.Period.Until()), byName: map[string]*cluster{}}
	for _, stored := range q.Chosen() {
		records, err := readRecords(q, stored)
		if err != nil {
			return nil, err
		}
		typed := typedRows(file, stored.Name(), q.Period.Zone)
		if len(typed) > 0 || !records.isEmpty() {
			all.byName[stored.Name()] = &cluster{sizes: newSizes(typed, records.sizes), slurm: records}
		}
	}
	if file == nil && len(all.byName) == 0 {
		return nil, nil
	}
	return all, nil
}

// Queues returns those of a cluster that capacity.csv gives a size, in order.
func (c *Clusters) Queues(cluster string) []string {
	if known := c.byName[cluster]; known != nil {
		return slices.Sorted(maps.Keys(known.byQueue))
	}
	return nil
}

// Size returns the cores and GPUs of a whole cluster, or of some of its queues together. The other amounts are NULL.
func (c *Clusters) Size(cluster string, from, until schemas.Time, queues ...string) Amounts {
	known := c.byName[cluster]
	if known == nil {
		return Amounts{}
	}
	cores, gpus := known.levels(queues)
	return Amounts{CoreSeconds: cores.seconds(spanOf(from, until)), GPUSeconds: gpus.seconds(spanOf(from, until))}
}

// Has reports whether a cluster, or one of its queues, was meant to have any cores and any GPUs in a span.
// Only hours on those can fill a capacity.
func (c *Clusters) Has(cluster string, from, until schemas.Time, queues ...string) (cores, gpus bool) {
	known := c.byName[cluster]
	if known == nil {
		return false, false
	}
	coreLevel, gpuLevel := known.levels(queues)
	return coreLevel.isInstalled(spanOf(from, until)), gpuLevel.isInstalled(spanOf(from, until))
}

// Largest returns the most cores and nodes that a cluster had at one time in a span.
func (c *Clusters) Largest(cluster string, from, until schemas.Time) (cores, nodes schemas.Int) {
	known := c.byName[cluster]
	if known == nil {
		return cores, nodes
	}
	return known.cores.largest(spanOf(from, until)), known.nodes.largest(spanOf(from, until))
}

// Dumped says how much sacctmgr has told of a cluster.
type Dumped struct {
	// Any is false if no downtime or reservation can be known.
	Any bool
	// LacksMaintenance says that downtime may leave out maintenance reservations, because the dumps
	// made by hand have no reservations, or not their flags.
	LacksMaintenance bool
}

// Dumped returns how much sacctmgr has told of a cluster.
func (c *Clusters) Dumped(cluster string) Dumped {
	known := c.byName[cluster]
	if known == nil {
		return Dumped{}
	}
	return Dumped{Any: !known.slurm.isEmpty(), LacksMaintenance: known.slurm.lacksMaintenance}
}
