package merge

import "github.com/joblake/joblake/pipeline/internal/task"

func init() {
	task.Register[newEventsTask]("merge")
	task.Register[storedEventsTask]("merge")
	task.Register[compareTask]("merge")
	task.Register[overlapTask]("merge")
	task.Register[readTask]("merge")
	task.Register[mergeTask]("merge")
}
