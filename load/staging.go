package load

import (
	"encoding/json"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load/internal/columnar"
	"github.com/joblake/joblake/schemas"
)

// Staging says where the files of a cluster's next commit are written. It is
// plain data, so a task can write them without holding the lock.
type Staging struct {
	LakeDir, Cluster string
	FoldVersion      int
	// Discard is set for a cluster that is only inspected.
	Discard bool
}

// StagedFile is a finished file in staging.
type StagedFile struct {
	// Relative is the path in the lake that a commit will give it.
	Relative string
	Facts    fileFacts
}

// Staging returns the cluster's staging folder.
func (c *Cluster) Staging() Staging {
	return Staging{LakeDir: c.lake.dir, Cluster: c.name, FoldVersion: c.lake.version.Fold, Discard: !c.writable}
}

// Create starts the file of table with the given month and name.
func (s Staging) Create(disk Disk, table *schemas.Table, month, name string) (*Writer, error) {
	relative := filepath.Join(tableFolder(table, s.Cluster, month), uniqueName(name, parquetSuffix))
	w := &Writer{table: table, staged: StagedFile{Relative: relative}, output: checksummed{hash: xxh3.New()}}
	footer, err := json.Marshal(version{Tables: tablesVersion, Fold: s.FoldVersion})
	if err != nil {
		return nil, err
	}
	if !s.Discard {
		file, err := disk.Create(filepath.Join(s.LakeDir, stagedPath(s.Cluster, relative)))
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
