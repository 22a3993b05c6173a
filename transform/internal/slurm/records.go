package slurm

import (
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

type idShape int

const (
	plainID     idShape = iota // 123
	taskID                     // 123_4
	componentID                // 123+1
	rangeID                    // 123_[5-8], 123_*
)

// parseID splits a Slurm job id. A plain id has no halves.
func parseID(id string) (shape idShape, parent, task string) {
	for i := range len(id) {
		if id[i] != '_' && id[i] != '+' {
			continue
		}
		parent, task = id[:i], id[i+1:]
		switch {
		case id[i] == '+':
			return componentID, parent, task
		case strings.HasPrefix(task, "[") || task == "*":
			return rangeID, parent, task
		default:
			return taskID, parent, task
		}
	}
	return plainID, "", ""
}

func shapeOf(e *schemas.Event) idShape {
	if e.JobID == e.RawJobID && e.JobNumber == e.RawJobNumber {
		return plainID
	}
	shape, _, _ := parseID(e.JobID)
	return shape
}

// namesTask reports whether e's id is that of one task or component.
func namesTask(e *schemas.Event) bool {
	shape := shapeOf(e)
	return shape == taskID || shape == componentID
}

func isStep(e *schemas.Event) bool { return e.StepID != "" }

func isLine(e *schemas.Event) bool { return e.RecordKind == schemas.KindController }

func isSubmitLine(e *schemas.Event) bool { return isLine(e) && e.SubmitTime.Valid() }

func isKillRequest(e *schemas.Event) bool { return e.EventSubtype == schemas.SubtypeKillRequest }

// isRequeue reports whether e says that an attempt ended and the job waits again.
func isRequeue(e *schemas.Event) bool {
	return e.EventType == schemas.TypeRequeue || fold.IsWaiting(e.State) && e.EndTime.Valid()
}

// isFinal reports whether e is a record of an attempt, or a wait, that is over.
func isFinal(e *schemas.Event) bool {
	return !isLine(e) && (schemas.IsOver(e.State) || e.EndTime.Valid() && !fold.IsExecuting(e.State))
}

// isEarlierPart reports whether e is the record of an attempt up to a resize.
func isEarlierPart(e *schemas.Event) bool { return e.EventCode == wordResizing && e.EndTime.Valid() }
