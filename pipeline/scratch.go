package pipeline

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/schemas"
)

const (
	// scratchPrefix starts the name of a run's folder in Options.Scratch. The search for logs passes over those.
	scratchPrefix = "etl-scratch-"
	// stampFile says for which state of the lake a spread run has left its results.
	stampFile = "stamp"
)

// prepareScratch returns an empty folder for the rows that pass between tasks.
// A spread run instead finds there what an earlier one left, if that can still be of use.
func (c *cluster) prepareScratch(options Options) (dir string, err error) {
	inLake := c.LastingScratchDir()
	if inLake != "" && (options.Spread == "" || options.Scratch != "") {
		_ = os.RemoveAll(inLake) // The next run tries again.
	}
	switch {
	case options.Scratch == "" && (options.Spread == "" || inLake == ""):
		return c.ScratchDir()
	case inLake == "":
		// A dry run holds no lock that would keep another out of its folder.
		c.scratchDir, err = os.MkdirTemp(options.Scratch, scratchPrefix)
		return c.scratchDir, err
	case options.Scratch == "":
		c.scratchDir = inLake
	default:
		c.scratchDir = filepath.Join(options.Scratch, scratchPrefix+c.Name()+"-"+shortHash(fmt.Sprint(inLake, os.Geteuid())))
	}
	if options.Spread != "" && isOwn(c.scratchDir) {
		if left, err := os.ReadFile(filepath.Join(c.scratchDir, stampFile)); err == nil && string(left) == c.lakeStamp() {
			return c.scratchDir, nil
		}
	}
	if err := os.RemoveAll(c.scratchDir); err != nil {
		return "", err
	}
	mode := os.FileMode(0o777)
	if options.Scratch != "" {
		mode = 0o700 // A closed lake keeps its rows from others, and a site's scratch folder does not.
	}
	return c.scratchDir, os.Mkdir(c.scratchDir, mode)
}

func isOwn(path string) bool {
	var stat syscall.Stat_t
	return syscall.Lstat(path, &stat) == nil && int(stat.Uid) == os.Geteuid()
}

// lakeStamp changes with this program, and with any file of the cluster that a task may read.
func (c *cluster) lakeStamp() string {
	program, _ := os.Executable() // Without it, no task can be started.
	paths := []string{program}
	for _, table := range schemas.Tables() {
		for _, file := range c.Files(table) {
			paths = append(paths, file.Path)
		}
	}
	var stamps strings.Builder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&stamps, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return shortHash(stamps.String())
}

func shortHash(text string) string { return fmt.Sprintf("%016x", xxh3.HashString(text)) }

// stampScratch ties the results of a spread run's next tasks to the lake as it is now.
func (c *cluster) stampScratch() error {
	if c.runner.Spread == nil {
		return nil
	}
	c.runner.LakeStamp = c.lakeStamp()
	return os.WriteFile(filepath.Join(c.runner.Spills.Dir(), stampFile), []byte(c.runner.LakeStamp), 0o666)
}

// keepScratchAfter lets a spread run that has failed or was stopped leave its
// finished tasks, and their error output, for the next.
func (c *cluster) keepScratchAfter(err error, dryRun bool) {
	_, isUsage := errors.AsType[*UsageError](err)
	if c.runner.Spread != nil && err != nil && !isUsage && !errors.Is(err, ErrNoLogs) && !dryRun {
		c.scratchDir = ""
	}
}

// makeScratchParent returns Options.Scratch as a path that any process can use.
func makeScratchParent(dir string) (string, error) {
	if dir == "" {
		return "", nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", fmt.Errorf("cannot use --scratch: %w", err)
	}
	return filepath.Abs(dir)
}
