// Package pipeline turns archives of HTCondor and Slurm logs into a lake of
// Parquet tables, and checks on that lake.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/transform"
)

var (
	// ErrLocked is returned while another run holds the cluster.
	ErrLocked = load.ErrLocked
	// ErrNoLogs is returned, with a full summary, if the archives hold no log,
	// old or new. A lost mount must not look like a quiet night.
	ErrNoLogs = errors.New("found no HTCondor or Slurm log")
)

// run is one call of Run.
type run struct {
	settings
	summary  Summary
	started  time.Time
	progress sync.Mutex
}

// Run loads what is new in the archives into the lake.
//
// A file that cannot be read is listed in the summary and is not an error.
// After an error or a cancellation the lake is consistent, and the next run
// completes the work.
func Run(ctx context.Context, options Options) (Summary, error) {
	settings, err := options.validate()
	if err != nil {
		return Summary{}, err
	}
	r := &run{settings: settings, started: settings.now()}
	r.summary = Summary{DryRun: r.DryRun, Timezones: map[string]int{}, Failures: []Failure{}, Warnings: []string{}, JobsRefused: []string{}}
	lake, err := load.Prepare(r.Lake, transform.FoldVersion, r.disk)
	if err != nil {
		return r.summary, err
	}
	r.Cluster, err = chooseCluster(lake, r.Cluster)
	if err != nil {
		return r.summary, err
	}
	r.summary.Lake, r.summary.Cluster = lake.Dir(), r.Cluster

	files, locked, err := r.open(ctx, lake)
	if locked == nil {
		return r.summary, err
	}
	defer locked.Close()
	if err == nil {
		err = r.load(ctx, locked, files)
	}
	err = r.recordRun(locked, err)
	return r.summary, err
}

func chooseCluster(lake *load.Lake, asked string) (string, error) {
	names := lake.Clusters()
	switch {
	case asked != "":
		return asked, nil
	case len(names) == 0:
		return "default", nil
	case len(names) == 1:
		return names[0], nil
	default:
		return "", usageErrorf("the lake has several clusters (%s); choose one with --cluster", strings.Join(names, ", "))
	}
}

// open finds the files and locks the cluster. On a quiet night these two are
// the whole run, so they overlap; but no lake is made before the archives have
// been found.
func (r *run) open(ctx context.Context, lake *load.Lake) (files []extract.File, locked *cluster, err error) {
	var walk errgroup.Group
	walk.Go(func() (err error) {
		search := extract.Search{Roots: r.Archives, Include: r.Include, Exclude: r.Exclude, Lake: lake.Dir(), Workers: r.Workers}
		files, err = extract.Walk(ctx, search)
		if errors.Is(err, extract.ErrBadGlob) {
			return &UsageError{err}
		}
		return err
	})
	if !slices.Contains(lake.Clusters(), r.Cluster) {
		if err := walk.Wait(); err != nil {
			return nil, nil, err
		}
	}
	err = r.upgradeOthers(ctx, lake)
	if err == nil {
		locked, err = r.lock(ctx, lake, r.Cluster)
	}
	err = cmp.Or(walk.Wait(), err)
	return files, locked, err
}

func (r *run) advance(stage *Progress, done int64) {
	if r.Progress == nil {
		return
	}
	r.progress.Lock()
	defer r.progress.Unlock()
	stage.Done = min(stage.Done+done, stage.Total)
	r.Progress(*stage)
}

// warnOfEmptyArchives names a mount that is lost while others are not.
func (r *run) warnOfEmptyArchives() {
	for _, archive := range r.Archives {
		// O_DIRECTORY, because opening a pipe would wait for a writer.
		folder, err := os.OpenFile(archive, os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err != nil {
			continue
		}
		if names, _ := folder.Readdirnames(1); len(names) == 0 {
			r.summary.warnf("%s is empty; is it mounted?", archive)
		}
		folder.Close()
	}
}
