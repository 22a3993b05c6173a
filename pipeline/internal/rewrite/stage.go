package rewrite

import (
	"context"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/task"
)

type stageSettings struct{ Staging load.Staging }

var stageKind = task.Define("rewrite", "stage", (*stageSettings).stage)

// stage joins encoded row groups into a Parquet file, and makes it durable.
func (s *stageSettings) stage(_ context.Context, worker *task.Worker, file layout.NewFile) (load.StagedFile, error) {
	writer, err := s.Staging.Create(worker.Disk, layout.TableNamed(file.Table), file.Day.Month().String(), file.Day.String())
	if err != nil {
		return load.StagedFile{}, err
	}
	defer writer.Abort()
	for _, name := range file.RowGroups {
		encoded, err := worker.Spills.Get(name, &worker.Loader)
		if err == nil {
			err = writer.Write(encoded)
		}
		if err != nil {
			return load.StagedFile{}, err
		}
	}
	err = writer.Close()
	return writer.Staged(), err
}
