package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// maxSharedKills is how many of an array's latest kill requests are tried on
// each of its tasks. It keeps the work in proportion to the records.
const maxSharedKills = 256

// leaderFacts is what the records of an array's or leader's own number say of all
// its tasks or components.
type leaderFacts struct {
	submitted submission
	kills     []sharedKill
	// hasGPUs says that the waiting range names GPUs, which each of its tasks asked for.
	hasGPUs bool
	// inSacct is the most tasks that a waiting range of sacct lists. A range only shrinks.
	inSacct ranges.List
	// allInSacct is set by a range whose list cannot be read, as when sacct has cut it short.
	allInSacct bool
}

type sharedKill struct {
	line  *schemas.Event
	tasks ranges.List // nil for all
}

func (l *leaderFacts) add(e *schemas.Event, shape idShape) {
	l.submitted.add(e)
	l.hasGPUs = l.hasGPUs || shape == rangeID && namesGPUs(e)
	if shape == rangeID && e.RecordKind == schemas.KindSacct && !isFinal(e) {
		l.addSacctRange(e.JobID)
	}
	if !isKillRequest(e) || shape == taskID || shape == componentID {
		return
	}
	kill := sharedKill{line: e}
	if _, _, task := parseID(e.JobID); strings.HasPrefix(task, "[") {
		kill.tasks = ranges.ParseTasks(task)
		if kill.tasks == nil {
			return
		}
	}
	l.kills = append(l.kills, kill)
}

func (l *leaderFacts) addSacctRange(id string) {
	_, _, list := parseID(id)
	tasks := ranges.ParseTasks(list)
	l.allInSacct = l.allInSacct || tasks == nil
	if tasks.Len() > l.inSacct.Len() {
		l.inSacct = tasks
	}
}

// sacctHasWaiting reports whether sacct has shown the task in a waiting range.
func (l *leaderFacts) sacctHasWaiting(task string) bool {
	if l == nil {
		return false
	}
	// A task that no record names is the one that kept the array's number, which waits longest.
	number := schemas.LeadingNumber(task)
	return l.allInSacct || l.inSacct != nil && (!number.Valid() || l.inSacct.Contains(number.Value()))
}

// lastKill returns the latest kill request that covers the task, or nil.
func (l *leaderFacts) lastKill(task string) *schemas.Event {
	if l == nil {
		return nil
	}
	number := schemas.LeadingNumber(task)
	for _, kill := range slices.Backward(l.kills[max(0, len(l.kills)-maxSharedKills):]) {
		if kill.tasks == nil || number.Valid() && kill.tasks.Contains(number.Value()) {
			return kill.line
		}
	}
	return nil
}

// separateRange parts the records of an array's own number. At first 123 stands for the range in
// which all tasks wait. The last task to start keeps that number, and from then on it means that task.
func separateRange(events []*schemas.Event) (task, waiting []*schemas.Event) {
	var leftRange schemas.Time
	rangeRan := slices.ContainsFunc(events, func(e *schemas.Event) bool { return isFinalRange(e) && e.StartTime.Valid() })
	for _, e := range events {
		shape := shapeOf(e)
		if shape == taskID || shape == componentID || shape == plainID && provesStart(e) && !rangeRan {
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

// foldRange makes a job of a range that ended as a whole, and calls finish for
// it. hasTask says that the last task left the range, so that only a final
// record can show such an end.
func (j *jobFolder) foldRange(events []*schemas.Event, hasTask bool, out *fold.Output, finish func(fold.Signs)) {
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
		signs, isJob := j.fold(others, nil, out)
		if isJob && schemas.IsOver(out.Job.State) && slices.ContainsFunc(others, showsWait) {
			finish(signs)
		}
	}
	// Formats spell a range differently, so ranges are told apart by their ends.
	end := func(e *schemas.Event) schemas.Time { return cmp.Or(e.EndTime, e.EventTime) }
	endTogether := func(a, b *schemas.Event) bool { return fold.Within(end(a), end(b), fold.SameMomentSeconds) }
	slices.SortStableFunc(finals, func(a, b *schemas.Event) int { return end(a).Compare(end(b)) })
	for len(finals) > 0 {
		var own []*schemas.Event
		own, finals = fold.CutSeries(finals, endTogether)
		if len(finals) == 0 && !hasTask {
			own = append(own, others...)
		}
		if signs, isJob := j.fold(own, nil, out); isJob {
			finish(signs)
		}
	}
}
