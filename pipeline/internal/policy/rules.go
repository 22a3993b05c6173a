// Package policy says what etl forget and etl prune mean for each event and job.
//
// Most events name no owner and no end, so only the fold knows whose they are and
// when their job ended. A commit therefore folds its jobs on trial, a [Judge] gives
// their events verdicts, and the merge is done again with those. What an event
// shows by itself is settled without a verdict, by an [Eraser] and [Rules.Excludes].
package policy

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Rules is a lake's policy as it bears on one cluster. It is plain data, and its
// zero value changes nothing.
type Rules struct {
	Key   string
	Users []User
	// PrunedBefore is NULL unless the lake is pruned.
	PrunedBefore schemas.Time
	// Overhangs gives the last event of each pruned job that had later ones.
	Overhangs map[JobName]schemas.Time
}

// User is a [load.ForgottenUser].
type User struct {
	Pseudonym string
	NameBytes int
	Until     schemas.Time
}

// JobName is one of the ids by which events name a job.
type JobName struct{ Scheduler, ID string }

// RulesOf returns the rules for a cluster.
func RulesOf(policy load.Policy, cluster string) Rules {
	rules := Rules{Key: policy.Key, Overhangs: map[JobName]schemas.Time{}}
	for _, user := range policy.Forgotten {
		rules.Users = append(rules.Users, User{user.Pseudonym, user.NameBytes, schemas.TimeOf(user.Until)})
	}
	if policy.Pruned.Month != "" {
		rules.PrunedBefore = schemas.TimeOf(policy.Pruned.Before)
	}
	for _, job := range policy.Pruned.Overhangs {
		if name := (JobName{job.Scheduler, job.JobID}); job.Cluster == cluster {
			rules.Overhangs[name] = rules.Overhangs[name].Max(schemas.TimeOf(job.Until))
		}
	}
	return rules
}

// IsEmpty reports whether nothing was ever forgotten or pruned.
func (r *Rules) IsEmpty() bool { return len(r.Users) == 0 && !r.PrunedBefore.Valid() }

// IsPruned reports whether a moment lies in the pruned months. A NULL one does not.
func (r *Rules) IsPruned(moment schemas.Time) bool {
	return r.PrunedBefore.Valid() && moment.Valid() && moment.Before(r.PrunedBefore)
}

// Excludes reports whether a record is no longer loaded.
func (r *Rules) Excludes(event *schemas.Event) bool {
	if !r.PrunedBefore.Valid() {
		return false
	}
	until, isOverhang := r.Overhangs[JobName{event.Scheduler, event.JobID}]
	return r.IsPruned(event.EventTime) || isOverhang && event.EventTime.Unix() <= until.Unix()
}

// Reach returns the latest moment at which an event may break the rules without a verdict.
func (r *Rules) Reach() schemas.Time {
	reach := r.PrunedBefore
	for _, user := range r.Users {
		reach = reach.Max(user.Until)
	}
	return reach
}

// holds reports whether something that began at a moment is among what the user's erasure covers.
func (u *User) holds(began schemas.Time) bool { return began.Unix() <= u.Until.Unix() }

// Eraser finds forgotten names, of which it has only hashes, and takes them out.
// Each goroutine needs its own.
type Eraser struct {
	*Rules
	reach       schemas.Time
	byPseudonym map[string]*User
	// lengths holds the lengths of the names, each once.
	lengths []int
	// hashed remembers the user, or nil, of each text that was hashed.
	hashed map[string]*User
}

// NewEraser returns an eraser for one goroutine.
func (r *Rules) NewEraser() *Eraser {
	e := &Eraser{Rules: r, reach: r.Reach(), byPseudonym: map[string]*User{}, hashed: map[string]*User{}}
	for i, user := range r.Users {
		e.byPseudonym[user.Pseudonym] = &r.Users[i]
		if !slices.Contains(e.lengths, user.NameBytes) {
			e.lengths = append(e.lengths, user.NameBytes)
		}
	}
	return e
}

// userNamed returns the forgotten user who has that name, or nil.
func (e *Eraser) userNamed(name string) *User {
	const maxRemembered = 1 << 16
	if !slices.Contains(e.lengths, len(name)) {
		return nil
	}
	user, isKnown := e.hashed[name]
	if !isKnown {
		if len(e.hashed) == maxRemembered {
			clear(e.hashed)
		}
		user = e.byPseudonym[load.Policy{Key: e.Key}.Pseudonym(name)]
		e.hashed[strings.Clone(name)] = user
	}
	return user
}

// Disguise gives an event its owner's pseudonym, whenever it happened. In a trial
// fold that keeps a job's erased records and its new ones together.
func (e *Eraser) Disguise(event *schemas.Event) {
	if user := e.userNamed(event.UserName); user != nil {
		event.UserName = user.Pseudonym
	}
}
