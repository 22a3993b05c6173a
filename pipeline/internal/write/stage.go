package write

import (
	"context"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/task"
)

// stage joins encoded row groups into Parquet files.
func stage(ctx context.Context, runner task.Runner, staging load.Staging, rewrites []layout.Rewrite) ([]Replacement, error) {
	var tasks []stageTask
	for _, rewrite := range rewrites {
		for _, file := range rewrite.New {
			tasks = append(tasks, stageTask{Staging: staging, Table: rewrite.Table.Name, File: file})
		}
	}
	staged, err := task.Wave(ctx, runner, tasks)
	if err != nil {
		return nil, err
	}
	for _, done := range tasks {
		runner.Spills.Remove(done.File.RowGroups...)
	}
	replacements := make([]Replacement, len(rewrites))
	for i, rewrite := range rewrites {
		replacements[i] = Replacement{Old: rewrite.Old, New: staged[:len(rewrite.New)]}
		staged = staged[len(rewrite.New):]
	}
	return replacements, nil
}

// stageTask writes one file, and makes it durable.
type stageTask struct {
	Staging load.Staging
	Table   string
	File    layout.NewFile
}

func (t stageTask) Do(_ context.Context, worker *task.Worker) (load.StagedFile, error) {
	writer, err := t.Staging.Create(worker.Disk, tableNamed(t.Table), t.File.Day.Month().String(), t.File.Day.String())
	if err != nil {
		return load.StagedFile{}, err
	}
	defer writer.Abort()
	for _, name := range t.File.RowGroups {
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
