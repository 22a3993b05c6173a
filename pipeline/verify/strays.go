package verify

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// A table's files lie in a cluster's folder, or in a month's folder within that.
const maxFolderDepth = 2

// findStrays returns what lies in the table folders and is no file of a table.
// Spark and pandas would try to read it. It leaves the folders of other clusters
// alone, and looks outside the clusters' folders only if shared is set.
func findStrays(lakeDir string, c *load.Cluster, shared bool) ([]string, error) {
	lakeDir, err := filepath.Abs(lakeDir)
	if err != nil {
		return nil, err
	}
	search := straySearch{known: map[string]bool{}}
	for _, table := range schemas.Tables() {
		for _, file := range c.AllFiles(table) {
			search.known[file.Path] = true
		}
		err := search.visitFolder(filepath.Join(lakeDir, table.Name), 0, func(name string) bool {
			cluster, isCluster := strings.CutPrefix(name, "cluster=")
			return isCluster && cluster == c.Name() || !isCluster && shared
		})
		if err != nil {
			return nil, err
		}
	}
	return search.strays, nil
}

type straySearch struct {
	known  map[string]bool
	strays []string
}

// visitFolder looks at the entries that are wanted, or at all if that is nil. It
// follows links, as readers do.
func (s *straySearch) visitFolder(folder string, depth int, wanted func(name string) bool) error {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		ignoredByReaders := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
		if ignoredByReaders || s.known[path] || wanted != nil && !wanted(name) {
			continue
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() || depth == maxFolderDepth {
			s.strays = append(s.strays, path)
		} else if err := s.visitFolder(path, depth+1, nil); err != nil {
			return err
		}
	}
	return nil
}
