package autumn

import (
	"cmp"
	"slices"
	"sort"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

const (
	// A format may log one start or end again for echoSeconds, and another format may
	// put it otherFormatSeconds away.
	echoSeconds        = 10
	otherFormatSeconds = 300
	// limitSlackSeconds is how long it may take to stop a job at its limit.
	limitSlackSeconds = 180
)

// mark is one or more submissions, starts and ends at one moment.
type mark struct {
	at schemas.Time
	// These have the kinds of the records that show a start or an end here.
	starts, ends uint
	// mayEnd is set for any end, and also for a hold or cancel, which is no fault without an attempt.
	mayEnd                              bool
	submits, endsJob, requeues, resizes bool
}

func newMark(r *record, role role, at schemas.Time) mark {
	m, e := mark{at: at}, r.event
	switch role {
	case submitRole:
		m.submits = e.EventType == schemas.TypeSubmit
	case startRole:
		m.starts = r.kind
	case resizeRole:
		m.resizes = true
	default:
		m.mayEnd = true
		m.endsJob = fold.EndsJob(e)
		m.requeues = e.EventType == schemas.TypeRequeue
		if !mayEndAttempt(e) {
			m.ends = r.kind
		}
	}
	return m
}

func (m *mark) add(other mark) {
	m.starts, m.ends = m.starts|other.starts, m.ends|other.ends
	m.mayEnd, m.submits = m.mayEnd || other.mayEnd, m.submits || other.submits
	m.endsJob, m.requeues = m.endsJob || other.endsJob, m.requeues || other.requeues
	m.resizes = m.resizes || other.resizes
}

// attempt is the time from a start to its end, which is NULL if there is none.
type attempt struct{ start, end schemas.Time }

// timeline is a job's life under one placing of its marks.
type timeline struct {
	marks        []mark
	attempts     []attempt
	limitSeconds float64

	cost               cost
	lastStart, lastEnd mark
}

// replay follows the marks in order of time, and sets the attempts and the cost.
func (t *timeline) replay(repeatSeconds int64) {
	t.attempts = t.attempts[:0]
	t.cost = cost{}
	t.lastStart = mark{}
	t.lastEnd = mark{}
	slices.SortFunc(t.marks, func(a, b mark) int { return a.at.Compare(b.at) })
	t.countLateSubmissions()
	t.joinMoments()
	var over, goesOn schemas.Time
	for _, m := range t.marks {
		// An id may be used again, but not within the hour.
		lived := t.lastStart.at.Max(t.lastEnd.at)
		followsLife := fold.LaterBy(m.at, lived, sameMarkSeconds[submitRole]) && fold.Within(m.at, lived, repeatSeconds)
		t.cost.countIf(impossible, m.submits && followsLife)
		t.cost.countIf(unpaired, m.resizes && m.starts == 0 && !t.isRunning())
		// An end and a start at one moment are a requeue if the job runs, and otherwise a very short attempt.
		if t.isRunning() && m.starts != 0 && m.mayEnd && !echoes(m.at, m.starts, t.lastStart.at, t.lastStart.starts) {
			t.end(m)
			t.start(m)
		} else {
			t.start(m)
			t.end(m)
		}
		switch {
		case m.endsJob && !m.requeues && !t.isRunning():
			over = m.at
		case m.starts|m.ends != 0:
			goesOn = m.at
		}
	}
	// A job does not go on soon after it has ended for good.
	t.cost.countIf(impossible, fold.LaterBy(goesOn, over, echoSeconds) && fold.Within(goesOn, over, 2*repeatSeconds))
	if n := len(t.marks); n > 0 {
		t.cost[lifeSeconds] = t.marks[n-1].at.Unix() - t.marks[0].at.Unix()
	}
}

func (t *timeline) countLateSubmissions() {
	var lived schemas.Time
	for _, m := range t.marks {
		justFollowsLife := fold.LaterBy(m.at, lived, 0) && fold.Within(m.at, lived, sameMarkSeconds[submitRole])
		t.cost.countIf(lateSubmissions, m.submits && justFollowsLife)
		if m.starts != 0 || m.mayEnd {
			lived = m.at
		}
	}
}

// joinMoments makes one of the marks at the same moment.
func (t *timeline) joinMoments() {
	joined := t.marks[:0]
	for _, m := range t.marks {
		if n := len(joined); n > 0 && fold.Within(m.at, joined[n-1].at, fold.SameMomentSeconds) {
			joined[n-1].add(m)
		} else {
			joined = append(joined, m)
		}
	}
	t.marks = joined
}

func (t *timeline) isRunning() bool {
	return len(t.attempts) > 0 && !t.attempts[len(t.attempts)-1].end.Valid()
}

// echoes reports whether a start or end repeats an earlier one, given the kinds of record that show each.
func echoes(at schemas.Time, kinds uint, earlier schemas.Time, earlierKinds uint) bool {
	return fold.Within(at, earlier, echoSeconds) || kinds&earlierKinds == 0 && fold.Within(at, earlier, otherFormatSeconds)
}

func (t *timeline) start(m mark) {
	if m.starts == 0 {
		return
	}
	if t.isRunning() && !echoes(m.at, m.starts, t.lastStart.at, t.lastStart.starts) {
		t.cost[unpaired]++
		t.endAttempt(m.at)
	}
	if !t.isRunning() {
		t.attempts = append(t.attempts, attempt{start: m.at})
	}
	t.lastStart = m
}

func (t *timeline) end(m mark) {
	switch {
	case !m.mayEnd:
		return
	case t.isRunning():
		seconds := t.endAttempt(m.at)
		t.cost.countIf(againstDuration, t.limitSeconds > 0 && float64(seconds) > t.limitSeconds+limitSlackSeconds)
	default:
		t.cost.countIf(unpaired, m.ends != 0 && !echoes(m.at, m.ends, t.lastEnd.at, t.lastEnd.ends))
	}
	t.lastEnd = m
}

func (t *timeline) endAttempt(at schemas.Time) (seconds int64) {
	last := &t.attempts[len(t.attempts)-1]
	last.end, seconds = at, at.Unix()-last.start.Unix()
	t.cost[runSeconds] += seconds
	return seconds
}

// fit returns what speaks against a reading of a record that is no mark.
func (t *timeline) fit(e *schemas.Event, read *reading) (c cost) {
	at := read.EventTime
	from := at
	if e.StepID != "" {
		from = cmp.Or(read.StartTime, at)
	}
	i := sort.Search(len(t.attempts), func(i int) bool { return fold.LaterBy(t.attempts[i].start, from, echoSeconds) }) - 1
	inAttempt := i >= 0 && !fold.LaterBy(at, t.attempts[i].end, otherFormatSeconds)
	switch {
	case needsAttempt(e):
		c.countIf(unpaired, !inAttempt)
		if inAttempt && !t.attempts[i].end.Valid() {
			c[runSeconds] = at.Unix() - t.attempts[i].start.Unix()
		}
	case fold.IsWaiting(e.State):
		c.countIf(unpaired, i >= 0 && fold.LaterBy(at, t.attempts[i].start, otherFormatSeconds) &&
			(!t.attempts[i].end.Valid() || fold.LaterBy(t.attempts[i].end, at, echoSeconds)))
		fallthrough
	default:
		c.countIf(unpaired, t.isOutsideLife(at))
		c[lifeSeconds] = t.secondsFromMark(at)
	}
	return c
}

func needsAttempt(e *schemas.Event) bool {
	switch e.EventType {
	case schemas.TypeUsage, schemas.TypeCheckpoint, schemas.TypeSuspend, schemas.TypeResume,
		schemas.TypeDisconnect, schemas.TypeReconnect:
		return true
	default:
		return e.StepID != "" || fold.IsExecuting(e.State)
	}
}

// isOutsideLife reports whether a moment is before the job's submission or well after its end.
func (t *timeline) isOutsideLife(at schemas.Time) bool {
	if len(t.marks) == 0 {
		return false
	}
	first, last := t.marks[0], t.marks[len(t.marks)-1]
	return first.submits && fold.LaterBy(first.at, at, echoSeconds) ||
		last.endsJob && fold.LaterBy(at, last.at, otherFormatSeconds)
}

// secondsFromMark returns the distance to the nearest mark, or 0 if there is none.
func (t *timeline) secondsFromMark(at schemas.Time) int64 {
	next := sort.Search(len(t.marks), func(i int) bool { return at.Before(t.marks[i].at) })
	switch {
	case len(t.marks) == 0:
		return 0
	case next == 0:
		return t.marks[0].at.Unix() - at.Unix()
	case next == len(t.marks):
		return at.Unix() - t.marks[next-1].at.Unix()
	default:
		return min(at.Unix()-t.marks[next-1].at.Unix(), t.marks[next].at.Unix()-at.Unix())
	}
}
