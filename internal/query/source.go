// Package query is what every question to a lake has in common: the filters by
// cluster and period, the parallel scan, and the split of usage over days.
//
// It works out in Go what package views has DuckDB work out, so that etl needs
// no database. The tests in interop hold the two to the same figures.
package query

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Source is the clusters of a lake that a question is about.
type Source struct {
	Lake     *load.Lake
	Clusters []string
	// Workers is how many parts of files are read at once. No answer depends on it.
	Workers int

	// listed is set by [Source.Listed].
	listed []*month
}

// Open opens the lake in dir for the named cluster, or for all if cluster is "".
func Open(dir, cluster string) (Source, error) {
	lake, err := load.Open(dir)
	if err != nil {
		return Source{}, err
	}
	source := Source{Lake: lake, Clusters: lake.Clusters(), Workers: defaultWorkers()}
	switch {
	case len(source.Clusters) == 0:
		return Source{}, fmt.Errorf("the lake at %s is empty; load some logs with etl run", dir)
	case cluster == "":
	case slices.Contains(source.Clusters, cluster):
		source.Clusters = []string{cluster}
	default:
		return Source{}, fmt.Errorf("the lake has no cluster %q; it has %s", cluster, strings.Join(source.Clusters, ", "))
	}
	return source, nil
}

// defaultWorkers is as many as the limits on CPU and memory allow.
func defaultWorkers() int {
	const workerBytes = 64 << 20
	return int(max(1, min(int64(runtime.GOMAXPROCS(0)), debug.SetMemoryLimit(-1)/workerBytes)))
}

// File is a file of one cluster.
type File struct {
	load.File
	Cluster string
}

// Files lists the files of table, by cluster and then in order of time.
func (s Source) Files(table *schemas.Table) ([]File, error) {
	var files []File
	for _, cluster := range s.Clusters {
		listed, err := s.Lake.Files(table, cluster)
		if err != nil {
			return nil, err
		}
		for _, file := range listed {
			files = append(files, File{file, cluster})
		}
	}
	return files, nil
}
