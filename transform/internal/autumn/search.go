package autumn

import (
	"github.com/joblake/joblake/schemas"
)

// searchBudget is how many records the search may look at, over all placings that it tries.
const searchBudget = 1 << 20

// outcome is what came of one placing of the marks.
type outcome struct {
	cost cost
	// marks is a hash of the times of all marks. Two placings with the same one are no rivals.
	marks uint64
	// isOpen says that a record which matters is left with readings that fit alike.
	isOpen bool
}

// search leaves each record with its best reading, and reports whether the evidence
// rules out all others.
func (j *job) search() (settled bool) {
	var open []*choice
	for _, c := range j.choices {
		c.hour = c.options[0]
		if len(c.options) > 1 {
			open = append(open, c)
		}
	}
	// A job that restarts all through the hour has too many placings to try them all.
	// Neighbouring marks are then tried together, a few at a time.
	width := len(open)
	for width > 0 && !isAffordable(open, width, len(j.records)) {
		width = min(width-1, widestSearch)
	}
	best, rivalled := j.try(), false
	for from := 0; width > 0 && from+width <= len(open); from++ {
		best, rivalled = j.improve(open[from:from+width], best, rivalled)
	}
	j.try()
	return !rivalled && !best.isOpen && (width == len(open) || j.isDecidedByOwnFiles(&best))
}

// widestSearch is more choices than the budget allows at a time.
const widestSearch = 20

// isAffordable reports whether the budget allows trying all placings of width neighbouring choices at a time.
func isAffordable(open []*choice, width, records int) bool {
	work := records * (len(open) - width + 1)
	for i := 0; i < width && work <= searchBudget; i++ {
		work *= len(open[i].options)
	}
	return work <= searchBudget
}

// isDecidedByOwnFiles is for a search that could not try every placing. The best is still sure
// if nothing speaks against it, and each record alone has something against its other readings.
func (j *job) isDecidedByOwnFiles(best *outcome) bool {
	for i := range j.records {
		r := &j.records[i]
		for _, other := range r.readings {
			if other.marks != r.readings[r.chosen].marks && other.cost == (cost{}) {
				return false
			}
		}
	}
	return best.cost.sameEvidence(&cost{})
}

// improve tries each placing of the given choices, and leaves them at the best.
// rivalled says that a different placing has as much evidence for it.
func (j *job) improve(choices []*choice, best outcome, rivalled bool) (outcome, bool) {
	bestHours, at := make([]hour, len(choices)), make([]int, len(choices))
	for i, c := range choices {
		bestHours[i] = c.hour
	}
	for more := true; more; more = advance(at, choices) {
		for i, c := range choices {
			c.hour = c.options[at[i]]
		}
		next := j.try()
		isRival := next.cost.sameEvidence(&best.cost)
		rivalled = rivalled || isRival && next.marks != best.marks
		if next.cost.less(&best.cost) {
			best, rivalled = next, rivalled && isRival
			for i, c := range choices {
				bestHours[i] = c.hour
			}
		}
	}
	for i, c := range choices {
		c.hour = bestHours[i]
	}
	return best, rivalled
}

// advance moves to the next combination of options, and is false after the last.
func advance(at []int, choices []*choice) bool {
	for i := range at {
		at[i] = (at[i] + 1) % len(choices[i].options)
		if at[i] > 0 {
			return true
		}
	}
	return false
}

// try gives each record its best reading under the choices as they stand.
func (j *job) try() (result outcome) {
	line := &j.timeline
	line.marks = line.marks[:0]
	for i := range j.records {
		r := &j.records[i]
		r.choose(nil)
		for role := range roles {
			at := r.readings[r.chosen].marks[role]
			if !at.Valid() {
				continue
			}
			line.marks = append(line.marks, newMark(r, role, at))
			const multiplier = 1099511628211 // FNV's prime
			result.marks = (result.marks ^ uint64(at.Unix())) * multiplier
			if c := r.choices[role]; c != nil {
				result.cost[lateMarks] += at.Unix() - c.early.Unix()
			}
		}
	}
	for _, c := range j.choices {
		result.cost.countIf(joinedHours, c.options[0] == eachItsOwn && c.hour != eachItsOwn)
	}
	line.replay(j.repeatSeconds)
	result.cost.add(&line.cost)
	for i := range j.records {
		own, isOpen := j.records[i].choose(line)
		result.cost.add(&own)
		result.isOpen = result.isOpen || isOpen
	}
	return result
}

// choose picks the record's best reading under the choices as they stand.
//
// It is called twice. Without a timeline it places the record's marks. With the timeline that
// all marks give, it places what is no mark, such as a suspension. isOpen then says that another
// reading is as good, and would change the job's row.
func (r *record) choose(line *timeline) (least cost, isOpen bool) {
	marks := r.readings[r.chosen].marks
	costOf := func(read *reading) cost {
		c := read.cost
		for role, choice := range r.choices {
			c.countIf(impossible, choice != nil && !choice.allows(read.marks[role]))
		}
		if line != nil && !r.isMark() {
			fit := line.fit(r.event, read)
			c.add(&fit)
		}
		return c
	}
	found := false
	for i := range r.readings {
		if line != nil && r.readings[i].marks != marks {
			continue
		}
		if c := costOf(&r.readings[i]); !found || c.less(&least) {
			r.chosen = i
			least = c
			found = true
		}
	}
	for i := 0; line != nil && i < len(r.readings) && !isOpen; i++ {
		other := &r.readings[i]
		changesRow := other.marks != marks || isTimed(r.event) || line.isRunning()
		if i != r.chosen && changesRow {
			c := costOf(other)
			isOpen = c.sameEvidence(&least)
		}
	}
	return least, isOpen
}

// isTimed reports whether a duration in the job's row depends on when e happened.
func isTimed(e *schemas.Event) bool {
	switch e.EventType {
	case schemas.TypeSuspend, schemas.TypeResume, schemas.TypeRelease, schemas.TypeTransfer, schemas.TypeCheckpoint:
		return true
	default:
		return false
	}
}
