package commit

import (
	"context"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
)

func writeSources(commit *load.Commit, in Input) error {
	return writeTable(commit, in, schemas.Sources, func(add func(*schemas.Source) error) error {
		for source := range in.Catalog.Sources() {
			if err := add(source); err != nil {
				return err
			}
		}
		return nil
	})
}

// writeRejects writes the old rejects that were not parsed again, and then the new ones.
func writeRejects(ctx context.Context, commit *load.Commit, in Input) error {
	eraser, logs := in.Policy.NewEraser(), in.Catalog.Index()
	return writeTable(commit, in, schemas.Rejects, func(write func(*schemas.Reject) error) error {
		add := func(reject *schemas.Reject) error {
			if !in.Policy.IsEmpty() {
				eraser.Reject(reject, logs.WithID(reject.SourceID).LastEventTime())
			}
			return write(reject)
		}
		for _, file := range in.Cluster.Files(schemas.Rejects.Table) {
			err := load.Scan(schemas.Rejects, file, load.Query{}, func(reject *schemas.Reject) error {
				if lastKept, wasParsed := in.Rejects.StaleRejects[reject.SourceID]; wasParsed && reject.SourceLine.Value() > lastKept {
					return ctx.Err()
				}
				return add(reject)
			})
			if err != nil {
				return err
			}
		}
		return eachNewReject(in, add)
	})
}

func eachNewReject(in Input, visit func(*schemas.Reject) error) error {
	rejects, err := in.Spills.Open(in.Rejects.Rejects...)
	if err != nil {
		return err
	}
	var loader spill.Loader
	var reject schemas.Reject
	for _, part := range rejects.Divide(spill.Everything, in.RowGroupBytes) {
		lines, err := loader.Load(rejects, spill.Selection{Keys: part})
		if err != nil {
			return err
		}
		for entries := range lines {
			source := in.Rejects.Sources.Of(parse.Pass(entries[0].Tag))
			for i := 0; i < len(entries) && source.ID != ""; i++ {
				schemas.Rejects.Unpack(entries[i].Row, &reject)
				reject.SourceID, reject.SourcePath = source.ID, source.Path
				if err := visit(&reject); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// writeTable replaces a table that is one file with the rows that fill adds.
func writeTable[T any](commit *load.Commit, in Input, table *schemas.TableOf[T], fill func(add func(*T) error) error) error {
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
		if filledBytes < in.RowGroupBytes {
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
	commit.Replace(in.Cluster.Files(table.Table), writer.Staged())
	return nil
}
