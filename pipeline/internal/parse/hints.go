package parse

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/joblake/joblake/pipeline/internal/catalog"
)

// hints holds what a wave has learnt about how to read its files. A file that was read
// against a hint is read again, so no row depends on which task had which file.
type hints struct {
	// Years holds the earliest year guessed for the logs that have one first
	// line. Copying a log can only make its modification time later.
	Years map[uint64]int
	// OnlySlurmCluster, if set, leaves out the records that name another.
	OnlySlurmCluster string
	// NewLogs holds the hashes of contents that are new logs although they start
	// with a known one, because a file with an earlier path continues that.
	NewLogs map[string]bool
	// ResendFromUnix holds, by the position of a known log, the second of a new event that is
	// older than held ones. The log's events from then on must be sent again, to be numbered.
	ResendFromUnix map[int]int64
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
func (h hints) updated(files []openedFile, onlySlurmCluster string) (next hints, stale []int) {
	next = hints{
		Years: map[uint64]int{}, OnlySlurmCluster: onlySlurmCluster,
		NewLogs: map[string]bool{}, ResendFromUnix: map[int]int64{},
	}
	maps.Copy(next.Years, h.Years)
	maps.Copy(next.NewLogs, h.NewLogs)
	maps.Copy(next.ResendFromUnix, h.ResendFromUnix)
	// continuations holds the hash of the first content that continues each known log.
	continuations := map[int]string{}
	for _, result := range parsedLogs(files) {
		log := result.Log
		if result.YearIsOwnGuess {
			lower(next.Years, log.FirstLineHash, log.Year)
		}
		if result.ResendFromUnix != 0 {
			lower(next.ResendFromUnix, result.Known, result.ResendFromUnix)
		}
		switch first, isContinued := continuations[result.Known]; {
		case result.Known == catalog.NoMatch:
		case !isContinued:
			continuations[result.Known] = log.Content.Hash
		case first != log.Content.Hash:
			next.NewLogs[log.Content.Hash] = true
		}
	}
	for position, result := range parsedLogs(files) {
		if next.contradicts(result) {
			stale = append(stale, position)
		}
	}
	return next, slices.Compact(stale)
}

// lower sets the value of key, unless it has a lower one.
func lower[K comparable, V cmp.Ordered](values map[K]V, key K, value V) {
	if old, ok := values[key]; !ok || value < old {
		values[key] = value
	}
}

func (h *hints) contradicts(result *logResult) bool {
	log := result.Log
	isOther := func(name string) bool { return name != "" && name != h.OnlySlurmCluster }
	namesOther := isOther(log.SlurmClusters) || isOther(result.CutSlurmCluster)
	return result.YearIsOwnGuess && log.Year != h.Years[log.FirstLineHash] ||
		result.Known != catalog.NoMatch && h.NewLogs[log.Content.Hash] ||
		result.ResendFromUnix != 0 ||
		result.OnlySlurmCluster != h.OnlySlurmCluster && namesOther
}
