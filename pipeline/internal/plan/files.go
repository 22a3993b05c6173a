// Package plan is the first step of a run. From the catalog and the file
// system's metadata alone, it decides which files must be opened and how they
// are shared between tasks. It also decides which months share a commit.
package plan

import (
	"errors"
	"io/fs"
	"math/bits"
	"os"
	"slices"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/task"
)

// Files is what a run has to do with the files that it found.
type Files struct {
	// Batches holds the files to open, in the order of their paths, one batch for each task.
	Batches [][]extract.File
	// Unreadable holds the files and folders that the search could not read.
	Unreadable []extract.File
	// Unchanged holds the files that have nothing to add, and UnchangedBytes their size.
	Unchanged      []*catalog.File
	UnchangedBytes int64
	// Elsewhere holds the known files that still exist, but that this run was not given.
	Elsewhere []*catalog.File
}

// With this many tasks each, workers or processes finish at nearly the same time.
// Processes get fewer, since each must open the spill files of all the others.
const tasksPerWorker, tasksPerProcess = 16, 4

// SortFiles sorts out the files that a search found, and reuses their slice.
func SortFiles(found []extract.File, known *catalog.Catalog, request Request, rules *policy.Rules, runner task.Runner) Files {
	eraser := rules.NewEraser()
	matches, elsewhere := known.Match(found, eraser.Text)
	hasVanished := func(file *catalog.File) bool {
		_, err := os.Lstat(eraser.Locate(file.Path))
		return errors.Is(err, fs.ErrNotExist)
	}
	// Vanished paths are forgotten, so that the catalog does not grow with every
	// file that an archive has ever held. Their logs are remembered still.
	files := Files{Elsewhere: slices.DeleteFunc(elsewhere, hasVanished)}
	changed := found[:0]
	for i, file := range found {
		switch {
		case file.Err != nil:
			files.Unreadable = append(files.Unreadable, file)
		case isUnchanged(file, matches[i], known, request):
			files.Unchanged = append(files.Unchanged, matches[i])
			files.UnchangedBytes += file.Stamp.SizeBytes
		default:
			changed = append(changed, file)
		}
	}
	files.Batches = batches(changed, runner)
	return files
}

// isUnchanged reports whether metadata alone shows that a file has nothing to add.
func isUnchanged(file extract.File, match *catalog.File, known *catalog.Catalog, request Request) bool {
	if request.Replace || match == nil || match.Stamp != file.Stamp || match.Stamp == (extract.Stamp{}) {
		return false
	}
	for _, position := range match.Logs {
		if log := known.Logs[position]; log.Failure != "" || log.IsOutdated() || !log.IsHeld(request.Window) || request.ConflictIfUnchanged(log) != nil {
			return false
		}
	}
	return true
}

func batches(files []extract.File, runner task.Runner) (batches [][]extract.File) {
	var totalBytes int64
	for _, file := range files {
		totalBytes += file.Stamp.SizeBytes + task.OpeningCostBytes
	}
	batchBytes := totalBytes / int64(runner.Width()*tasksPerWorker)
	if runner.Spread != nil {
		// A round size leaves most batches as they were if the archive has grown a
		// little, and so a run that is started again keeps their results.
		batchBytes = 1 << bits.Len64(uint64(totalBytes)/uint64(runner.Width()*tasksPerProcess)) / 2
	}
	batchBytes = max(batchBytes, runner.Sizes.BatchBytes)
	first, filledBytes := 0, int64(0)
	for i, file := range files {
		filledBytes += file.Stamp.SizeBytes + task.OpeningCostBytes
		if filledBytes >= batchBytes || i == len(files)-1 {
			batches, first, filledBytes = append(batches, files[first:i+1]), i+1, 0
		}
	}
	return batches
}
