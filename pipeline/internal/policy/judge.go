package policy

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
)

// lateRecordSeconds is how far apart two logs may put a job's submission, or its end.
const lateRecordSeconds = 60

// Judge writes the verdicts on the events of the jobs that are folded, family by family.
//
// Some events are part of no job, such as the record of an array's waiting tasks.
// They share the fate of the jobs of their family and time.
type Judge struct {
	*Eraser
	out *spill.Writer
	// sweeps says that events of the pruned months will go unless they are told to stay.
	sweeps bool

	// waiting holds the family's events that no job has claimed yet.
	waiting map[eventHash][]*storedEvent
	// keptSince is when the family's earliest job that stays began.
	keptSince schemas.Time
	owned     []ownedPeriod

	found Judgement
	err   error
}

type storedEvent struct {
	key      spill.Key
	hash     eventHash
	moment   schemas.Time
	userName string
	// owner is the forgotten user whom the event shows its job to be covered for, or nil.
	owner     *User
	isClaimed bool
}

// ownedPeriod is a time in which a family's number was a forgotten user's.
type ownedPeriod struct {
	owner               *User
	firstUnix, lastUnix int64
}

// NewJudge returns a judge for one goroutine. It must be closed.
func (r *Round) NewJudge(spills *spill.Store) *Judge {
	return &Judge{Eraser: r.NewEraser(), out: spills.NewWriter(), sweeps: r.JudgesAll, waiting: map[eventHash][]*storedEvent{}}
}

// AddEvents takes the events of a group before they are folded, and disguises them.
func (j *Judge) AddEvents(events []*schemas.Event) {
	for _, event := range events {
		key, err := keys.OfEvent(event)
		j.err = cmp.Or(j.err, err)
		owner := j.ownerOf(event)
		j.found.Disguises = j.Disguise(event) || j.found.Disguises
		stored := &storedEvent{key: key, hash: hashOf(event), moment: event.EventTime, userName: event.UserName, owner: owner}
		j.waiting[stored.hash] = append(j.waiting[stored.hash], stored)
		j.noteOwner(owner, beginningOf(event), event.EventTime)
	}
}

// AddJob gives the verdict on a job to its events.
func (j *Judge) AddJob(job *schemas.Job, events []*schemas.Event) {
	began := job.FirstEventTime.Min(job.SubmitTime)
	verdict := Verdict{Delete: j.IsPruned(job.EndTime), Owner: j.ownerOfJob(job, began, events)}
	if !verdict.Delete {
		j.keptSince = j.keptSince.Min(began)
	}
	j.noteOwner(verdict.Owner, began, job.LastEventTime)
	for _, event := range events {
		hash := hashOf(event)
		for _, stored := range j.waiting[hash] {
			verdict.Keep = !verdict.Delete
			j.give(verdict, stored)
		}
		delete(j.waiting, hash)
	}
}

// ownerOf returns the forgotten user whom an event names, if it was erased before or is covered.
func (j *Judge) ownerOf(event *schemas.Event) *User {
	if user := j.userNamed(event.UserName); user != nil && user.covers(event, beginningOf(event)) {
		return user
	}
	return j.byPseudonym[event.UserName]
}

// ownerOfJob returns the job's user, if that is forgotten and the job or any of its events
// is covered. So exact times that move an erased job past its user's limit bring no name back.
func (j *Judge) ownerOfJob(job *schemas.Job, began schemas.Time, events []*schemas.Event) *User {
	user := j.byPseudonym[job.UserName]
	if user == nil {
		return nil
	}
	for _, event := range events {
		isOwn := func(stored *storedEvent) bool { return stored.owner == user }
		if user.covers(event, began) || slices.ContainsFunc(j.waiting[hashOf(event)], isOwn) {
			return user
		}
	}
	return nil
}

func (j *Judge) noteOwner(owner *User, first, last schemas.Time) {
	if owner == nil {
		return
	}
	next := ownedPeriod{owner, first.Unix() - lateRecordSeconds, last.Unix() + lateRecordSeconds}
	for i, known := range j.owned {
		if known.owner == owner && next.firstUnix <= known.lastUnix && known.firstUnix <= next.lastUnix {
			j.owned[i] = ownedPeriod{owner, min(known.firstUnix, next.firstUnix), max(known.lastUnix, next.lastUnix)}
			return
		}
	}
	j.owned = append(j.owned, next)
}

// EndFamily judges the events that no job has claimed.
func (j *Judge) EndFamily() {
	for _, unclaimed := range j.waiting {
		for _, stored := range unclaimed {
			second := stored.moment.Unix()
			verdict := Verdict{Keep: j.keptSince.Valid() && second >= j.keptSince.Unix()-lateRecordSeconds}
			for _, period := range j.owned {
				mayBeOwn := stored.userName == "" || stored.userName == period.owner.Pseudonym
				if mayBeOwn && period.firstUnix <= second && second <= period.lastUnix {
					verdict.Owner = period.owner
				}
			}
			j.give(verdict, stored)
		}
	}
	const largeMap = 64 // Clearing a map takes as long as it has ever been large.
	if len(j.waiting) > largeMap {
		j.waiting = map[eventHash][]*storedEvent{}
	}
	clear(j.waiting)
	j.keptSince, j.owned = schemas.Time{}, j.owned[:0]
}

func (j *Judge) give(verdict Verdict, to *storedEvent) {
	verdict.Keep = verdict.Keep && j.sweeps && j.IsPruned(to.moment)
	wasClaimed := to.isClaimed
	to.isClaimed = true
	switch {
	case wasClaimed || verdict == Verdict{}:
		return
	case verdict.Delete:
		j.found.Deletes = true
	case verdict.Owner != nil:
		j.found.Erases = true
	}
	verdict.write(j.out, to.key, to.hash)
}

// Close returns what the judge has found.
func (j *Judge) Close() (Judgement, error) {
	name, err := j.out.Close()
	j.found.Verdicts = []spill.Name{name}
	return j.found, cmp.Or(j.err, err)
}
