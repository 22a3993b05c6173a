package autumn

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// sameMarkSeconds is how far records may differ on one mark, by role. A busy
// scheduler logs a submission late.
var sameMarkSeconds = [roles]int64{60, fold.SameMomentSeconds, fold.SameMomentSeconds, fold.SameMomentSeconds}

// hour is where a choice puts its marks.
type hour uint8

const (
	firstHour hour = iota
	secondHour
	// eachItsOwn leaves each record its own hour. An hourly job really starts at 02:30 twice.
	eachItsOwn
)

// choice is the hour of a mark that one or more records show.
type choice struct {
	early, late schemas.Time
	options     []hour
	hour        hour
}

// allows reports whether a reading of the mark is in the chosen hour.
func (c *choice) allows(t schemas.Time) bool {
	isEarly := t.Unix()-c.early.Unix() < c.late.Unix()-t.Unix()
	return c.hour == eachItsOwn || isEarly == (c.hour == firstHour)
}

// shownMark is a mark as one record shows it.
type shownMark struct {
	*record
	role role
	// matches is the role of the marks that may be the same moment.
	matches     role
	early, late schemas.Time
}

func compareShown(a, b shownMark) int {
	return cmp.Or(cmp.Compare(a.matches, b.matches), a.early.Compare(b.early))
}

// findChoices makes one choice of all ambiguous marks that show the same time.
func (j *job) findChoices() {
	var ambiguous, certain []shownMark
	for _, m := range j.shownMarks() {
		if m.early == m.late {
			certain = append(certain, m)
		} else {
			ambiguous = append(ambiguous, m)
		}
	}
	for len(ambiguous) > 0 {
		var same []shownMark
		same, ambiguous = fold.CutSeries(ambiguous, func(a, b shownMark) bool {
			return a.matches == b.matches && fold.Within(a.early, b.early, sameMarkSeconds[a.matches])
		})
		first := same[0]
		c := &choice{early: first.early, late: first.late}
		c.options = optionsFor(same, near(certain, first.matches, first.early), near(certain, first.matches, first.late))
		for _, m := range same {
			m.choices[m.role] = c
		}
		j.choices, j.repeatSeconds = append(j.choices, c), max(j.repeatSeconds, c.late.Unix()-c.early.Unix())
	}
	slices.SortStableFunc(j.choices, func(a, b *choice) int { return a.early.Compare(b.early) })
}

// shownMarks returns the marks of all records, sorted.
func (j *job) shownMarks() (marks []shownMark) {
	endAt := map[int64]*record{}
	for i := range j.records {
		for role := range roles {
			m := shownMark{record: &j.records[i], role: role, matches: role}
			for _, read := range m.readings {
				m.early, m.late = m.early.Min(read.marks[role]), m.late.Max(read.marks[role])
			}
			if !m.early.Valid() {
				continue
			}
			marks = append(marks, m)
			if role == endRole && (m.event.SubmitTime.Valid() || m.event.EventType == schemas.TypeRequeue) {
				endAt[m.early.Unix()], endAt[m.late.Unix()] = m.record, m.record
			}
		}
	}
	// A resize ends the record of a part, and a requeue may set the submit time to the end
	// of the attempt before.
	for i, m := range marks {
		ended := cmp.Or(endAt[m.early.Unix()], endAt[m.late.Unix()])
		isRequeue := m.role == submitRole && m.event.EventType != schemas.TypeSubmit &&
			ended != nil && !sameSubmission(m.record, ended)
		if m.role == resizeRole || isRequeue {
			marks[i].matches = endRole
		}
	}
	slices.SortStableFunc(marks, compareShown)
	return marks
}

// near returns those of the sorted marks that may be the same moment as t.
func near(marks []shownMark, matches role, t schemas.Time) []shownMark {
	seconds := float64(sameMarkSeconds[matches])
	from, _ := slices.BinarySearchFunc(marks, shownMark{matches: matches, early: t.AddSeconds(-seconds)}, compareShown)
	to, _ := slices.BinarySearchFunc(marks, shownMark{matches: matches, early: t.AddSeconds(seconds + 1)}, compareShown)
	return marks[from:to]
}

// optionsFor returns the hours that the marks in same can be in, the likeliest first. inFirst and
// inSecond are the marks of other records that have this time for certain, in either hour.
func optionsFor(same, inFirst, inSecond []shownMark) (options []hour) {
	switch {
	case len(inFirst) > 0 && len(inSecond) > 0, endDifferentSubmissions(slices.Concat(same, inFirst, inSecond)):
		return []hour{eachItsOwn}
	case len(inFirst) > 0:
		options = []hour{firstHour}
	case len(inSecond) > 0:
		options = []hour{secondHour}
	case slices.ContainsFunc(same, shownMark.leansLate):
		options = []hour{secondHour, firstHour}
	default:
		options = []hour{firstHour, secondHour}
	}
	if slices.ContainsFunc(same, shownMark.isInBothHours) {
		return append([]hour{eachItsOwn}, options...)
	}
	return options
}

func (m shownMark) leansLate() bool { return m.readings[0].marks[m.role] == m.late }

// endDifferentSubmissions reports whether one format shows these starts or ends under different
// submit times. They are then of different attempts, and so of different hours.
func endDifferentSubmissions(marks []shownMark) bool {
	type source struct {
		kind uint
		role role
	}
	first := map[source]*record{}
	for _, m := range marks {
		if m.role == submitRole || !m.event.SubmitTime.Valid() {
			continue
		}
		from := source{m.kind, m.role}
		first[from] = cmp.Or(first[from], m.record)
		if !sameSubmission(first[from], m.record) {
			return true
		}
	}
	return false
}

// sameSubmission reports whether two records show the same submit time in any reading.
func sameSubmission(a, b *record) bool {
	return slices.ContainsFunc(a.readings, func(ours reading) bool {
		return slices.ContainsFunc(b.readings, func(theirs reading) bool {
			return fold.Within(ours.SubmitTime, theirs.SubmitTime, fold.SameMomentSeconds)
		})
	})
}
