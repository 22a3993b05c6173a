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
	members := f.findMembers()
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

// findMembers sorts the events that foldID set aside by thread, and splits each
// thread into its uses.
func (f *slurmFolder) findMembers() []member {
	f.threaded, f.members = f.threaded[:0], f.members[:0]
	for rest := f.compound; len(rest) > 0; {
		var ofID []*schemas.Event
		ofID, rest = cutRun(rest, sameID)
		f.threaded = appendThreaded(f.threaded, ofID)
	}
	slices.SortFunc(f.threaded, compareThreaded)
	f.compound = f.compound[:0]
	for rest := f.threaded; len(rest) > 0; {
		var thread []threadedEvent
		thread, rest = cutRun(rest, func(a, b threadedEvent) bool { return a.thread == b.thread })
		first := len(f.compound)
		for _, item := range thread {
			f.compound = append(f.compound, item.event)
		}
		f.uses = splitReuse(f.uses[:0], f.compound[first:])
		for _, use := range f.uses {
			f.members = append(f.members, newMember(thread[0].thread, use))
		}
	}
	return f.members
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

// follow links a task or component to its leader, and marks a task's as an array.
func (m *member) follow(members []member) {
	if m.named == nil {
		return
	}
	leader := m
	if lead := (threadKey{number: m.named.JobNumber.Value()}); m.thread != lead {
		m.leader = m.findLeader(members, lead)
		leader = m.leader
	}
	if leader != nil && shapeOf(m.named) == taskID {
		leader.isArray = true
	}
}

// findLeader returns the use of the leading number that can be the same
// submission: the last that began before m, else the next if its submission is
// not on record.
func (m *member) findLeader(members []member, lead threadKey) *member {
	fits := func(i int) bool {
		if i < 0 || i == len(members) {
			return false
		}
		other := &members[i]
		return other.thread == lead && !differ(other.user, m.user) && !laterBy(m.began, other.ended, silenceSeconds) &&
			(other.named == nil || other.named.JobNumber == m.named.JobNumber)
	}
	next := sort.Search(len(members), func(i int) bool {
		order := compareThreads(members[i].thread, lead)
		return order > 0 || order == 0 && laterBy(members[i].began, m.began, sameMomentSeconds)
	})
	switch {
	case fits(next - 1):
		return &members[next-1]
	case fits(next) && !members[next].shared.submitted.first().Valid():
		return &members[next]
	default:
		return nil
	}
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
		signs, isJob := f.job.fold(others, nil, out)
		if isJob && schemas.IsOver(out.Job.State) && slices.ContainsFunc(others, showsWait) {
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
