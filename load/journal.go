package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// markerText is no Parquet, so every reader that meets it fails.
const markerText = "etl is changing this folder. Ask again in a moment; if this file stays, run etl run.\n"

// journal is the renames of a commit. Once it is on disk, the commit will happen.
type journal struct {
	Moves []move `json:"moves"`
	// Markers holds the path of the marker in each table folder that changes.
	Markers []string `json:"markers"`
	Erases  bool     `json:"erases,omitempty"`
}

// move can be done again after a crash, because a file that is gone has been moved.
type move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (j *journal) install(cluster, relative string) {
	j.Moves = append(j.Moves, move{From: stagedPath(cluster, relative), To: relative})
	j.mark(relative)
}

func (j *journal) retire(relative string) {
	j.Moves = append(j.Moves, move{From: relative, To: retiredPath(relative)})
	j.mark(relative)
}

func (j *journal) mark(relative string) {
	marker := filepath.Join(filepath.Dir(relative), MarkerFile)
	if !strings.HasPrefix(relative, stateFolder) && !slices.Contains(j.Markers, marker) {
		j.Markers = append(j.Markers, marker)
	}
}

// stage writes a file that a commit will put at a path.
func (c *Cluster) stage(relative string, content []byte) error {
	return writeSynced(c.lake.disk, c.lake.path(stagedPath(c.name, relative)), content)
}

func (c *Cluster) execute(plan *journal) error {
	text, err := json.Marshal(plan)
	if err != nil {
		return err
	}
	if err := c.lake.syncFolders(c.relative(stagingFolder)); err != nil {
		return err
	}
	if err := WriteAtomically(c.lake.disk, c.path(journalFile), text); err != nil {
		return err
	}
	return c.replay(plan, journalFile)
}

// finishInterruptedCommit replays the journal that a dead or failed run left.
func (c *Cluster) finishInterruptedCommit() error {
	// That run may have written or removed a journal without syncing the fact.
	if err := c.lake.syncFolders(c.relative("")); err != nil {
		return err
	}
	for name, decode := range map[string]func([]byte) (*journal, error){journalFile: decodeJournal, releasedJournalFile: decodeReleasedJournal} {
		text, err := os.ReadFile(c.path(name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		plan, err := decode(text)
		if err != nil || !plan.staysInLake() {
			return fmt.Errorf("%s is damaged; delete it and run again", c.path(name))
		}
		if err := c.replay(plan, name); err != nil {
			return err
		}
	}
	return nil
}

func decodeJournal(text []byte) (*journal, error) {
	plan := new(journal)
	err := json.Unmarshal(text, plan)
	if err == nil && len(plan.Moves) == 0 {
		err = errors.New("every commit moves its state")
	}
	return plan, err
}

func (j *journal) staysInLake() bool {
	paths := slices.Clone(j.Markers)
	for _, m := range j.Moves {
		paths = append(paths, m.From, m.To)
	}
	return !slices.ContainsFunc(paths, func(path string) bool { return !filepath.IsLocal(path) })
}

// replay makes a commit, from wherever an earlier try has left it. Each step is durable
// before the next begins.
func (c *Cluster) replay(plan *journal, journalName string) error {
	manifest := c.relative(manifestFile)
	// From here on etl's own commands read the new files, wherever they lie.
	if err := c.lake.moveAll([]move{{From: stagedPath(c.name, manifest), To: manifest}}); err != nil {
		return err
	}
	if err := c.lake.putMarkers(plan.Markers); err != nil {
		return err
	}
	if err := c.lake.moveAll(plan.Moves); err != nil {
		return err
	}
	if err := c.lake.removeMarkers(plan.Markers); err != nil {
		return err
	}
	if err := c.lake.removeRetired(plan.Erases); err != nil {
		return err
	}
	if err := c.lake.disk.Remove(c.path(journalName)); err != nil {
		return err
	}
	return c.lake.disk.SyncDir(c.path(""))
}

func (l *Lake) moveAll(moves []move) error {
	var changed []string
	for _, m := range moves {
		changed = append(changed, filepath.Dir(m.From), filepath.Dir(m.To))
		if _, err := os.Lstat(l.path(m.From)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := l.disk.Rename(l.path(m.From), l.path(m.To)); err != nil {
			return err
		}
	}
	return l.syncFolders(changed...)
}

func (l *Lake) putMarkers(markers []string) error {
	var changed []string
	for _, marker := range markers {
		changed = append(changed, filepath.Dir(marker))
		// Writing it again would empty it for a moment, and Spark passes over an empty file.
		if info, err := os.Stat(l.path(marker)); err == nil && info.Size() > 0 {
			continue
		}
		if err := l.disk.MkdirAll(l.path(filepath.Dir(marker))); err != nil {
			return err
		}
		if err := writeSynced(l.disk, l.path(marker), []byte(markerText)); err != nil {
			return err
		}
	}
	return l.syncFolders(changed...)
}

// removeMarkers also removes the folders that they leave empty.
func (l *Lake) removeMarkers(markers []string) error {
	var changed []string
	for _, marker := range markers {
		changed = append(changed, filepath.Dir(marker))
		if err := unlessAbsent(l.disk.Remove(l.path(marker))); err != nil {
			return err
		}
		// A table's own folder stays, since a run on another cluster may be about to use it.
		for folder := filepath.Dir(marker); strings.Contains(folder, "=") && isEmptyDir(l.path(folder)); folder = filepath.Dir(folder) {
			if err := l.disk.Remove(l.path(folder)); err != nil {
				return err
			}
		}
	}
	return l.syncFolders(changed...)
}

// syncFolders syncs folders of the lake and all above them, any of which may be new.
func (l *Lake) syncFolders(folders ...string) error {
	for i := 0; i < len(folders); i++ {
		if folders[i] != "." {
			folders = append(folders, filepath.Dir(folders[i]))
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		if err := unlessAbsent(l.disk.SyncDir(l.path(folder))); err != nil {
			return err
		}
	}
	return nil
}
