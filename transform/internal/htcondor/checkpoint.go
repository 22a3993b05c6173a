package htcondor

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// sentOutput is an output transfer that may turn out to be a checkpoint. The log
// words it just as it does the results of a job that has exited.
type sentOutput struct {
	finished   schemas.Time
	runSeconds schemas.Float
}

// runSeconds returns how long the open attempt has run at a given time.
func (r *replay) runSeconds(at schemas.Time) schemas.Float {
	attempt := r.out.LastAttempt()
	return fold.Less(fold.Span(attempt.StartTime, at), attempt.SuspendedSeconds.Add(fold.Span(r.suspendedSince, at)))
}

// noteCheckpoint takes what a 003 or 004 says. No later "not checkpointed" undoes a checkpoint.
func (r *replay) noteCheckpoint(e *schemas.Event) {
	if e.Checkpointed.Value() {
		r.save(r.runSeconds(e.EventTime))
	} else {
		fold.Fill(&r.out.LastAttempt().Checkpointed, e.Checkpointed)
	}
}

func (r *replay) save(runSeconds schemas.Float) {
	r.out.LastAttempt().Checkpointed = schemas.BoolOf(true)
	notes := r.lastNotes()
	notes.savedSeconds = notes.savedSeconds.Max(runSeconds)
}

func (r *replay) noteOutput(e *schemas.Event) {
	if r.open && !r.match.seen && e.EventSubtype == schemas.SubtypeOutputFinished {
		r.output = sentOutput{e.EventTime, r.runSeconds(e.EventTime)}
	}
}

// noteRunningOn counts output as a checkpoint if e shows that the attempt ran on after it.
func (r *replay) noteRunningOn(e *schemas.Event) {
	if !r.open || r.match.seen || !fold.LaterBy(e.EventTime, r.output.finished, sameEndSeconds) {
		return
	}
	switch rank(e) {
	case rankOther, rankSuspended, rankOutputQueued, rankOutputStarted, rankOutputFinished,
		rankRemoteError, rankDisconnected, rankShadowException, rankEvicted, rankHeld:
		r.ranOnAfter = r.output
	}
}

// creditOutput decides which output of an interrupted attempt was a checkpoint. An eviction
// sends one as the job leaves, so the last output counts. After any other interruption the last
// may have been the results, so only one counts that the job ran on after.
//
// It is called at the next start or the end of the log, since until then a hold or a removal
// can still change the outcome.
func (r *replay) creditOutput() {
	outcome, checkpoint := r.out.LastAttempt().Outcome, r.ranOnAfter
	if outcome == schemas.Evicted {
		checkpoint = r.output
	}
	if checkpoint.finished.Valid() && fold.IsInterruption(outcome) {
		r.save(checkpoint.runSeconds)
	}
	r.output, r.ranOnAfter = sentOutput{}, sentOutput{}
}

// subtractSaved sets the lost time of each attempt that has a checkpoint: its run time since then.
func (r *replay) subtractSaved() {
	for i, notes := range r.notes {
		if attempt := &r.out.Attempts[i]; notes.savedSeconds.Valid() {
			attempt.LostSeconds = fold.Less(attempt.WallSeconds, notes.savedSeconds)
		}
	}
}
