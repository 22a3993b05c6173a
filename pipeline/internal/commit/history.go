package commit

import (
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

// writeHistory adds to the commits table a row for each partition that the commit changes so far.
func writeHistory(c *work.Cluster, commit *load.Commit, now time.Time) error {
	changed := commit.Partitions()
	if len(changed) == 0 {
		return nil
	}
	// An id from the clock also rises where the earlier ones are gone, as after etl unload.
	id := now.UnixMilli()
	return writeTable(c, commit, schemas.Commits, func(add func(*schemas.Commit) error) error {
		if file, exists := latestHistory(c); exists {
			err := load.Scan(schemas.Commits, file, load.Query{}, func(old *schemas.Commit) error {
				id = max(id, old.CommitID.Value()+1)
				return add(old)
			})
			if err != nil {
				return err
			}
		}
		for _, partition := range changed {
			row := schemas.Commit{CommitID: schemas.IntOf(id), CommitTime: schemas.TimeOf(now), TableName: partition.Table, Month: partition.Month}
			if err := add(&row); err != nil {
				return err
			}
		}
		return nil
	})
}

// latestHistory returns the file of the commits table. A restore may have left several, of
// which the longest holds the others' rows. A damaged one is passed over, since the rebuild
// that follows damage changes every partition.
func latestHistory(c *work.Cluster) (latest load.File, exists bool) {
	files := c.Files(schemas.Commits.Table)
	if len(files) == 1 && len(c.Flaws()) == 0 {
		return files[0], true
	}
	mostRows := 0
	for _, file := range files {
		rows := 0
		err := load.ScanPacked(schemas.Commits.Table, file, load.Query{}, func(schemas.Row) error {
			rows++
			return nil
		})
		if err == nil && rows > mostRows {
			latest, mostRows = file, rows
		}
	}
	return latest, mostRows > 0
}
