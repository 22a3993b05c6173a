package main

import (
	"context"
	"errors"

	"github.com/joblake/joblake/pipeline"
)

// taskCommand is what the jobs and processes of a spread run execute.
type taskCommand struct {
	Args []string `arg:"" optional:"" sep:"none"`
}

func (c *taskCommand) Run(env *environment) error {
	err := pipeline.RunTask(env.ctx, c.Args)
	if errors.Is(err, context.Canceled) {
		return errors.New("the task was stopped by a signal")
	}
	return err
}
