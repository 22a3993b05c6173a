package update

import (
	"context"
	"iter"
	"math"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
)

// WriteSources adds to commit a sources table with the given rows.
func (e Engine) WriteSources(commit *load.Commit, sources iter.Seq[*schemas.Source]) error {
	return e.writeWhole(commit, schemas.Sources.Table, func(add func(schemas.Row) error) error {
		var packed []byte
		for source := range sources {
			packed = schemas.Sources.Pack(packed[:0], source)
			if err := add(schemas.Row(packed)); err != nil {
				return err
			}
		}
		return nil
	})
}

// WriteRejects adds to commit a rejects table with the intake's rejects, and
// the old ones of the logs that were not read again.
func (e Engine) WriteRejects(ctx context.Context, commit *load.Commit, intake *Intake, wasRead map[string]bool) error {
	return e.writeWhole(commit, schemas.Rejects.Table, func(add func(schemas.Row) error) error {
		for _, file := range e.Cluster.Files(schemas.Rejects.Table) {
			err := load.ScanPacked(schemas.Rejects.Table, file, load.Query{}, func(row schemas.Row) error {
				var reject schemas.Reject
				if schemas.Rejects.Unpack(row, &reject); wasRead[reject.SourceID] {
					return ctx.Err()
				}
				return add(row)
			})
			if err != nil {
				return err
			}
		}
		return e.eachReject(intake, add)
	})
}

func (e Engine) eachReject(intake *Intake, visit func(schemas.Row) error) error {
	var loader shuffle.Loader
	rejects := shuffle.Set{intake.rejects}
	for _, keys := range rejects.Divide(shuffle.Everything, e.UnitBytes) {
		lines, err := loader.Load(rejects, keys, math.MaxUint64)
		if err != nil {
			return err
		}
		for entries := range lines {
			for _, entry := range entries {
				if intake.origins[readingOf(entry.Tag)] == "" {
					continue
				}
				if err := visit(entry.Row); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// writeWhole replaces a table that is one file with the rows that fill adds.
func (e Engine) writeWhole(commit *load.Commit, table *schemas.Table, fill func(add func(schemas.Row) error) error) error {
	writer, err := commit.Create(table, "", table.Name)
	if err != nil {
		return err
	}
	defer writer.Abort()
	rows, sizeBytes := load.NewEncoder(table), 0
	flush := func() error {
		sizeBytes = 0
		if err := rows.Encode(); err != nil {
			return err
		}
		return writer.Write(rows)
	}
	err = fill(func(row schemas.Row) error {
		rows.Append(row)
		if sizeBytes += len(row); sizeBytes >= e.UnitBytes {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := flush(); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	commit.Replace(table, e.Cluster.Files(table), []*load.Writer{writer}, false)
	return nil
}
