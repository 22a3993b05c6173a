package write

import "github.com/joblake/joblake/pipeline/internal/task"

func init() {
	task.Register[digestTask]("write")
	task.Register[readTask]("write")
	task.Register[encodeTask]("write")
	task.Register[stageTask]("write")
}
