package parse

import (
	"iter"
	"maps"
	"slices"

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
	next = hints{Years: map[uint64]int{}, OnlySlurmCluster: onlySlurmCluster, NewLogs: map[string]bool{}}
	maps.Copy(next.Years, h.Years)
	maps.Copy(next.NewLogs, h.NewLogs)
	continuations := map[int]string{}
	for _, result := range parsedLogs(files) {
		log := result.Log
		if earliest, ok := next.Years[log.FirstLineHash]; result.YearIsOwnGuess && (!ok || log.Year < earliest) {
			next.Years[log.FirstLineHash] = log.Year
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

func (h *hints) contradicts(result *logResult) bool {
	isOther := func(name string) bool { return name != "" && name != h.OnlySlurmCluster }
	return result.YearIsOwnGuess && result.Log.Year != h.Years[result.Log.FirstLineHash] ||
		result.Known != catalog.NoMatch && h.NewLogs[result.Log.Content.Hash] ||
		result.OnlySlurmCluster != h.OnlySlurmCluster && (isOther(result.Log.SlurmClusters) || isOther(result.CutSlurmCluster))
}
