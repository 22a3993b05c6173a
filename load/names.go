package load

import (
	"path/filepath"

	"github.com/joblake/joblake/schemas"
)

// Every name in a lake. Paths are relative, so that a lake can be moved.
const (
	clusterPrefix = "cluster="
	parquetSuffix = ".parquet"

	// An empty table holds one file without rows, so that readers find a schema.
	placeholderName  = "empty"
	placeholderMonth = "1970-01"

	policyFile = "policy.json"

	stateFolder    = "_etl"
	formatFile     = stateFolder + "/format.json"
	locksFolder    = stateFolder + "/locks"
	clustersFolder = stateFolder + "/clusters"

	// In each cluster's folder under clustersFolder:
	manifestFile  = "manifest.json"
	stateFile     = "state.gob"
	lastRunFile   = "last-run.json"
	journalFile   = "journal.json"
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

// File is one Parquet file of a table. Path is all that a scan needs; a File from
// [Lake.Files] can also spare it from opening the file.
type File struct {
	Path string
	// Month is like "2024-12", or empty in a table that has no months.
	Month string
	// Name has no folder and no suffix.
	Name string

	relative string
	facts    fileFacts
}

func (l *Lake) file(table *schemas.Table, cluster, month, name string) File {
	relative := filepath.Join(tableFolder(table, cluster, month), name+parquetSuffix)
	return File{Path: l.path(relative), Month: month, Name: name, relative: relative}
}

func (l *Lake) placeholder(table *schemas.Table, cluster string) File {
	if table.MonthKey == "" {
		return l.file(table, cluster, "", placeholderName)
	}
	return l.file(table, cluster, placeholderMonth, placeholderName)
}

func (f File) isPlaceholder() bool { return f.Name == placeholderName }
