package slurm

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A job's life alternates between waits and attempts. Phase 0 is the wait before
// the first attempt, 1 that attempt, 2 the wait after it, and so on.
func attemptPhase(index int) int { return 2*index + 1 }

// attemptOutline is one attempt, as far as the records that state its start outline it.
type attemptOutline struct {
	// An attempt has several starts if formats differ a little, or it was resized.
	firstStart, lastStart schemas.Time
	startOf               [authorities]schemas.Time // by kind of record
	lastSeen              schemas.Time
	submitted, ended      schemas.Time
	restarts              schemas.Int
	// executed is set by a record that shows more than nodes being set aside.
	executed bool
}

// phasedRecord is a record with the phase that it tells of.
type phasedRecord struct {
	*schemas.Event
	phase     int
	authority int
}

func (r phasedRecord) isOfWait() bool { return r.phase%2 == 0 }

// attemptsBefore counts the attempts that had ended before the record's phase.
func (r phasedRecord) attemptsBefore() int { return r.phase / 2 }

// Within a phase, the value of the record with the higher authority wins.
const (
	stepAuthority = iota
	lineAuthority
	liveAuthority
	snapshotAuthority
	jobcompAuthority
	sacctAuthority
	authorities
)

func authorityOf(e *schemas.Event) int {
	switch {
	case isStep(e):
		return stepAuthority
	case isLine(e) || isFinal(e):
		return kindAuthority(e)
	default:
		return liveAuthority
	}
}

func kindAuthority(e *schemas.Event) int {
	switch e.RecordKind {
	case schemas.KindSacct:
		return sacctAuthority
	case schemas.KindJobcomp:
		return jobcompAuthority
	case schemas.KindController:
		return lineAuthority
	default:
		return snapshotAuthority
	}
}

// findAttempts outlines one attempt for each start that really had nodes.
func (j *jobFolder) findAttempts(events []*schemas.Event) {
	j.attempts, j.records = j.attempts[:0], j.records[:0]
	for _, e := range events {
		if statesStart(e) {
			j.records = append(j.records, phasedRecord{Event: e})
		}
	}
	slices.SortStableFunc(j.records, func(a, b phasedRecord) int { return a.StartTime.Compare(b.StartTime) })
	for i := range j.records {
		r := &j.records[i]
		if !j.isOfLastAttempt(r.Event) {
			j.attempts = append(j.attempts, attemptOutline{firstStart: r.StartTime})
		}
		j.attempts[len(j.attempts)-1].add(r.Event)
		r.phase, r.authority = attemptPhase(len(j.attempts)-1), authorityOf(r.Event)
	}
}

func (j *jobFolder) isOfLastAttempt(e *schemas.Event) bool {
	if len(j.attempts) == 0 {
		return false
	}
	last := &j.attempts[len(j.attempts)-1]
	return last.includes(e) || j.continuesAtResize(last, e)
}

func statesStart(e *schemas.Event) bool { return e.StartTime.Valid() && !isStep(e) }

// includes reports whether e's start is that of this attempt, or of the next. Starts are taken in order of time.
func (a *attemptOutline) includes(e *schemas.Event) bool {
	sameFormat := a.startOf[kindAuthority(e)]
	switch {
	case sameFormat.Valid() && e.StartTime.SecondsSince(sameFormat).Value() < 1:
		return true
	case !sameFormat.Valid() && fold.Within(e.StartTime, a.lastStart, fold.SameMomentSeconds):
		return true
	case !sameFormat.Valid() && fold.LaterBy(a.lastSeen, e.StartTime, fold.SameMomentSeconds):
		// A job cannot start while it runs, but a busy controller may log its start late.
		return true
	case isPowerUp(e):
		return !a.executed && !sameFormat.Valid()
	}
	// Slurm moves the start to when the nodes have booted. A requeue would have
	// moved the submit time too.
	return !a.executed && !isLine(e) && e.SubmitTime.Valid() && !fold.InLaterSecond(e.SubmitTime, a.firstStart) &&
		e.RestartCount.Value() <= a.restarts.Value()
}

func (a *attemptOutline) add(e *schemas.Event) {
	a.lastStart, a.startOf[kindAuthority(e)] = e.StartTime, e.StartTime
	a.lastSeen = a.lastSeen.Max(cmp.Or(e.EndTime, e.EventTime))
	a.restarts = a.restarts.Max(e.RestartCount)
	a.executed = a.executed || !isLine(e) && e.EventCode != wordConfiguring
	a.submitted = a.submitted.Min(e.SubmitTime)
	if isFinal(e) {
		a.ended = a.ended.Max(e.EndTime)
	}
}

