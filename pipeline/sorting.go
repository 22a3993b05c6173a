package pipeline

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/repair"
)

// A run without a cluster sorts records into the lake's clusters by the Slurm
// cluster that they name. It loads those clusters one after another, each from
// the same files, and each leaves the other names' records alone.

// sorting is what such a run knows of the lake's clusters.
type sorting struct {
	*Work
	// holders gives the lake's cluster for each Slurm cluster that it holds.
	holders map[string]string
}

// noSlurmCluster is a name that no record gives.
const noSlurmCluster = ","

// sortIntoClusters loads the records of each Slurm cluster. names holds those
// that the logs name, if that is known.
func (w *Work) sortIntoClusters(ctx context.Context, names []string) (Summary, error) {
	s := sorting{Work: w, holders: map[string]string{}}
	total := newSummary(w.Lake, w.options.DryRun)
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
		summary, named, err := s.load(ctx, queue[i])
		if errors.Is(err, parse.ErrUnnamedRecords) || err == nil && len(named) == 0 {
			return total, UsageErrorf("the lake has several clusters (%s); choose one with --cluster", strings.Join(w.Lake.Clusters(), ", "))
		}
		if err != nil || slices.Contains(named, queue[i]) {
			total.addCluster(summary)
		}
		if err != nil {
			return total, err
		}
		for _, name := range named {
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
	for _, name := range s.Lake.Clusters() {
		held, knownFiles, err := s.inspect(ctx, name)
		if err != nil {
			return "", err
		}
		if other, isHeld := s.holders[held]; isHeld && !strings.EqualFold(name, held) {
			if !strings.EqualFold(other, held) {
				return "", UsageErrorf("the clusters %s and %s both hold records of %s; choose one with --cluster", other, name, held)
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
	known, err := repair.InspectCatalog(ctx, s.Lake, name)
	if err != nil {
		return "", 0, err
	}
	for _, archive := range s.options.Archives {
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
// It also returns all names that the logs give.
func (s *sorting) load(ctx context.Context, slurmCluster string) (_ Summary, named []string, _ error) {
	one := s.On(cmp.Or(s.holders[slurmCluster], slurmCluster))
	one.slurm = parse.SlurmChoice{Sorted: slurmCluster}
	if slurmCluster == noSlurmCluster {
		one.options.DryRun = true // It only finds out the names.
	} else if !clusterName.MatchString(one.options.Cluster) {
		return one.Summary, nil, UsageErrorf("the Slurm cluster %q cannot be the name of a cluster in the lake; load its logs alone, with --cluster", slurmCluster)
	}
	parsed, err := one.loadCluster(ctx)
	if parsed != nil {
		named = parsed.SlurmClusters
	}
	return one.Summary, named, err
}

// isForOtherClusters reports whether the cluster that the work is on takes none of the parsed records.
func (w *Work) isForOtherClusters(parsed *parse.Output) bool {
	return parsed.MustSort || w.slurm.Sorted != "" && !slices.Contains(parsed.SlurmClusters, w.slurm.Sorted)
}
