package work

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

const (
	// scratchPrefix starts the name of a run's folder in Settings.Scratch. The search for logs passes over those.
	scratchPrefix = "etl-scratch-"
	// stampFile says for which state of the lake a spread run has left its results.
	stampFile = "stamp"
	// elsewhereFile, in the lake's scratch folder, names the one in Settings.Scratch.
	elsewhereFile = "elsewhere"
)

// prepareScratch returns an empty folder for the rows that pass between tasks.
// A spread run instead finds there what an earlier one left, if that can still be of use.
func (c *Cluster) prepareScratch(settings Settings) (dir string, err error) {
	inLake := c.LastingScratchDir()
	switch {
	case inLake == "" && settings.Scratch == "":
		return c.ScratchDir()
	case inLake == "":
		// A dry run holds no lock that would keep another out of its folder.
		c.scratchDir, err = os.MkdirTemp(settings.Scratch, scratchPrefix)
		return c.scratchDir, err
	case settings.Scratch == "":
		c.scratchDir = inLake
	default:
		c.scratchDir = filepath.Join(settings.Scratch, scratchPrefix+c.Name()+"-"+shortHash(fmt.Sprint(inLake, os.Geteuid())))
	}
	if settings.IsSpread && isOwn(c.scratchDir) {
		if left, err := os.ReadFile(filepath.Join(c.scratchDir, stampFile)); err == nil && string(left) == c.lakeStamp() {
			return c.scratchDir, nil
		}
	}
	if err := c.removeScratch(); err != nil {
		return "", err
	}
	if err := os.Mkdir(inLake, 0o777); err != nil || c.scratchDir == inLake {
		return inLake, err
	}
	if err := os.WriteFile(filepath.Join(inLake, elsewhereFile), []byte(c.scratchDir), 0o666); err != nil {
		return "", err
	}
	// A closed lake keeps its rows from others, and a site's scratch folder does not.
	return c.scratchDir, os.Mkdir(c.scratchDir, 0o700)
}

// removeScratch also removes what an earlier run left in a folder of its own choice, which
// may hold a name that is about to be forgotten.
func (c *Cluster) removeScratch() error {
	inLake := c.LastingScratchDir()
	if inLake == "" {
		return os.RemoveAll(c.scratchDir)
	}
	elsewhere, _ := os.ReadFile(filepath.Join(inLake, elsewhereFile))
	if dir := string(elsewhere); strings.HasPrefix(filepath.Base(dir), scratchPrefix) && isOwn(dir) {
		if err := load.RemoveScratch(dir); err != nil {
			return err
		}
	}
	return cmp.Or(load.RemoveScratch(cmp.Or(c.scratchDir, inLake)), load.RemoveScratch(inLake))
}

func isOwn(path string) bool {
	var stat syscall.Stat_t
	return syscall.Lstat(path, &stat) == nil && int(stat.Uid) == os.Geteuid()
}

// lakeStamp changes with this program, and with any file of the cluster that a task may read.
func (c *Cluster) lakeStamp() string {
	program, _ := os.Executable() // Without it, no task can be started.
	var stamps strings.Builder
	if info, err := os.Stat(program); err == nil {
		fmt.Fprintln(&stamps, program, info.Size(), info.ModTime().UnixNano())
	}
	for _, table := range schemas.Tables() {
		for _, file := range c.Files(table) {
			fmt.Fprintln(&stamps, file.Path) // No file changes under its name.
		}
	}
	return shortHash(stamps.String())
}

func shortHash(text string) string { return fmt.Sprintf("%016x", xxh3.HashString(text)) }

// StampScratch ties the results of a spread run's next tasks to the lake as it is now.
func (c *Cluster) StampScratch() error {
	if c.Runner.Spread == nil {
		return nil
	}
	c.Runner.LakeStamp = c.lakeStamp()
	return os.WriteFile(filepath.Join(c.Runner.Spills.Dir(), stampFile), []byte(c.Runner.LakeStamp), 0o666)
}

// KeepScratch lets a spread run that has failed or was stopped leave its finished
// tasks, and their error output, for the next.
func (c *Cluster) KeepScratch() { c.scratchDir = "" }

// JobName names the cluster's tasks in a scheduler's queue, so that a later run can cancel them.
func (c *Cluster) JobName() string { return "etl-" + c.Name() + "-" + shortHash(c.Runner.Spills.Dir()) }
