package fold

import "github.com/joblake/joblake/schemas"

// EndsDisagree reports whether two final records of one kind give one attempt different ends.
func EndsDisagree(a, b *schemas.Event) bool {
	if a.RecordKind != b.RecordKind || a.StartTime.Unix() != b.StartTime.Unix() {
		return false
	}
	if !FarApart(a.EndTime, b.EndTime, SameMomentSeconds) {
		return false
	}
	// A job that is requeued at once may start again within the second, under a new submit time.
	if FarApart(a.SubmitTime, b.SubmitTime, 0) {
		return false
	}
	return a.StartTime.Valid() || a.SubmitTime.Valid() && a.ElapsedSeconds.Max(b.ElapsedSeconds).Value() > 0
}

// EndsJob reports whether e is an end after which a job does not start again.
func EndsJob(e *schemas.Event) bool {
	switch {
	case e.EventType == schemas.TypeRequeue:
		return false
	case e.EventSubtype == schemas.SubtypeKillRequest || e.EventSubtype == schemas.SubtypeEpoch:
		return false
	case e.State == schemas.NodeFail || e.State == schemas.Preempted:
		return false
	default:
		return e.EventType == schemas.TypeEnd || schemas.IsOver(e.State)
	}
}