// placeInPhases sorts all of a job's records by phase, then by authority, then by time.
func (j *jobFolder) placeInPhases(events []*schemas.Event) {
	for _, e := range events {
		if !statesStart(e) {
			j.records = append(j.records, phasedRecord{e, j.phaseOf(e), authorityOf(e)})
		}
	}
	slices.SortFunc(j.records, comparePhased)
}

func comparePhased(a, b phasedRecord) int {
	switch {
	case a.phase != b.phase:
		return cmp.Compare(a.phase, b.phase)
	case a.authority != b.authority:
		return cmp.Compare(a.authority, b.authority)
	case a.StepID != b.StepID:
		return strings.Compare(a.StepID, b.StepID)
	case a.EventTime != b.EventTime:
		return a.EventTime.Compare(b.EventTime)
	case a.authority == lineAuthority:
		return cmp.Or(
			cmp.Compare(lineOrder(a.Event), lineOrder(b.Event)),
			fold.CompareIDs(a.Event, b.Event),
			compareEvents(a.Event, b.Event),
		)
	default:
		return compareEvents(a.Event, b.Event)
	}
}

// phaseOf places a step, or a record that states no start.
func (j *jobFolder) phaseOf(e *schemas.Event) int {
	if isStartless(e) && !e.EndTime.Valid() && !e.ResizeTime.Valid() {
		if index, found := j.attemptOfSubmission(e.SubmitTime); found {
			return attemptPhase(index)
		}
	}
	latest := sort.Search(len(j.attempts), func(i int) bool { return j.attempts[i].beginsAfter(e) }) - 1
	if latest < 0 {
		return 0
	}
	a, phase := &j.attempts[latest], attemptPhase(latest)
	switch {
	case isStep(e) || isLine(e) || e.ResizeTime.Valid() && !showsWait(e):
		return phase
	case fold.InLaterSecond(e.SubmitTime, a.lastStart) || a.restarts.Valid() && e.RestartCount.Value() > a.restarts.Value():
		return phase + 1
	case !showsWait(e):
		return phase
	case a.restarts.Valid() && e.RestartCount.Valid(),
		!fold.InLaterSecond(e.EventTime, a.lastStart), fold.InLaterSecond(a.lastSeen, e.EventTime):
		// The poll came just before the start, or its clock was ahead.
		return phase - 1
	default:
		return phase + 1
	}
}

func (a *attemptOutline) beginsAfter(e *schemas.Event) bool {
	switch {
	case isStep(e):
		return fold.LaterBy(a.firstStart, earliestMoment(e), fold.SameMomentSeconds)
	case isLine(e):
		return e.EventTime.Before(cmp.Or(a.startOf[lineAuthority], a.firstStart))
	default:
		return fold.InLaterSecond(a.firstStart, e.EventTime)
	}
}

// showsWait reports whether e says that the job was waiting, or ended while it was.
func showsWait(e *schemas.Event) bool {
	if isLine(e) {
		return e.EventType == schemas.TypeSubmit
	}
	return !e.StartTime.Valid() && (fold.IsWaiting(e.State) || e.ElapsedSeconds == fold.ZeroSeconds)
}

// provesStart reports whether e proves that the job has had nodes.
func provesStart(e *schemas.Event) bool {
	switch {
	case e.StartTime.Valid() || isStep(e) || e.ElapsedSeconds.Value() > 0 || e.RestartCount.Value() > 0:
		return true
	case showsWait(e) || e.EventCode == wordDeadline || e.EventSubtype == schemas.SubtypePartitionGone ||
		e.State == schemas.Cancelled || e.State == schemas.Unknown:
		return false
	default:
		return fold.IsExecuting(e.State) || schemas.IsOver(e.State) || e.EventType == schemas.TypeEnd || isRequeue(e)
	}
}

// phase is the records of one wait or attempt.
type phase struct {
	steps   []phasedRecord // by step, then time
	lines   []phasedRecord // by time
	records []phasedRecord // the best last
}

// cutPhase takes the given phase off the front of sorted records.
func cutPhase(records []phasedRecord, number int) (p phase, rest []phasedRecord) {
	cut := func(upToAuthority int) []phasedRecord {
		n := 0
		for n < len(records) && records[n].phase == number && records[n].authority <= upToAuthority {
			n++
		}
		taken := records[:n]
		records = records[n:]
		return taken
	}
	p.steps = cut(stepAuthority)
	p.lines = cut(lineAuthority)
	p.records = cut(sacctAuthority)
	return p, records
}

// best returns the record with the highest authority, or nil.
func (p *phase) best() *schemas.Event {
	if len(p.records) == 0 {
		return nil
	}
	return p.records[len(p.records)-1].Event
}
