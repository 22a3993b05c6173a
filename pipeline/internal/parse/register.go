package parse

import "github.com/joblake/joblake/pipeline/internal/task"

func init() {
	task.Register[parseTask]("parse", ErrUnnamedRecords)
}
