package load

import (
	"crypto/rand"
	"path/filepath"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// Every name in a lake. Paths are relative, so that a lake can be moved.
const (
	clusterPrefix = "cluster="
	parquetSuffix = ".parquet"

	// An empty table holds one file without rows, so that readers find a schema.
	placeholderName  = "empty"
	placeholderMonth = "1970-01"

	// MarkerFile stands in each table folder for as long as a commit changes it.
	MarkerFile = "commit-in-progress" + parquetSuffix

	policyFile   = "policy.json"
	settingsFile = "lake.json"

	stateFolder    = "_etl"
	formatFile     = stateFolder + "/format.json"
	locksFolder    = stateFolder + "/locks"
	clustersFolder = stateFolder + "/clusters"
	retiredFolder  = stateFolder + "/retired"

	// In locksFolder, beside the lock of each cluster, whose name begins with a letter:
	allClustersLock = ".all"
	readersLock     = ".readers"
	turnLock        = ".turn"

	// In each cluster's folder under clustersFolder:
	manifestFile  = "manifest.json"
	lastRunFile   = "last-run.json"
	journalFile   = "commit.json"
	scratchFolder = "scratch"
	stagingFolder = "staging"

	// In the footer of each Parquet file:
	versionKey = "joblake.version"
)

func tableFolder(table *schemas.Table, cluster, month string) string {
	if month == "" {
		return filepath.Join(table.Name, clusterPrefix+cluster)
	}
	return filepath.Join(table.Name, clusterPrefix+cluster, table.MonthKey+"="+month)
}

// uniqueName returns a name that no file has had, such as 2025-03-01.k7fq2mzd4xwa.parquet.
// It is random, since a count would start again if the lake's state were lost.
func uniqueName(name, suffix string) string {
	const randomLetters = 12
	return name + "." + strings.ToLower(rand.Text()[:randomLetters]) + suffix
}

// stagedPath is where a cluster's file lies until its commit puts it in place.
func stagedPath(cluster, relative string) string {
	return filepath.Join(clustersFolder, cluster, stagingFolder, flatName(relative))
}

// retiredPath is where a file lies from the commit that replaces it until nobody reads it.
func retiredPath(relative string) string { return filepath.Join(retiredFolder, flatName(relative)) }

// flatName has no suffix, so that a search for all Parquet files of a lake passes it over.
func flatName(relative string) string {
	return strings.ReplaceAll(strings.TrimSuffix(relative, parquetSuffix), "/", "+")
}
