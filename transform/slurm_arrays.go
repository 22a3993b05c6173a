package transform

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// maxSharedKills is how many of an array's latest kill requests are tried on
// each of its tasks. It keeps the work in proportion to the records.
const maxSharedKills = 256

// member is one use of a raw number among arrays and heterogeneous jobs.
type member struct {
	thread threadKey
	events []*schemas.Event
	named  *schemas.Event // a record that names it as a task or component, if any
	user   string
	// began is its earliest moment, and ended its last event if that ends it.
	began, ended schemas.Time

	leader  *member // the use of the number that its id leads with
	isArray bool
	shared  shared
}

// shared is what the records of an array's or leader's own number say of all
// its tasks or components.
type shared struct {
	submitted submission
	kills     []sharedKill
}

type sharedKill struct {
	line  *schemas.Event
	tasks []numberRange // nil for all
}

// foldCompoundIDs folds the events that foldID set aside.
func (f *slurmFolder) foldCompoundIDs(out *output) {
	if len(f.compound) == 0 {
		return
	}
	var members []member
	keys, threads := threadByRawNumber(f.compound)
	for i, thread := range threads {
		f.uses = splitReuse(f.uses[:0], thread)
		for _, use := range f.uses {
			members = append(members, newMember(keys[i], use))
		}
	}
	for i := range members {
		members[i].follow(members)
	}
	for i := range members {
		m := &members[i]
		var fromLeader *shared
		if m.leader != nil {
			fromLeader = &m.leader.shared
		}
		own := m.events
		if m.isArray {
			var waiting []*schemas.Event
			own, waiting = separateRange(m.events)
			f.foldRange(waiting, len(own) > 0, out)
			fromLeader = &m.shared
		}
		if signs, isJob := f.job.fold(own, fromLeader, out); isJob {
			out.finish(signs, true)
		}
	}
}

func newMember(thread threadKey, events []*schemas.Event) member {
	m := member{thread: thread, events: events, began: anchor(events[0])}
	last := events[0]
	for _, e := range events {
		shape := shapeOf(e)
		if shape == taskID || shape == componentID {
			m.named = e
		}
		m.isArray = m.isArray || shape == rangeID
		update(&m.user, e.UserName)
		if !isStep(e) {
			m.shared.add(e, shape)
			if !e.EventTime.Before(last.EventTime) {
				last = e
			}
		}
	}
	if schemas.IsOver(last.State) || last.EventType == schemas.TypeEnd {
		m.ended = last.EventTime
	}
	return m
}

func (s *shared) add(e *schemas.Event, shape idShape) {
	s.submitted.add(e)
	if !isKillRequest(e) || shape == taskID || shape == componentID {
		return
	}
	kill := sharedKill{line: e}
	if _, _, task := parseID(e.JobID); strings.HasPrefix(task, "[") {
		numbers, _, _ := strings.Cut(strings.Trim(task, "[]"), "%")
		if kill.tasks = parseRanges(numbers); kill.tasks == nil {
			return
		}
	}
	s.kills = append(s.kills, kill)
}

// lastKill returns the latest kill request that covers the task, or nil.
func (s *shared) lastKill(task string) *schemas.Event {
	if s == nil {
		return nil
	}
	number := schemas.LeadingNumber(task)
	covers := func(r numberRange) bool { return number.Valid() && r.contains(number.Value()) }
	for _, kill := range slices.Backward(s.kills[max(0, len(s.kills)-maxSharedKills):]) {
		if kill.tasks == nil || slices.ContainsFunc(kill.tasks, covers) {
			return kill.line
		}
	}
	return nil
}

// follow finds a task's or component's leader: the last use of its leading
// number that began before it, if that can be the same submission.
func (m *member) follow(members []member) {
	if m.named == nil {
		return
	}
	lead := threadKey{number: m.named.JobNumber.Value()}
	leader := m
	if m.thread != lead {
		after := sort.Search(len(members), func(i int) bool {
			other := &members[i]
			return other.thread.number > lead.number || other.thread.number == lead.number &&
				(other.thread.id != "" || laterBy(other.began, m.began, sameMomentSeconds))
		})
		if after == 0 {
			return
		}
		leader = &members[after-1]
		if leader.thread != lead || differ(leader.user, m.user) || laterBy(m.began, leader.ended, silenceSeconds) ||
			leader.named != nil && leader.named.JobNumber != m.named.JobNumber {
			return
		}
		m.leader = leader
	}
	leader.isArray = leader.isArray || shapeOf(m.named) == taskID
}

// separateRange parts the records of an array's own number into those of the
// task that kept the number, and those of the range in which tasks wait.
func separateRange(events []*schemas.Event) (task, waiting []*schemas.Event) {
	var leftRange schemas.Time
	rangeRan := slices.ContainsFunc(events, func(e *schemas.Event) bool { return isFinalRange(e) && e.StartTime.Valid() })
	for _, e := range events {
		shape := shapeOf(e)
		if shape == taskID || shape == componentID || shape == plainID && showsRun(e) && !rangeRan {
			leftRange = leftRange.Min(e.EventTime)
		}
	}
	for _, e := range events {
		if shapeOf(e) != rangeID && leftRange.Valid() && !e.EventTime.Before(leftRange) {
			task = append(task, e)
		} else {
			waiting = append(waiting, e)
		}
	}
	return task, waiting
}

func isFinalRange(e *schemas.Event) bool { return shapeOf(e) == rangeID && !isStep(e) && isFinal(e) }

// foldRange makes a job of a range that ended as a whole. hasTask says that the
// last task left the range, so that only a final record can show such an end.
func (f *slurmFolder) foldRange(events []*schemas.Event, hasTask bool, out *output) {
	var finals, others []*schemas.Event
	for _, e := range events {
		switch {
		case isFinalRange(e):
			finals = append(finals, e)
		case !isKillRequest(e) || !strings.Contains(e.JobID, "["):
			others = append(others, e)
		}
	}
	if finals == nil && !hasTask {
		if signs, isJob := f.job.fold(others, nil, out); isJob && schemas.IsOver(out.Job.State) {
			out.finish(signs, true)
		}
	}
	// Formats spell a range differently, so ranges are told apart by their ends.
	end := func(e *schemas.Event) schemas.Time { return cmp.Or(e.EndTime, e.EventTime) }
	slices.SortStableFunc(finals, func(a, b *schemas.Event) int { return end(a).Compare(end(b)) })
	for len(finals) > 0 {
		var own []*schemas.Event
		own, finals = cutRun(finals, func(a, b *schemas.Event) bool { return within(end(a), end(b), sameMomentSeconds) })
		if len(finals) == 0 && !hasTask {
			own = append(own, others...)
		}
		if signs, isJob := f.job.fold(own, nil, out); isJob {
			out.finish(signs, true)
		}
	}
}
