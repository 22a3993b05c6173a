// Package query is what every question to a lake has in common: one whole commit of
// it, the fields and filters, the parallel reader of jobs, and the split of usage
// over days. Begin with [Question] and [JobScan].
//
// It works out in Go what package views has DuckDB work out, so that etl needs
// no database. The tests in interop hold the two to the same figures.
package query

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/machine"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Source is the clusters of a lake that a question is about, each as one commit left it.
type Source struct {
	Lake     *load.Lake
	Policy   load.Policy
	Settings load.Settings
	// All holds every cluster of the lake, and Clusters the names of those asked about.
	All      []*load.Cluster
	Clusters []string
	// Workers is how many parts of files are read at once. No answer depends on it.
	Workers int

	// maxBatchBytes, unless 0, lets a test join few jobs at a time.
	maxBatchBytes int64
}

// Open opens the lake in dir for the named cluster, or for all if cluster is "". Until
// Close, no run changes what the source reads. Call [Source.Check] before giving figures.
func Open(dir, cluster string) (s Source, err error) {
	if s.Lake, err = load.Open(dir); err != nil {
		return s, err
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	for _, name := range s.Lake.Clusters() {
		opened, err := s.Lake.Inspect(name)
		if err != nil {
			return s, err
		}
		if opened.IsNew() {
			opened.Close() // It has just been unloaded.
			continue
		}
		s.All = append(s.All, opened)
	}
	s.Clusters, s.Workers = s.AllNames(), machine.Workers()
	switch {
	case len(s.Clusters) == 0:
		return s, fmt.Errorf("the lake at %s is empty; load some logs with etl run", dir)
	case cluster == "":
	case slices.Contains(s.Clusters, cluster):
		s.Clusters = []string{cluster}
	default:
		return s, fmt.Errorf("the lake has no cluster %q; it has %s", cluster, strings.Join(s.Clusters, ", "))
	}
	if s.Settings, err = s.Lake.Settings(); err != nil {
		return s, err
	}
	s.Policy, err = s.Lake.Policy()
	return s, err
}

// Close lets runs delete the files that they have replaced.
func (s Source) Close() {
	for _, cluster := range s.All {
		cluster.Close()
	}
}

// AllNames returns the names of all the lake's clusters.
func (s Source) AllNames() (names []string) {
	for _, cluster := range s.All {
		names = append(names, cluster.Name())
	}
	return names
}

// Chosen returns the clusters that are asked about.
func (s Source) Chosen() []*load.Cluster {
	return slices.DeleteFunc(slices.Clone(s.All), func(c *load.Cluster) bool { return !slices.Contains(s.Clusters, c.Name()) })
}

// Check returns an error, which says how to mend it, if the lake is damaged.
func (s Source) Check() error {
	for _, cluster := range s.Chosen() {
		if err := cluster.Check(); err != nil {
			return err
		}
	}
	return nil
}

// IsOutdated reports whether an earlier release wrote any of the clusters. Their
// rows lack the newer columns until a run upgrades them.
func (s Source) IsOutdated() bool {
	return slices.ContainsFunc(s.Chosen(), (*load.Cluster).IsOutdated)
}

// ZoneName returns a cluster's zone, or "" if it has none yet.
func (s Source) ZoneName(cluster *load.Cluster) string {
	return cmp.Or(cluster.Inventory().Zone, s.Settings.Zones[cluster.Name()])
}

// ClustersZone returns the zone that all the lake's clusters share. If they differ, it is
// UTC and isShared is false.
func (s Source) ClustersZone() (zone *time.Location, isShared bool, err error) {
	var names []string
	for _, cluster := range s.All {
		switch name := s.ZoneName(cluster); name {
		case "", "Local": // The machine's zone had no name.
		case "Etc/UTC":
			names = append(names, "UTC")
		default:
			names = append(names, name)
		}
	}
	if names = slices.Compact(names); len(names) != 1 {
		return time.UTC, len(names) == 0, nil
	}
	if zone, err = time.LoadLocation(names[0]); err != nil {
		return nil, false, fmt.Errorf("the lake's zone is %s, which is not known here; give --timezone", names[0])
	}
	return zone, true, nil
}

// SiteDir returns the folder of the site files: the named one, else that of the closed
// invoices, else site in the lake.
func (s Source) SiteDir(named string) string {
	remembered := cmp.Or(s.Settings.Invoices.Site, "site")
	if !filepath.IsAbs(remembered) {
		remembered = filepath.Join(s.Lake.Dir(), remembered)
	}
	return cmp.Or(named, remembered)
}

// Files lists the files of table, by cluster and then in order of time.
func (s Source) Files(table *schemas.Table) (files []load.File) {
	for _, cluster := range s.Chosen() {
		files = append(files, cluster.Files(table)...)
	}
	return files
}
