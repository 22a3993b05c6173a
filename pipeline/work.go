package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spread"
	"github.com/joblake/joblake/transform"
)

// Work is what one command does to a lake.
type Work struct {
	Lake    *load.Lake
	Summary Summary

	// options is complete. Its Cluster is the one that the summary is of.
	options Options
	slurm   parse.SlurmChoice
	run     *run
}

// run is what the work on several clusters has in common.
type run struct {
	started  time.Time
	streams  streams
	progress sync.Mutex
	// coordinators has one for each cluster whose tasks are spread.
	coordinators []*spread.Coordinator
}

func newWork(options Options) (*Work, error) {
	run := &run{started: options.Hooks.Now()}
	lake, err := load.Prepare(options.Lake, transform.FoldVersion, options.Hooks.Disk)
	if err != nil {
		return nil, err
	}
	return &Work{Lake: lake, Summary: newSummary(lake, options.DryRun), options: options, run: run}, nil
}

// Begin begins work on a lake that exists and is not empty. Of the options, it takes Lake, DryRun and Workers.
func Begin(options Options) (*Work, error) {
	options.fillDefaults()
	if _, err := load.Open(options.Lake); err != nil {
		return nil, err
	}
	w, err := newWork(options)
	if err == nil && len(w.Lake.Clusters()) == 0 {
		return nil, fmt.Errorf("the lake at %s is empty; load it with etl run", options.Lake)
	}
	return w, err
}

// On returns the part of the work that is on one cluster, with a summary of its own.
func (w *Work) On(cluster string) *Work {
	part := *w
	part.options.Cluster = cluster
	part.Summary = newSummary(w.Lake, w.options.DryRun)
	part.Summary.Cluster, part.Summary.Clusters = cluster, []string{cluster}
	return &part
}

// FinishOthers upgrades the other clusters that an earlier release wrote, so that all
// files of a table have one schema. It also finishes what was stopped in them, since
// no run may ever come for a cluster that is retired.
func (w *Work) FinishOthers(ctx context.Context) error {
	for _, name := range w.Lake.Clusters() {
		if name == w.options.Cluster || w.options.DryRun {
			continue
		}
		isOutdated, isUnfinished := w.Lake.NeedsFinishing(name)
		if !isOutdated && !isUnfinished {
			continue
		}
		other, err := w.Open(ctx, name)
		if errors.Is(err, ErrLocked) && !isOutdated {
			continue // Its own run is at work.
		}
		if err != nil {
			return fmt.Errorf("bringing cluster %s up to date: %w", name, err)
		}
		err = other.dropIfUnused() // It was being unloaded.
		other.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
