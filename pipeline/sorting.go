package pipeline

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/parse"
)

// A run without a cluster sorts records into the lake's clusters by the Slurm
// cluster that they name. It loads those clusters one after another, each from
// the same files, and each leaves the other names' records alone.

// sorting is what such a run knows of the lake's clusters.
type sorting struct {
	*run
	lake *load.Lake
	// holders gives the lake's cluster for each Slurm cluster that it holds.
	holders map[string]string
}

// noSlurmCluster is a name that no record gives.
const noSlurmCluster = ","

// sortIntoClusters loads the records of each Slurm cluster. names holds those
// that the logs name, if that is known.
func (r *run) sortIntoClusters(ctx context.Context, lake *load.Lake, names []string) (Summary, error) {
	s := sorting{run: r, lake: lake, holders: map[string]string{}}
	total := r.newSummary(lake)
	likeliest, err := s.findHolders(ctx)
	if err != nil {
		return total, err
	}
	// Whichever name comes first, its files tell the others. The cluster that
	// knows most of them has the least to read.
	queue := names
	if len(queue) == 0 {
		queue = []string{likeliest}
	}
	for i := 0; i < len(queue); i++ {
		one, err := s.load(ctx, queue[i])
		if errors.Is(err, parse.ErrUnnamedRecords) || err == nil && len(one.slurmClusters) == 0 {
			return total, usageErrorf("the lake has several clusters (%s); choose one with --cluster", strings.Join(lake.Clusters(), ", "))
		}
		if err != nil || slices.Contains(one.slurmClusters, queue[i]) {
			total.addCluster(one.summary)
		}
		if err != nil {
			return total, err
		}
		for _, name := range one.slurmClusters {
			if !slices.Contains(queue, name) {
				queue = append(queue, name)
			}
		}
	}
	return total, nil
}

// findHolders returns the held name whose cluster knows most files of the archives.
func (s *sorting) findHolders(ctx context.Context) (likeliest string, err error) {
	likeliest, mostFiles := noSlurmCluster, -1
	for _, name := range s.lake.Clusters() {
		held, knownFiles, err := s.inspect(ctx, name)
		if err != nil {
			return "", err
		}
		if other, isHeld := s.holders[held]; isHeld && !strings.EqualFold(name, held) {
			if !strings.EqualFold(other, held) {
				return "", usageErrorf("the clusters %s and %s both hold records of %s; choose one with --cluster", other, name, held)
			}
			continue
		}
		if held != "" {
			s.holders[held] = name
		}
		if held != "" && knownFiles > mostFiles {
			likeliest, mostFiles = held, knownFiles
		}
	}
	return likeliest, nil
}

// inspect returns the Slurm cluster that a cluster holds, and how many files it knows in the archives.
func (s *sorting) inspect(ctx context.Context, name string) (held string, knownFiles int, err error) {
	known, err := inspectCatalog(ctx, s.lake, name)
	if err != nil {
		return "", 0, err
	}
	for _, archive := range s.Archives {
		root, _ := filepath.Abs(archive) // If this fails, so does the search.
		for _, file := range known.Files {
			if strings.HasPrefix(file.Path, root) {
				knownFiles++
			}
		}
	}
	return known.SlurmCluster, knownFiles, nil
}

// load loads the records of one Slurm cluster into the cluster that holds it, or else one of its name.
func (s *sorting) load(ctx context.Context, slurmCluster string) (*clusterRun, error) {
	one := s.forCluster(s.lake, cmp.Or(s.holders[slurmCluster], slurmCluster), parse.SlurmChoice{Sorted: slurmCluster})
	if slurmCluster == noSlurmCluster {
		one.DryRun = true // It only finds out the names.
	} else if !clusterName.MatchString(one.Cluster) {
		return one, usageErrorf("the Slurm cluster %q cannot be the name of a cluster in the lake; load its logs alone, with --cluster", slurmCluster)
	}
	return one, one.do(ctx, s.lake)
}
