package slurm

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// killSeconds is how long a job may take to end after the request that cancelled it.
const killSeconds = 300

// waitReason finds the last reason why a job waited, given its records in the order of their phases.
type waitReason struct {
	reason string
	wait   int // how many attempts came before it
}

func (w *waitReason) add(r phasedRecord) {
	switch {
	case r.RecordKind == schemas.KindSnapshot && r.Reason != "" && fold.IsWaiting(r.State):
		w.reason, w.wait = r.Reason, r.attemptsBefore()
	case r.WaitReason == "":
	// sacct never stores Priority or Resources, so its reason does not replace those of the same wait.
	case w.wait != r.attemptsBefore() || w.reason != "Priority" && w.reason != "Resources":
		w.reason, w.wait = r.WaitReason, r.attemptsBefore()
	}
}

// canceller returns who cancelled a job that ended so at the given time, or "".
func (j *jobFolder) canceller(end schemas.Time, sharedKill *schemas.Event) string {
	var recorded string
	var kill *schemas.Event
	noteKill := func(line *schemas.Event) {
		// Requests long before the end were signals, and those after it came too late.
		if !fold.LaterBy(end, line.EventTime, killSeconds) && !fold.LaterBy(line.EventTime, end, fold.SameMomentSeconds) {
			kill = later(kill, line)
		}
	}
	for _, r := range j.records {
		switch {
		case r.CancelledBy == "" || isStep(r.Event):
		case isLine(r.Event):
			noteKill(r.Event)
		case r.State == schemas.Cancelled && !fold.LaterBy(end, r.EndTime, fold.SameMomentSeconds):
			fold.UpdateOwner(&recorded, r.CancelledBy)
		}
	}
	if sharedKill != nil {
		noteKill(sharedKill)
	}
	if recorded == "" && kill != nil {
		return kill.CancelledBy
	}
	return recorded
}
