// Package policy says what etl forget and etl prune mean for each event and job.
//
// Most events name no owner and no end, so only the fold knows whose they are and
// when their job ended. So a [Judge] watches the fold and gives verdicts on events. If any
// event must change, the commit merges and folds again, in another [Round]. What an event
// shows by itself is settled without a verdict, by an [Eraser] and [Rules.Excludes].
package policy

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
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
	Overhangs map[jobName]schemas.Time
}

// User is a [load.ForgottenUser].
type User struct {
	Pseudonym         string
	NameBytes         int
	Until, UntilLocal schemas.Time
	InAnyYear         bool
}

// jobName is one of the ids by which events name a job.
type jobName struct{ Scheduler, ID string }

// RulesOf returns the rules for a cluster.
func RulesOf(policy load.Policy, cluster string) Rules {
	rules := Rules{Key: policy.Key, Overhangs: map[jobName]schemas.Time{}}
	for _, user := range policy.Forgotten {
		rules.Users = append(rules.Users, userOf(user))
	}
	if policy.Pruned.Month != "" {
		rules.PrunedBefore = schemas.TimeOf(policy.Pruned.Before)
	}
	for _, job := range policy.Pruned.Overhangs {
		if name := (jobName{job.Scheduler, job.JobID}); job.Cluster == cluster {
			rules.Overhangs[name] = rules.Overhangs[name].Max(schemas.TimeOf(job.Until))
		}
	}
	return rules
}

func userOf(stored load.ForgottenUser) User {
	user := User{
		Pseudonym: stored.Pseudonym, NameBytes: stored.NameBytes, InAnyYear: stored.InAnyYear,
		Until: schemas.TimeOf(stored.Until), UntilLocal: schemas.TimeOf(stored.UntilLocal),
	}
	if stored.UntilLocal.IsZero() {
		// Format 2 did not say, so the records may have been in the easternmost zone, or in no year.
		const maxOffsetSeconds = 14 * 3600
		user.UntilLocal, user.InAnyYear = user.Until.AddSeconds(maxOffsetSeconds), true
	}
	return user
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
	until, isOverhang := r.Overhangs[jobName{event.Scheduler, event.JobID}]
	return r.IsPruned(event.EventTime) || isOverhang && event.EventTime.Unix() <= until.Unix()
}

// Reach returns the last day on which a stored event may break the rules without a verdict.
// The path of any event's log may hold a forgotten name.
func (r *Rules) Reach() calendar.Day {
	if len(r.Users) > 0 {
		return keys.LastDay
	}
	return calendar.DayOf(r.PrunedBefore)
}

// covers reports whether a moment that an event states is among what the user's erasure
// covers, in whatever zone and year the event is read.
func (u *User) covers(event *schemas.Event, moment schemas.Time) bool {
	offset := event.UTCOffsetSeconds
	return moment.Unix() <= u.Until.Unix() ||
		offset.Valid() && moment.Unix()+offset.Value() <= u.UntilLocal.Unix() ||
		u.InAnyYear && event.SourceYearFrom != ""
}

// Eraser finds forgotten names, of which it has only hashes, and takes them out.
// Each goroutine needs its own.
type Eraser struct {
	*Rules
	// widest covers all that any user's erasure does.
	widest      User
	byPseudonym map[string]*User
	// lengths holds the lengths of the names, each once.
	lengths []int
	// hashed remembers the user, or nil, of each text that was hashed.
	hashed map[string]*User
	// lastPath is that of the last event's log, and lastStoredPath the same without the names.
	lastPath, lastStoredPath string
	// listed holds, by folder, the true name of each entry under its stored one.
	listed map[string]map[string]string
}

// NewEraser returns an eraser for one goroutine.
func (r *Rules) NewEraser() *Eraser {
	e := &Eraser{Rules: r, byPseudonym: map[string]*User{}, hashed: map[string]*User{}, listed: map[string]map[string]string{}}
	for i, user := range r.Users {
		e.byPseudonym[user.Pseudonym] = &r.Users[i]
		e.widest.Until, e.widest.UntilLocal = e.widest.Until.Max(user.Until), e.widest.UntilLocal.Max(user.UntilLocal)
		e.widest.InAnyYear = e.widest.InAnyYear || user.InAnyYear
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

// Disguise gives an event its owner's pseudonym, whenever it happened, and reports whether that
// has changed it. In a judged fold this keeps a job's erased records and its new ones together.
func (e *Eraser) Disguise(event *schemas.Event) bool {
	user := e.userNamed(event.UserName)
	if user != nil {
		event.UserName = user.Pseudonym
	}
	return user != nil
}
