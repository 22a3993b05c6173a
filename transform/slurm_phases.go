package transform

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// A job's life alternates between waits and runs. Phase 0 is the wait before
// the first run, 1 that run, 2 the wait after it, and so on.
func runPhase(run int) int { return 2*run + 1 }

// run is one attempt, as far as the records that state its start outline it.
type run struct {
	// A run has several starts if formats differ a little, or it was resized.
	firstStart, lastStart schemas.Time
	startOf               [authorities]schemas.Time // by kind of record
	lastSeen              schemas.Time
	resizedAt             schemas.Time
	restarts              schemas.Int
	// executed is set by a record that shows more than nodes being set aside.
	executed bool
}

// sighting is a record with the phase that it tells of.
type sighting struct {
	*schemas.Event
	phase     int
	authority int
}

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

// findRuns makes one run of each start that really had nodes.
func (j *slurmJob) findRuns(events []*schemas.Event) {
	j.runs, j.sightings = j.runs[:0], j.sightings[:0]
	for _, e := range events {
		if statesStart(e) {
			j.sightings = append(j.sightings, sighting{Event: e})
		}
	}
	slices.SortStableFunc(j.sightings, func(a, b sighting) int { return a.StartTime.Compare(b.StartTime) })
	for i := range j.sightings {
		s := &j.sightings[i]
		if n := len(j.runs); n == 0 || !j.runs[n-1].includes(s.Event) {
			j.runs = append(j.runs, run{firstStart: s.StartTime})
		}
		j.runs[len(j.runs)-1].add(s.Event)
		s.phase, s.authority = runPhase(len(j.runs)-1), authorityOf(s.Event)
	}
}

func statesStart(e *schemas.Event) bool { return e.StartTime.Valid() && !isStep(e) }

// includes reports whether a start, which is not before any of the run's, is the run's.
func (r *run) includes(e *schemas.Event) bool {
	sameFormat := r.startOf[kindAuthority(e)]
	switch {
	case within(e.StartTime, r.resizedAt, sameMomentSeconds):
		return true
	case sameFormat.Valid() && e.StartTime.SecondsSince(sameFormat).Value() < 1:
		return true
	case !sameFormat.Valid() && within(e.StartTime, r.lastStart, sameMomentSeconds):
		return true
	case !sameFormat.Valid() && laterBy(r.lastSeen, e.StartTime, sameMomentSeconds):
		// A job cannot start while it runs, but a busy controller may log its start late.
		return true
	}
	// Slurm moves the start to when the nodes have booted. A requeue would have
	// moved the submit time too.
	return !r.executed && !isLine(e) && e.SubmitTime.Valid() && !inLaterSecond(e.SubmitTime, r.firstStart) &&
		e.RestartCount.Value() <= r.restarts.Value()
}

func (r *run) add(e *schemas.Event) {
	r.lastStart, r.startOf[kindAuthority(e)] = e.StartTime, e.StartTime
	r.lastSeen = r.lastSeen.Max(cmp.Or(e.EndTime, e.EventTime))
	r.restarts = r.restarts.Max(e.RestartCount)
	r.executed = r.executed || !isLine(e) && e.EventCode != wordConfiguring
	if isEarlierPart(e) {
		r.resizedAt = e.EndTime
	}
}

// placeInPhases sorts all of a job's records by phase, then by authority, then by time.
func (j *slurmJob) placeInPhases(events []*schemas.Event) {
	for _, e := range events {
		if !statesStart(e) {
			j.sightings = append(j.sightings, sighting{e, j.phaseOf(e), authorityOf(e)})
		}
	}
	slices.SortFunc(j.sightings, compareSightings)
}

func compareSightings(a, b sighting) int {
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
		return cmp.Or(cmp.Compare(lineOrder(a.Event), lineOrder(b.Event)), compareEvents(a.Event, b.Event))
	default:
		return compareAcrossIDs(a.Event, b.Event)
	}
}

// phaseOf places a step, or a record that states no start.
func (j *slurmJob) phaseOf(e *schemas.Event) int {
	latest := sort.Search(len(j.runs), func(i int) bool { return j.runs[i].beginsAfter(e) }) - 1
	if latest < 0 {
		return 0
	}
	r, phase := &j.runs[latest], runPhase(latest)
	switch {
	case isStep(e) || isLine(e):
		return phase
	case inLaterSecond(e.SubmitTime, r.lastStart) || r.restarts.Valid() && e.RestartCount.Value() > r.restarts.Value():
		return phase + 1
	case !showsWait(e):
		return phase
	case r.restarts.Valid() && e.RestartCount.Valid(),
		!inLaterSecond(e.EventTime, r.lastStart), inLaterSecond(r.lastSeen, e.EventTime):
		// The poll came just before the start, or its clock was ahead.
		return phase - 1
	default:
		return phase + 1
	}
}

func (r *run) beginsAfter(e *schemas.Event) bool {
	switch {
	case isStep(e):
		return laterBy(r.firstStart, anchor(e), sameMomentSeconds)
	case isLine(e):
		return e.EventTime.Before(cmp.Or(r.startOf[lineAuthority], r.firstStart))
	default:
		return inLaterSecond(r.firstStart, e.EventTime)
	}
}

// showsWait reports whether e says that the job was waiting, or ended while it was.
func showsWait(e *schemas.Event) bool {
	if isLine(e) {
		return e.EventType == schemas.TypeSubmit
	}
	return !e.StartTime.Valid() && (isWaiting(e.State) || e.ElapsedSeconds == zeroSeconds)
}

// showsRun reports whether e proves that the job has had nodes.
func showsRun(e *schemas.Event) bool {
	switch {
	case e.StartTime.Valid() || isStep(e) || e.ElapsedSeconds.Value() > 0 || e.RestartCount.Value() > 0:
		return true
	case showsWait(e) || e.EventCode == wordDeadline || e.State == schemas.Cancelled || e.State == schemas.Unknown:
		return false
	default:
		return isExecuting(e.State) || schemas.IsOver(e.State) || e.EventType == schemas.TypeEnd || isRequeue(e)
	}
}

// phase is the records of one wait or run.
type phase struct {
	steps   []sighting // by step, then time
	lines   []sighting // by time
	records []sighting // the best last
}

// cutPhase takes the given phase off the front of sorted sightings.
func cutPhase(sightings []sighting, number int) (p phase, rest []sighting) {
	cut := func(upToAuthority int) []sighting {
		n := 0
		for n < len(sightings) && sightings[n].phase == number && sightings[n].authority <= upToAuthority {
			n++
		}
		taken := sightings[:n]
		sightings = sightings[n:]
		return taken
	}
	p.steps = cut(stepAuthority)
	p.lines = cut(lineAuthority)
	p.records = cut(sacctAuthority)
	return p, sightings
}

// best returns the record with the highest authority, or nil.
func (p *phase) best() *schemas.Event {
	if len(p.records) == 0 {
		return nil
	}
	return p.records[len(p.records)-1].Event
}
