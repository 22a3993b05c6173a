package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The phases of a commit. Each is durable before the next begins, and those
// that take rows away come before those that add them.
const (
	phasePrepare = iota // placeholders go into tables that would be left without a file
	phaseRemove         // old files go
	phaseSwap           // files are replaced in place
	phaseAdd            // new files arrive
	phaseFinish         // placeholders go, and the state follows the tables
	phaseCount
)

// What a step does. Each can be done again after a crash, because a staged
// file that is gone has been installed.
const (
	install = "install"  // rename Staged to Target
	makeWay = "make-way" // remove Target, which Staged will replace later
	remove  = "remove"   // remove Target
)

type step struct {
	Action string `json:"action"`
	Staged string `json:"staged,omitempty"`
	Target string `json:"target"`
}

// journal is a commit's steps. Once it is on disk, the commit will happen.
type journal struct {
	Phases [phaseCount][]step `json:"phases"`
}

func (j *journal) add(phase int, s step) { j.Phases[phase] = append(j.Phases[phase], s) }

func (c *Cluster) execute(plan *journal) error {
	text, err := json.Marshal(plan)
	if err != nil {
		return err
	}
	if err := c.syncFolders(withParents(nil, c.relative(stagingFolder))); err != nil {
		return err
	}
	if err := writeAtomically(c.lake.disk, filepath.Join(c.scratch, journalFile), c.path(journalFile), text); err != nil {
		return err
	}
	return c.replay(plan)
}

// recover finishes the commit whose journal a dead or failed run left.
func (c *Cluster) recover() error {
	// That run may have written or removed a journal without syncing the fact.
	if err := c.syncFolders([]string{c.relative("")}); err != nil {
		return err
	}
	text, err := os.ReadFile(c.path(journalFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var plan journal
	if err := json.Unmarshal(text, &plan); err != nil {
		return fmt.Errorf("%s is damaged (%w); delete it and run again", c.path(journalFile), err)
	}
	return c.replay(&plan)
}

func (c *Cluster) replay(plan *journal) error {
	var emptied []string
	for _, steps := range plan.Phases {
		var changed []string
		for _, s := range steps {
			if err := c.perform(s); err != nil {
				return err
			}
			if s.Action == install {
				changed = append(withParents(changed, filepath.Dir(s.Target)), filepath.Dir(s.Staged))
			} else {
				changed, emptied = append(changed, filepath.Dir(s.Target)), append(emptied, filepath.Dir(s.Target))
			}
		}
		if err := c.syncFolders(changed); err != nil {
			return err
		}
	}
	for _, folder := range emptied {
		_ = c.lake.disk.Remove(c.lake.path(folder)) // It fails, as it should, while the folder holds files.
	}
	if err := c.lake.disk.Remove(c.path(journalFile)); err != nil {
		return err
	}
	return c.lake.disk.SyncDir(c.path(""))
}

func (c *Cluster) perform(s step) error {
	if !filepath.IsLocal(s.Target) || s.Staged != "" && !filepath.IsLocal(s.Staged) {
		return fmt.Errorf("%s names a file outside the lake; delete it and run again", c.path(journalFile))
	}
	disk, target := c.lake.disk, c.lake.path(s.Target)
	if s.Action != remove {
		if _, err := os.Lstat(c.lake.path(s.Staged)); err != nil {
			return unlessAbsent(err)
		}
	}
	if s.Action != install {
		return unlessAbsent(disk.Remove(target))
	}
	if err := disk.MkdirAll(filepath.Dir(target)); err != nil {
		return err
	}
	return disk.Rename(c.lake.path(s.Staged), target)
}

func (c *Cluster) syncFolders(folders []string) error {
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		if err := unlessAbsent(c.lake.disk.SyncDir(c.lake.path(folder))); err != nil {
			return err
		}
	}
	return nil
}

// withParents appends a folder of the lake and all above it, any of which may be new.
func withParents(folders []string, folder string) []string {
	for ; folder != "."; folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	return append(folders, ".")
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
