package foldtest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
	"github.com/joblake/joblake/transform/internal/notation"
)

// Events reads the events of one log, one from each line.
func Events(text string) (events []*schemas.Event) {
	equals := map[transform.Identity]int64{}
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		e := notation.Event(line)
		identity, _ := transform.IdentityOf(e)
		e.EventSeq = schemas.IntOf(equals[identity])
		equals[identity]++
		transform.Complete(e)
		events = append(events, e)
	}
	return events
}

// Merge returns the events that a lake would hold, as the fold is given them.
func Merge(copies []*schemas.Event) (events []*schemas.Event) {
	packed := make([]transform.Copy, len(copies))
	for i, e := range copies {
		packed[i].Row = schemas.Row(schemas.Events.Pack(nil, e))
	}
	merged, _ := new(transform.Merger).Merge(packed)
	for _, m := range merged {
		events = append(events, &m.Event)
	}
	return events
}

// Fold merges events and folds them as a run does. It returns the jobs in the order of their keys.
func Fold(events []*schemas.Event) []transform.Result {
	return Collect(func(emit func(*transform.Result)) {
		AddGroups(&transform.Folder{Cluster: "lab"}, GroupsOf(Merge(events)), emit)
	})
}

// Group is the arguments of one call of [transform.Folder.AddGroup].
type Group struct {
	transform.Group
	Events []*schemas.Event
	Labels []uint64
}

type groupSet map[transform.Group]Group

func (s groupSet) add(to transform.Group, e *schemas.Event, label uint64) {
	s[to] = Group{to, append(s[to].Events, e), append(s[to].Labels, label)}
}

func (s groupSet) inOrder() []Group {
	return slices.SortedFunc(maps.Values(s), func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Scheduler, b.Scheduler), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Part, b.Part))
	})
}

// GroupsOf takes merged events through steps 1 to 3 of [transform.Folder].
func GroupsOf(events []*schemas.Event) []Group {
	groups, isLinked := groupSet{}, map[int64]bool{}
	for _, e := range events {
		g, err := transform.GroupOf(e.Scheduler, e.JobID, e.JobNumber)
		if err != nil {
			panic(err)
		}
		groups.add(g, e, 0)
		if rawNumber, ok := transform.Link(e); ok {
			isLinked[g.Number], isLinked[rawNumber] = true, true
		}
	}
	var folder transform.Folder
	for round := range transform.RegroupRounds {
		moved := groupSet{}
		for _, g := range groups.inOrder() {
			if !isLinked[g.Number] {
				moved[g.Group] = Group{Group: g.Group, Events: g.Events}
				continue
			}
			folder.Regroup(round, g.Group, g.Events, func(index int, to transform.Group, label uint64) {
				moved.add(to, g.Events[index], label)
			})
		}
		groups = moved
	}
	return groups.inOrder()
}

// AddGroups is step 4 of [transform.Folder]. It does not allocate.
func AddGroups(folder *transform.Folder, groups []Group, emit func(*transform.Result)) {
	var family transform.Group
	for _, g := range groups {
		if first, _ := g.Family(); first != family {
			folder.EndFamily(emit)
			family = first
		}
		folder.AddGroup(g.Group, g.Events, g.Labels, emit)
	}
	folder.EndFamily(emit)
}

// Collect returns the jobs that produce emits, in the order of their keys.
func Collect(produce func(emit func(*transform.Result))) (results []transform.Result) {
	produce(func(r *transform.Result) {
		results = append(results, transform.Result{
			Job:       r.Job,
			Attempts:  append([]schemas.Attempt(nil), r.Attempts...),
			Warnings:  append([]string(nil), r.Warnings...),
			Omissions: append([]string(nil), r.Omissions...),
		})
	})
	slices.SortFunc(results, func(a, b transform.Result) int { return strings.Compare(a.Job.JobKey, b.Job.JobKey) })
	return results
}
