// Package load keeps the lake: its folders of Parquet, the state beside them,
// the lock of each cluster, and the commit that changes them together.
//
// To read a lake, call [Open], [Lake.Files] and [Scan]. To write one, use
// package pipeline.
//
// The write side is exported only for package pipeline, and is not meant for
// users: [Prepare], [Lake.Lock], [Lake.Inspect], [Cluster], [Commit], [Writer],
// [Encoder] and [Disk]. It does not check that the tables agree with each other.
// docs/architecture.md states the invariants of a commit.
package load

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joblake/joblake/load/internal/columnar"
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
}

var errNoLake = errors.New("there is no lake")

// Open opens a lake for reading.
func Open(dir string) (*Lake, error) {
	lake, err := findLake(dir)
	if err != nil {
		return nil, err
	}
	lake.version = version{Tables: tablesVersion, Fold: lake.found.Fold}
	return lake, lake.refuseNewer(lake.found)
}

// Prepare opens a lake for a run whose fold has the given version. The lake
// need not exist: nothing is written until a cluster is locked.
//
// Like the rest of the write side, it is meant for package pipeline, not for users.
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
	isLake := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == stateFolder || e.Name() == policyFile })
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
		return fmt.Errorf("the lake at %s was written by a newer etl (tables version %d, fold version %d); upgrade etl to use it",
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
	// Runs on other clusters may be doing the same.
	temporary := l.path(formatFile + "." + rand.Text())
	if err := writeAtomically(l.disk, temporary, l.path(formatFile), text); err != nil {
		return err
	}
	return errors.Join(l.disk.SyncDir(l.dir), l.disk.SyncDir(filepath.Dir(l.dir)))
}

// Dir returns the lake's absolute path.
func (l *Lake) Dir() string { return l.dir }

func (l *Lake) path(relative string) string { return filepath.Join(l.dir, relative) }

// Clusters returns the names of the lake's clusters, sorted.
func (l *Lake) Clusters() []string {
	var names []string
	for _, table := range schemas.Tables() {
		entries, _ := os.ReadDir(l.path(table.Name))
		for _, entry := range entries {
			if name, ok := strings.CutPrefix(entry.Name(), clusterPrefix); ok {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Files lists the files that hold a cluster's rows of table, in order of time.
func (l *Lake) Files(table *schemas.Table, cluster string) ([]File, error) {
	files, err := l.list(table, cluster)
	if err != nil {
		return nil, err
	}
	if table.Index(columnar.NumberColumns[0]) >= 0 {
		l.addBounds(table, cluster, files)
	}
	return slices.DeleteFunc(files, File.isPlaceholder), nil
}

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
			if name, ok := strings.CutSuffix(entry.Name(), parquetSuffix); ok {
				files = append(files, l.file(table, cluster, month, name))
			}
		}
	}
	return files, nil
}
