package parse

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/pipeline/internal/catalog"
)

// hints holds what some files of a run say about how to read others. A file
// that was read against a hint is read again, so no row depends on which task
// had which file.
type hints struct {
	// Years holds the earliest year guessed for the logs that have one first
	// line. Copying a log can only make its modification time later.
	Years map[uint64]int
	// OnlySlurmCluster, if set, leaves out the records that name another.
	OnlySlurmCluster string
	// NewLogs holds the hashes of contents that are new logs although they start
	// with a known one, because a file with an earlier path continues that.
	NewLogs map[string]bool
}

func newHints(in Input) hints {
	if strings.EqualFold(in.Catalog.SlurmCluster, in.Cluster) {
		return hints{OnlySlurmCluster: in.Catalog.SlurmCluster}
	}
	return hints{}
}

// parsedLogs yields each log that was parsed, with the position of its file.
func parsedLogs(files []openedFile) iter.Seq2[int, *logResult] {
	return func(yield func(int, *logResult) bool) {
		for position, file := range files {
			for i := range file.result.Logs {
				if log := &file.result.Logs[i]; log.Pass != 0 && !yield(position, log) {
					return
				}
			}
		}
	}
}

// updated returns the hints that follow from the results, and the positions of
// the files that were read against them.
func (h hints) updated(files []openedFile, in Input) (next hints, stale []int, err error) {
	next = hints{Years: map[uint64]int{}, OnlySlurmCluster: h.OnlySlurmCluster, NewLogs: map[string]bool{}}
	maps.Copy(next.Years, h.Years)
	maps.Copy(next.NewLogs, h.NewLogs)
	slurmClusters, continuations := map[string]bool{}, map[int]string{}
	for _, result := range parsedLogs(files) {
		log := result.Log
		if earliest, ok := next.Years[log.FirstLineHash]; result.YearIsOwnGuess && (!ok || log.Year < earliest) {
			next.Years[log.FirstLineHash] = log.Year
		}
		for _, name := range result.SlurmClusters {
			slurmClusters[name] = true
		}
		switch first, isContinued := continuations[result.Known]; {
		case result.Known == catalog.NoMatch:
		case !isContinued:
			continuations[result.Known] = log.Content.Hash
		case first != log.Content.Hash:
			next.NewLogs[log.Content.Hash] = true
		}
	}
	if err := next.chooseSlurmCluster(slurmClusters, in); err != nil {
		return hints{}, nil, err
	}
	for position, result := range parsedLogs(files) {
		if next.contradicts(result) {
			stale = append(stale, position)
		}
	}
	return next, slices.Compact(stale), nil
}

func (h *hints) contradicts(result *logResult) bool {
	isOtherCluster := func(name string) bool { return h.OnlySlurmCluster != "" && name != h.OnlySlurmCluster }
	return result.YearIsOwnGuess && result.Log.Year != h.Years[result.Log.FirstLineHash] ||
		result.Known != catalog.NoMatch && h.NewLogs[result.Log.Content.Hash] ||
		slices.ContainsFunc(result.SlurmClusters, isOtherCluster)
}

// chooseSlurmCluster keeps the records of different Slurm clusters apart, since
// their job ids would collide.
func (h *hints) chooseSlurmCluster(names map[string]bool, in Input) error {
	held, chosen := in.Catalog.SlurmCluster, strings.ToLower(in.Cluster)
	if held != "" {
		names[held] = true
	}
	switch {
	case len(names) <= 1:
	case held == "" && names[chosen]:
		h.OnlySlurmCluster = chosen
	default:
		return &MixedClustersError{cluster: in.Cluster, held: held, names: slices.Sorted(maps.Keys(names))}
	}
	return nil
}

// MixedClustersError is returned for records of several Slurm clusters.
type MixedClustersError struct {
	cluster, held string
	names         []string
}

func (e *MixedClustersError) Error() string {
	text := "the logs name several Slurm clusters"
	if e.held != "" {
		text = fmt.Sprintf("cluster %s holds records of %s, so that with the logs there are several Slurm clusters", e.cluster, e.held)
	}
	return fmt.Sprintf("%s: %s; load each with --cluster set to its own name", text, strings.Join(e.names, ", "))
}
