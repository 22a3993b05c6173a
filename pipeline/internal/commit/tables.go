package commit

import (
	"context"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

// writeSmallTables writes rejects, capacity and sources, if they change. The first commit of a run has all that it parsed,
// but each changes what sources says is not loaded.
func writeSmallTables(ctx context.Context, c *work.Cluster, commit *load.Commit, in Input) error {
	isWhole := c.NeedsRewrite || c.NeedsSweep
	if isWhole || in.Months.IsFirst && len(in.Parsed.StaleRejects) > 0 {
		if err := writeRejects(ctx, c, commit, in.Parsed); err != nil {
			return err
		}
	}
	if isWhole || in.Months.IsFirst && changesCapacity(in.Parsed.Changes) {
		if err := writeCapacity(ctx, c, commit, in); err != nil {
			return err
		}
	}
	if isWhole || c.Catalog.SourcesChanged() {
		return writeSources(c, commit)
	}
	return nil
}

func writeSources(c *work.Cluster, commit *load.Commit) error {
	return writeTable(c, commit, schemas.Sources, func(add func(*schemas.Source) error) error {
		for source := range c.Catalog.Sources() {
			if err := add(source); err != nil {
				return err
			}
		}
		return nil
	})
}

// writeRejects writes the old rejects that were not parsed again, and then the new ones.
func writeRejects(ctx context.Context, c *work.Cluster, commit *load.Commit, parsed *parse.Output) error {
	eraser, logs := c.Rules.NewEraser(), c.Catalog.Index()
	return writeTable(c, commit, schemas.Rejects, func(write func(*schemas.Reject) error) error {
		add := func(reject *schemas.Reject) error {
			if !c.Rules.IsEmpty() {
				eraser.Reject(reject, logs.WithID(reject.SourceID).LastEventTime())
			}
			return write(reject)
		}
		for _, file := range c.Files(schemas.Rejects.Table) {
			err := load.Scan(schemas.Rejects, file, load.Query{}, func(reject *schemas.Reject) error {
				if lastKept, wasParsed := parsed.StaleRejects[reject.SourceID]; wasParsed && reject.SourceLine.Value() > lastKept {
					return ctx.Err()
				}
				return add(reject)
			})
			if err != nil {
				return err
			}
		}
		return eachNewReject(c.Runner, parsed, add)
	})
}

func eachNewReject(runner task.Runner, parsed *parse.Output, visit func(*schemas.Reject) error) error {
	var reject schemas.Reject
	return eachGroup(runner, parsed.Rejects, func(entries []spill.Entry) error {
		source := parsed.Sources.Of(parse.Pass(entries[0].Number))
		for i := 0; i < len(entries) && source.ID != ""; i++ {
			schemas.Rejects.Unpack(entries[i].Row, &reject)
			reject.SourceID, reject.SourcePath = source.ID, source.Path
			if err := visit(&reject); err != nil {
				return err
			}
		}
		return nil
	})
}

// eachGroup visits the entries of each key in some spill files, in order.
func eachGroup(runner task.Runner, names []spill.Name, visit func([]spill.Entry) error) error {
	set, err := runner.Spills.Open(names...)
	if err != nil {
		return err
	}
	var loader spill.Loader
	for _, part := range set.Divide(spill.Everything, runner.Sizes.RowGroupBytes) {
		groups, err := loader.Load(set, spill.Selection{Keys: part})
		if err != nil {
			return err
		}
		for entries := range groups {
			if err := visit(entries); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeTable replaces a table that is one file with the rows that fill adds.
func writeTable[T any](c *work.Cluster, commit *load.Commit, table *schemas.TableOf[T], fill func(add func(*T) error) error) error {
	writer, err := commit.Create(table.Table, "", table.Name)
	if err != nil {
		return err
	}
	defer writer.Abort()
	rows, filledBytes := load.NewEncoder(table.Table), int64(0)
	flush := func() error {
		filledBytes = 0
		encoded, err := rows.Marshal()
		if err != nil {
			return err
		}
		return writer.Write(encoded)
	}
	var packed []byte
	err = fill(func(row *T) error {
		packed = table.Pack(packed[:0], row)
		rows.Append(schemas.Row(packed))
		filledBytes += int64(len(packed))
		if filledBytes < c.Runner.Sizes.RowGroupBytes {
			return nil
		}
		return flush()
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
	commit.Replace(c.Files(table.Table), writer.Staged())
	return nil
}
