// Package pipeline turns archives of HPC scheduler logs into a lake of
// Parquet tables, and checks on that lake.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spread"
	"github.com/joblake/joblake/transform"
)

var (
	// ErrLocked is returned while another run holds the cluster.
	ErrLocked = load.ErrLocked
	// ErrNoLogs is returned, with a full summary, if the archives hold no log,
	// old or new. A lost mount must not look like a quiet night.
	ErrNoLogs = errors.New("found no scheduler's log")
)

// run is one call of Run.
type run struct {
	settings
	started  time.Time
	streams  streams
	progress sync.Mutex
	// coordinators has one for each cluster whose tasks are spread.
	coordinators []*spread.Coordinator
}

// clusterRun is a run's work on one cluster. Nearly every run has only one.
type clusterRun struct {
	*run
	// These hide the run's own.
	Cluster string
	DryRun  bool

	slurm   parse.SlurmChoice
	summary Summary
	// doubtExample describes the first job in doubt.
	doubtExample string
	// slurmClusters holds the names in the logs, once they are parsed.
	slurmClusters []string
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
	settings.Scratch, err = makeScratchParent(settings.Scratch)
	if err != nil {
		return Summary{}, err
	}
	r, cpuSecondsBefore := &run{settings: settings, started: settings.now()}, spread.CPUSeconds()
	defer r.streams.close()
	summary, err := r.loadClusters(ctx)
	r.summarizeSpread(&summary, cpuSecondsBefore)
	return summary, err
}

func (r *run) loadClusters(ctx context.Context) (Summary, error) {
	lake, err := load.Prepare(r.Lake, transform.FoldVersion, r.disk)
	if err != nil {
		return Summary{}, err
	}
	name, existing := r.Cluster, lake.Clusters()
	switch {
	case name != "":
	case len(existing) == 0:
		name = "default"
	case len(existing) == 1:
		name = existing[0]
	default:
		return r.sortIntoClusters(ctx, lake, nil)
	}
	only := r.forCluster(lake, name, parse.SlurmChoice{MaySort: r.Cluster == "", MayRename: r.Replace && r.Force})
	err = only.do(ctx, lake)
	if several, ok := errors.AsType[*parse.SeveralClustersError](err); ok && several.CanSort {
		return r.sortIntoClusters(ctx, lake, several.Names)
	}
	return only.summary, err
}

func (r *run) forCluster(lake *load.Lake, name string, slurm parse.SlurmChoice) *clusterRun {
	summary := r.newSummary(lake)
	summary.Cluster, summary.Clusters = name, []string{name}
	return &clusterRun{run: r, Cluster: name, DryRun: r.DryRun, slurm: slurm, summary: summary}
}

func (r *clusterRun) do(ctx context.Context, lake *load.Lake) error {
	files, locked, err := r.open(ctx, lake)
	if locked == nil {
		return err
	}
	defer locked.Close()
	if err == nil {
		err = r.load(ctx, locked, files)
	}
	if count := r.summary.JobsInDoubt; count > 0 {
		r.summary.warnf("%s in doubt, such as %s; see the column jobs.doubts, and etl job for what to do",
			english.Plural(int(count), "job is", "jobs are"), r.doubtExample)
	}
	if errors.Is(err, errNoRecordsOfCluster) {
		return nil
	}
	locked.keepScratchAfter(err, r.DryRun)
	return r.recordRun(locked, err)
}

func (r *clusterRun) addOutcome(done outcome) {
	r.summary.addOutcome(done)
	r.doubtExample = cmp.Or(r.doubtExample, done.DoubtExample)
}

// open finds the files and locks the cluster. On a quiet night these two are
// the whole run, so they overlap; but no lake is made before the archives have
// been found.
func (r *clusterRun) open(ctx context.Context, lake *load.Lake) (files []extract.File, locked *cluster, err error) {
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
	err = r.finishOthers(ctx, lake)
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
func (r *clusterRun) warnOfEmptyArchives() {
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
