package transform

import "github.com/joblake/joblake/schemas"

// story is what the controller's log tells from one start up to the next.
type story struct {
	start   *schemas.Event
	ending  *schemas.Event // the line that ended the run
	done    *schemas.Event // says that it ended, but not how
	requeue *schemas.Event // the last line that made the job wait again
	dropped *schemas.Event // the line that ended that wait
	kill    *schemas.Event // the last kill request
	hold    *schemas.Event // the last hold or release
	// pause is the last suspend or resume.
	pause            *schemas.Event
	suspendedSeconds float64 // up to pause
}

// lineOrder orders lines of the same moment, so that the cause of an end comes
// before its echoes.
func lineOrder(e *schemas.Event) int {
	const firstEnding = 100
	switch {
	case e.EventType == schemas.TypeRequeue && isWaiting(e.State):
		return firstEnding + 3
	case e.EventType == schemas.TypeRequeue:
		return firstEnding
	case e.EventType != schemas.TypeEnd:
		return controllerRank(e.EventType)
	case e.State == "":
		return firstEnding + 4
	case exited(e.State):
		return firstEnding + 1
	case e.State == schemas.Cancelled:
		return firstEnding + 2
	default:
		return firstEnding
	}
}

// readLines follows the lines of one phase.
func readLines(lines []sighting) (s story) {
	var lastExit schemas.Time
	for _, line := range lines {
		e := line.Event
		switch e.EventType {
		case schemas.TypeStart:
			s.start = e
		case schemas.TypeRequeue:
			fill(&s.ending, e)
			s.requeue, s.dropped, s.kill = e, nil, nil
		case schemas.TypeEnd:
			s.readEnd(e, within(e.EventTime, lastExit, sameMomentSeconds))
			if exited(e.State) {
				lastExit = e.EventTime
			}
		case schemas.TypeCancel:
			s.kill = e
		case schemas.TypeHold, schemas.TypeRelease:
			s.hold = e
		case schemas.TypeSuspend, schemas.TypeResume:
			if s.ending == nil {
				s.suspendedSeconds, s.pause, s.kill = s.suspendedUntil(e.EventTime), e, nil
			}
		}
	}
	return s
}

// readEnd lets the first ending line win. afterExit says that the line follows
// straight on an exit status, and so is part of the same report.
func (s *story) readEnd(e *schemas.Event, afterExit bool) {
	switch {
	case e.State == "":
		fill(&s.done, e)
	case s.ending == nil:
		s.ending = e
	case afterExit:
		// Interrupting srun logs the signal first, and then that it was a cancel.
		if s.requeue == nil && e.State == schemas.Cancelled && s.ending.ExitSignal.Valid() {
			s.ending = e
		}
	case s.requeue != nil && !showsRun(e):
		fill(&s.dropped, e)
	}
}

func (s *story) isSuspended() bool { return s.pause != nil && s.pause.EventType == schemas.TypeSuspend }

func (s *story) suspendedUntil(t schemas.Time) float64 {
	if s.isSuspended() {
		return s.suspendedSeconds + span(s.pause.EventTime, t).Value()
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
