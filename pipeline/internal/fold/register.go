package fold

import "github.com/joblake/joblake/pipeline/internal/task"

func init() {
	task.Register[linkTask]("fold")
	task.Register[fetchTask]("fold")
	task.Register[regroupTask]("fold")
	task.Register[foldTask]("fold")
	task.Register[judgeTask]("fold")
}
