package htcondor

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// inputTransfer is the transfer of a match's input. Some releases leave out its
// start or its finish, and then its time is unknown.
type inputTransfer struct {
	started schemas.Time // NULL once it has finished
	seconds schemas.Float
}

// outputTransfers adds up an attempt's transfers of checkpoints and results.
type outputTransfers struct {
	started schemas.Time // of the one under way
	// next is a start that came before that one's finish, as it does if both are in one second.
	next     schemas.Time
	seconds  schemas.Float
	unpaired bool
}

// timeTransfer takes a 040.
func (r *replay) timeTransfer(e *schemas.Event) {
	switch e.EventSubtype {
	case schemas.SubtypeInputQueued:
		r.input = inputTransfer{}
	case schemas.SubtypeInputStarted:
		r.input = inputTransfer{started: e.EventTime}
	case schemas.SubtypeInputFinished:
		r.finishInput(e.EventTime)
	case schemas.SubtypeOutputStarted, schemas.SubtypeOutputFinished:
		if r.open && !r.match.seen {
			r.outputs.add(e)
			r.out.LastAttempt().OutputTransferSeconds = r.outputs.total()
		}
	}
}

func (r *replay) finishInput(at schemas.Time) {
	started := r.input.started
	if !started.Valid() {
		return
	}
	r.input = inputTransfer{}
	switch attempt := r.out.LastAttempt(); {
	case !r.open || attempt.StartTime.Before(started):
		r.input.seconds = fold.Span(started, at)
	case fold.Within(at, attempt.StartTime, sameEndSeconds):
		// The 001 was logged first.
		attempt.InputTransferSeconds = fold.Span(started, at)
	}
}

// beginTransfers gives an attempt that has just started the input of its match.
func (r *replay) beginTransfers(attempt *schemas.Attempt) {
	attempt.InputTransferSeconds = r.input.seconds
	r.input.seconds, r.outputs = schemas.Float{}, outputTransfers{}
}

func (o *outputTransfers) add(e *schemas.Event) {
	switch {
	case e.EventSubtype == schemas.SubtypeOutputFinished:
		o.unpaired = o.unpaired || !o.started.Valid() || o.next.Valid() && fold.InLaterSecond(e.EventTime, o.next)
		o.seconds = o.seconds.Add(fold.Span(o.started, e.EventTime))
		o.started, o.next = o.next, schemas.Time{}
	case o.started.Valid():
		o.unpaired, o.next = o.unpaired || o.next.Valid(), e.EventTime
	default:
		o.started = e.EventTime
	}
}

// total is NULL unless each transfer has both its start and its finish.
func (o *outputTransfers) total() schemas.Float {
	if o.unpaired || o.started.Valid() {
		return schemas.Float{}
	}
	return o.seconds
}
