package load

import (
	"crypto/rand"
	"encoding/json"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load/internal/columnar"
	"github.com/joblake/joblake/schemas"
)

// Staging says where the files of a cluster's next commit are written. It is
// plain data, so a task can write them without holding the lock. It is for
// package pipeline, not for users.
type Staging struct {
	LakeDir, Cluster string
	FoldVersion      int
	// Discard is set for a cluster that is only inspected.
	Discard bool
}

// StagedFile is a finished file in staging, and the month and name that a
// commit will give it. It is for package pipeline, not for users.
type StagedFile struct {
	Month, Name string
	// Path is relative to the lake.
	Path  string
	Facts fileFacts
}

// Staging returns the cluster's staging folder.
func (c *Cluster) Staging() Staging {
	return Staging{LakeDir: c.lake.dir, Cluster: c.name, FoldVersion: c.lake.version.Fold, Discard: !c.writable}
}

// newPath is random, so that tasks need not agree on names.
func (s Staging) newPath() string {
	return filepath.Join(clustersFolder, s.Cluster, stagingFolder, rand.Text())
}

// Create starts the file of table with the given month and name.
func (s Staging) Create(disk Disk, table *schemas.Table, month, name string) (*Writer, error) {
	w := &Writer{staged: StagedFile{Month: month, Name: name, Path: s.newPath()}, output: checksummed{hash: xxh3.New()}}
	footer, err := json.Marshal(version{Tables: tablesVersion, Fold: s.FoldVersion})
	if err != nil {
		return nil, err
	}
	if !s.Discard {
		file, err := disk.Create(filepath.Join(s.LakeDir, w.staged.Path))
		if err != nil {
			return nil, err
		}
		w.output.file = file
	}
	w.parquet, err = columnar.NewWriter(&w.output, table, versionKey, string(footer))
	if err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}
