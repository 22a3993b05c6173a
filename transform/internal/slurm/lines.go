package slurm

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// lineSummary is what the controller's log tells from one start up to the next.
type lineSummary struct {
	start   *schemas.Event
	ending  *schemas.Event // the line that ended the attempt
	done    *schemas.Event // says that it ended, but not how
	requeue *schemas.Event // the last line that made the job wait again
	dropped *schemas.Event // the line that ended that wait
	kill    *schemas.Event // the last kill request
	hold    *schemas.Event // the last hold or release
	// pause is the last suspend or resume.
	pause            *schemas.Event
	suspendedSeconds float64 // up to pause
}

// The order of the lines that end an attempt at one moment, the cause before its echoes.
// "Time limit exhausted" comes before the exit by SIGTERM that it causes, and that before "done".
const (
	orderCause = 100 + iota // after all other lines
	orderExit
	orderCancelled
	orderWaitsAgain
	orderDone
)

// lineOrder orders lines of the same moment.
func lineOrder(e *schemas.Event) int {
	switch {
	case e.EventType == schemas.TypeRequeue && fold.IsWaiting(e.State):
		return orderWaitsAgain
	case e.EventType == schemas.TypeRequeue:
		return orderCause
	case e.EventType != schemas.TypeEnd:
		return controllerRank(e.EventType)
	case e.State == "":
		return orderDone
	case fold.Exited(e.State):
		return orderExit
	case e.State == schemas.Cancelled:
		return orderCancelled
	default:
		return orderCause
	}
}

// readLines follows the lines of one phase.
func readLines(lines []phasedRecord) (s lineSummary) {
	var lastExit schemas.Time
	for _, line := range lines {
		e := line.Event
		switch e.EventType {
		case schemas.TypeStart:
			s.start = e
		case schemas.TypeRequeue:
			fold.Fill(&s.ending, e)
			s.requeue = e
			s.dropped = nil
			s.kill = nil
		case schemas.TypeEnd:
			s.readEnd(e, fold.Within(e.EventTime, lastExit, fold.SameMomentSeconds))
			if fold.Exited(e.State) {
				lastExit = e.EventTime
			}
		case schemas.TypeCancel:
			s.kill = e
		case schemas.TypeHold, schemas.TypeRelease:
			s.hold = e
		case schemas.TypeSuspend, schemas.TypeResume:
			if s.ending == nil {
				s.suspendedSeconds = s.suspendedUntil(e.EventTime)
				s.pause = e
				s.kill = nil
			}
		}
	}
	return s
}

// readEnd lets the first ending line win. afterExit says that the line follows
// straight on an exit status, and so is part of the same report.
func (s *lineSummary) readEnd(e *schemas.Event, afterExit bool) {
	switch {
	case e.State == "":
		fold.Fill(&s.done, e)
	case s.ending == nil:
		s.ending = e
	case afterExit:
		// Interrupting srun logs the signal first, and then that it was a cancel.
		if s.requeue == nil && e.State == schemas.Cancelled && s.ending.ExitSignal.Valid() {
			s.ending = e
		}
	case s.requeue != nil && !provesStart(e):
		fold.Fill(&s.dropped, e)
	}
}

func (s *lineSummary) isSuspended() bool {
	return s.pause != nil && s.pause.EventType == schemas.TypeSuspend
}

func (s *lineSummary) suspendedUntil(t schemas.Time) float64 {
	if s.isSuspended() {
		return s.suspendedSeconds + fold.Span(s.pause.EventTime, t).Value()
	}
	return s.suspendedSeconds
}

// timeOf returns when a line or record was written, or NULL if there is none.
func timeOf(e *schemas.Event) schemas.Time {
	if e == nil {
		return schemas.Time{}
	}
	return e.EventTime
}

// later returns the later of two events, either of which may be nil.
func later(a, b *schemas.Event) *schemas.Event {
	if timeOf(a).Before(timeOf(b)) {
		return b
	}
	return a
}
