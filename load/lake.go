// Package load keeps the lake: its folders of Parquet, the state beside them,
// the lock of each cluster, and the commit that changes them together.
// docs/architecture.md states the invariants of a commit.
package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// tablesVersion rises whenever a table gains or changes a column.
const tablesVersion = 3

// version says which release's rules a lake, cluster or file was written by.
type version struct {
	Tables int `json:"tables"`
	Fold   int `json:"fold"`
}

func (v version) exceeds(other version) bool { return v.Tables > other.Tables || v.Fold > other.Fold }

// Lake is a folder of tables.
type Lake struct {
	dir  string
	disk Disk
	// version is that of this program; found is that of the lake.
	version, found version
	// allClusters is set during [Lake.LockAll].
	allClusters *Lock
}

var errNoLake = errors.New("there is no lake")

// Open opens a lake for reading.
func Open(dir string) (*Lake, error) {
	lake, err := findLake(dir)
	if err != nil {
		return nil, err
	}
	lake.disk, lake.version = SystemDisk{}, version{Tables: tablesVersion, Fold: lake.found.Fold}
	return lake, lake.refuseNewer(lake.found)
}

// Prepare opens a lake for a run whose fold has the given version. The lake
// need not exist: nothing is written until a cluster is locked.
func Prepare(dir string, foldVersion int, disk Disk) (*Lake, error) {
	lake, err := findLake(dir)
	if err != nil && !errors.Is(err, errNoLake) {
		return nil, err
	}
	lake.disk, lake.version = disk, version{Tables: tablesVersion, Fold: foldVersion}
	return lake, lake.refuseNewer(lake.found)
}

// findLake reads the version of the lake in dir. With errNoLake, it also returns
// a lake that a run can create there.
func findLake(dir string) (*Lake, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	lake := &Lake{dir: absolute}
	entries, err := os.ReadDir(absolute)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot open the lake: %w", err)
	}
	// The root of a file system that was mounted for the lake is still empty.
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "lost+found" })
	if len(entries) == 0 {
		return lake, fmt.Errorf("%w at %s; make one with etl run, or name another with --lake", errNoLake, dir)
	}
	hasFormat := readJSON(lake.path(formatFile), &lake.found)
	if hasFormat {
		return lake, nil
	}
	isLake := slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return slices.Contains([]string{stateFolder, policyFile, settingsFile}, e.Name())
	})
	for _, cluster := range lake.Clusters() {
		if written, ok := lake.versionOfFiles(cluster); ok {
			isLake = true
			lake.found = version{max(lake.found.Tables, written.Tables), max(lake.found.Fold, written.Fold)}
		}
	}
	if !isLake {
		return nil, fmt.Errorf("%s is not empty and is not a lake; name a new or empty folder with --lake", dir)
	}
	return lake, nil
}

// readJSON fills value from a file, and reports whether that worked.
func readJSON(path string, value any) bool {
	text, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(text, value) == nil
}

func (l *Lake) refuseNewer(found version) error {
	if found.exceeds(l.version) {
		return fmt.Errorf("the lake at %s was written by a newer etl (tables version %d, rules version %d); upgrade etl to use it",
			l.dir, found.Tables, found.Fold)
	}
	return nil
}

// versionOfFiles reads the version from a cluster's Parquet, for when the
// state is lost.
func (l *Lake) versionOfFiles(cluster string) (_ version, ok bool) {
	for _, table := range schemas.Tables() {
		files, _ := l.list(table, cluster)
		for _, file := range files {
			if written, ok := fileVersion(table, file); ok {
				return written, true
			}
		}
	}
	return version{}, false
}

// stamp records this program's version, before anything is written by its
// rules, so that an older program refuses the lake from then on.
func (l *Lake) stamp() error {
	text, err := json.Marshal(l.version)
	if err != nil {
		return err
	}
	if stored, err := os.ReadFile(l.path(formatFile)); err == nil && string(stored) == string(text) {
		return nil
	}
	turn, err := l.takeTurn(context.Background()) // Runs on other clusters may be doing the same.
	if err != nil {
		return err
	}
	defer turn.Close()
	if err := WriteAtomically(l.disk, l.path(formatFile), text); err != nil {
		return err
	}
	return errors.Join(l.disk.SyncDir(l.dir), l.disk.SyncDir(filepath.Dir(l.dir)))
}

// Dir returns the lake's absolute path.
func (l *Lake) Dir() string { return l.dir }

func (l *Lake) path(relative string) string { return filepath.Join(l.dir, relative) }

func (l *Lake) exists(relative string) bool {
	_, err := os.Lstat(l.path(relative))
	return !errors.Is(err, fs.ErrNotExist)
}

// Clusters returns the names of the lake's clusters, sorted.
func (l *Lake) Clusters() []string {
	var names []string
	for _, table := range schemas.Tables() {
		for _, folder := range namesIn(l.path(table.Name)) {
			if name, ok := strings.CutPrefix(folder, clusterPrefix); ok {
				names = append(names, name)
			}
		}
	}
	for _, name := range namesIn(l.path(clustersFolder)) {
		if !slices.Contains(names, name) && l.lacksItsFolders(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// lacksItsFolders reports whether a cluster that is in no table folder should be. In
// earlier releases, deleting those folders was the way to be rid of a cluster.
func (l *Lake) lacksItsFolders(cluster string) bool {
	var found manifest
	readJSON(l.path(filepath.Join(clustersFolder, cluster, manifestFile)), &found)
	return found.Inventory != nil && len(found.Files) > 0 && !strings.HasPrefix(cluster, ".")
}

// list returns the files in a cluster's folders of a table, in order of time.
func (l *Lake) list(table *schemas.Table, cluster string) ([]File, error) {
	months := []string{""}
	if table.MonthKey != "" {
		entries, err := os.ReadDir(l.path(tableFolder(table, cluster, "")))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		months = nil
		for _, entry := range entries {
			if month, ok := strings.CutPrefix(entry.Name(), table.MonthKey+"="); ok {
				months = append(months, month)
			}
		}
	}
	var files []File
	for _, month := range months {
		entries, err := os.ReadDir(l.path(tableFolder(table, cluster, month)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, parquetSuffix) {
				files = append(files, l.fileAt(cluster, filepath.Join(tableFolder(table, cluster, month), name)))
			}
		}
	}
	return files, nil
}
