package slurm

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// runawaySeconds is how far past its limit accounting must show an attempt before its end counts as lost.
const runawaySeconds = 24 * 60 * 60

func isFarPast(runSeconds, limitSeconds schemas.Float) bool {
	return limitSeconds.Valid() && runSeconds.Value() > limitSeconds.Value()+runawaySeconds
}

// capRunaway counts a measured attempt only up to its limit, if the database has missed
// its end. sacct then shows it running for ever, though the controller has long forgotten it.
func capRunaway(attempt *schemas.Attempt, p *phase, out *fold.Output) {
	limitSeconds := out.Job.TimeLimitSeconds
	if attempt.Outcome != schemas.Running || !isFarPast(attempt.WallSeconds, limitSeconds) {
		return
	}
	isLate := func(t schemas.Time) bool {
		return isFarPast(fold.Less(fold.Span(attempt.StartTime, t), attempt.SuspendedSeconds), limitSeconds)
	}
	isLatePoll := func(r phasedRecord) bool { return r.RecordKind == schemas.KindSnapshot && isLate(r.EventTime) }
	isLateStep := func(r phasedRecord) bool { return isLate(r.StartTime) }
	if !slices.ContainsFunc(p.records, isLatePoll) && !slices.ContainsFunc(p.steps, isLateStep) {
		attempt.WallSeconds = limitSeconds
		out.Doubt(schemas.DoubtRunaway)
	}
}
