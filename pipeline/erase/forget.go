package erase

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/schemas"
)

// ForgetOptions says whom to forget.
type ForgetOptions struct {
	Options
	// User is a value of user_name.
	User string
	// Force also forgets a name that owns nothing and is only mentioned.
	Force bool
}

// Forgetting says what [Forget] did, or with DryRun what it would do.
type Forgetting struct {
	// Pseudonym is empty if the user is not forgotten, and in a dry run that would be the lake's first.
	Pseudonym string
	// WasForgotten says that the policy had the user already, and IsNew that it gains something.
	WasForgotten, IsNew bool
	// Until is the newest event that is the user's or mentions the name. Later jobs keep the name.
	Until time.Time

	// Jobs counts the user's jobs. Events counts the events in which the name stands,
	// and EventsOfOthers those of them that name another owner.
	Jobs, Events, EventsOfOthers, Rejects int64
	// CapacityRows counts the reservations, and the reasons of nodes, that mention the name.
	CapacityRows int64

	// Columns are those of jobs, such as account, that still hold the name afterwards.
	Columns  []string
	Warnings []string
}

// Forget gives a user's jobs a pseudonym and erases what is private in them, in all
// clusters. Hours, accounts and states stay. The lake remembers it, without the
// name, so loading the same records again brings nothing back.
func Forget(ctx context.Context, options ForgetOptions) (Forgetting, error) {
	name := strings.TrimSpace(options.User)
	switch {
	case name == "":
		return Forgetting{}, pipeline.UsageErrorf("name the user with --user")
	case name == "nobody":
		return Forgetting{}, pipeline.UsageErrorf("nobody stands for every user whose name a host could not look up, and cannot be forgotten")
	case schemas.IsPseudonym(name):
		return Forgetting{}, pipeline.UsageErrorf("%s is the pseudonym of a user who is already forgotten", name)
	}
	var found nameSearch
	warnings, err := erase(ctx, options.Options, func(ctx context.Context, clusters []*load.Cluster, current load.Policy) (load.Policy, error) {
		found = nameSearch{name: name}
		if err := found.search(ctx, clusters); err != nil {
			return current, err
		}
		return found.decide(current, options), nil
	})
	found.Warnings = warnings
	return found.Forgetting, err
}

// nameSearch finds a name in a lake.
type nameSearch struct {
	Forgetting
	name string
	// ownsEvents is also true of a user whose only array is still waiting, and so is no job yet.
	ownsEvents bool
	// newestLocal is the latest local time of the events, as if it were UTC.
	newest, newestLocal  schemas.Time
	hasEventsWithoutYear bool
}

func (s *nameSearch) search(ctx context.Context, clusters []*load.Cluster) error {
	holdsName := func(row schemas.Row) bool { return strings.Contains(string(row), s.name) }
	return cmp.Or(
		scanAll(ctx, clusters, schemas.Jobs, load.Query{}, holdsName, s.addJob),
		scanAll(ctx, clusters, schemas.Events, load.Query{}, holdsName, s.addEvent),
		scanAll(ctx, clusters, schemas.Capacities, load.Query{}, holdsName, func(_ string, row *schemas.Capacity) {
			if policy.CapacityMentions(row, s.name) {
				s.CapacityRows++
			}
		}),
		scanAll(ctx, clusters, schemas.Rejects, load.Query{}, holdsName, func(_ string, reject *schemas.Reject) {
			if policy.Mentions(reject.Text, s.name, policy.WholeWord) {
				s.Rejects++
			}
		}))
}

func (s *nameSearch) addJob(_ string, job *schemas.Job) {
	isOwn := job.UserName == s.name
	if isOwn {
		s.Jobs++
		s.newest = s.newest.Max(job.LastEventTime)
	}
	values := schemas.Jobs.Values(job)
	for _, column := range schemas.Jobs.Columns {
		boundary := policy.WholeName
		if isOwn || column.Name == "reservation" { // As in capacity, ada_course is named after ada.
			boundary = policy.WholeWord
		}
		if policy.MayKeepName(column, isOwn) && values[column.Name] != nil && policy.Mentions(fmt.Sprint(values[column.Name]), s.name, boundary) {
			s.addColumn(column.Name)
		}
	}
}

func (s *nameSearch) addColumn(name string) {
	if at, isKnown := slices.BinarySearch(s.Columns, name); !isKnown {
		s.Columns = slices.Insert(s.Columns, at, name)
	}
}

func (s *nameSearch) addEvent(_ string, event *schemas.Event) {
	isOwn := event.UserName == s.name || slices.Contains(event.Conflicts, "user_name="+s.name)
	if !isOwn && !policy.EventMentions(event, s.name) {
		return
	}
	s.Events++
	s.newest = s.newest.Max(event.EventTime)
	s.ownsEvents = s.ownsEvents || isOwn
	if offset := event.UTCOffsetSeconds; offset.Valid() {
		s.newestLocal = s.newestLocal.Max(event.EventTime.AddSeconds(float64(offset.Value())))
	}
	s.hasEventsWithoutYear = s.hasEventsWithoutYear || event.SourceYearFrom != ""
	if event.UserName != "" && event.UserName != s.name {
		s.EventsOfOthers++
	}
}

// decide returns the policy with the user in it, if there is anything to forget.
func (s *nameSearch) decide(current load.Policy, options ForgetOptions) load.Policy {
	next := current
	next.Key = cmp.Or(next.Key, rand.Text())
	user := load.ForgottenUser{
		Pseudonym: next.Pseudonym(s.name), NameBytes: len(s.name), InAnyYear: s.hasEventsWithoutYear,
		Until: time.Unix(s.newest.Unix(), 0).UTC(), UntilLocal: time.Unix(s.newestLocal.Unix(), 0).UTC(),
	}
	at := slices.IndexFunc(next.Forgotten, func(known load.ForgottenUser) bool { return known.Pseudonym == user.Pseudonym })
	s.WasForgotten = at >= 0
	switch {
	case s.WasForgotten && !user.Until.After(next.Forgotten[at].Until):
		s.Pseudonym, s.Until = user.Pseudonym, next.Forgotten[at].Until
		return current
	case s.WasForgotten:
		next.Forgotten = slices.Clone(next.Forgotten)
		next.Forgotten[at] = widened(next.Forgotten[at], user)
	case s.ownsEvents || options.Force && s.Events+s.CapacityRows+s.Rejects > 0:
		next.Forgotten = append(slices.Clone(next.Forgotten), user)
	default:
		return current
	}
	s.IsNew, s.Until = true, s.newest.Value()
	if !options.DryRun || current.Key != "" {
		s.Pseudonym = user.Pseudonym
	}
	return next
}

// widened returns the later erasure of a user, such that it covers all that the earlier did.
func widened(earlier, later load.ForgottenUser) load.ForgottenUser {
	if earlier.UntilLocal.IsZero() || earlier.UntilLocal.After(later.UntilLocal) {
		later.UntilLocal = earlier.UntilLocal
	}
	later.InAnyYear = later.InAnyYear || earlier.InAnyYear
	return later
}
