package clock

import (
	"strings"

	"github.com/joblake/joblake/schemas"
)

const (
	// stepBackSeconds is how far any log's times may step back, because several
	// processes write to it. A busy log may step back by busyStepBackSeconds.
	stepBackSeconds     = 10
	busyStepBackSeconds = 300

	// leadSeconds is how long before the repeated hour a log's order is followed.
	leadSeconds = 3600
	// A log is busy once it has gone on for busySeconds with no long gap, and has
	// busyRecords of other jobs. One job alone may well be silent for an hour.
	busySeconds = 1800
	busyRecords = 4

	// sameTimeSeconds is how near two records must be for the fold to take them as one moment.
	sameTimeSeconds = 2
)

// side names one of the two hours that the clocks show alike.
type side uint8

const (
	eitherHour side = iota
	firstHour
	secondHour
)

// against reports whether t, a reading of m, lies in the other hour than s.
func (s side) against(m Moment, t schemas.Time) bool {
	return s == firstHour && t != m.Early || s == secondHour && t != m.Late
}

// order is what a log's records so far say of the hour that the next is in. It is
// empty except from leadSeconds before the repeated hour to its end, so a log can
// be cut into pieces anywhere else.
type order struct {
	previous, beforePrevious schemas.Time
	inSecondHour             bool
	// steadySince begins the records that follow each other with no long gap. It is
	// NULL unless that record is known not to be in the second hour.
	steadySince schemas.Time
	records     int
	// jobNumber is the highest among a dump's rows.
	jobNumber int64
	jobs      map[string]*jobInOrder
}

// jobInOrder is what a log has had of one job.
type jobInOrder struct {
	records  int
	previous Moment
	// beganEarlier says that it has had a record before the repeated hour.
	beganEarlier bool
	// firstHour has the records that may be in the first hour, and firstHourUntil the latest.
	firstHour      map[typeAndSecond]bool
	firstHourUntil schemas.Time
}

type typeAndSecond struct {
	eventType string
	second    int64
}

func (o *order) job(id string) *jobInOrder {
	if o.jobs == nil {
		o.jobs = map[string]*jobInOrder{}
	}
	if o.jobs[id] == nil {
		o.jobs[strings.Clone(id)] = &jobInOrder{}
	}
	return o.jobs[id]
}

// add notes the job's next record, which is in the given hour.
func (j *jobInOrder) add(eventType string, m Moment, hour side) {
	j.records, j.previous = j.records+1, m
	if !m.isAmbiguous() {
		// If the job has been in the repeated hour, another copy of its records begins here.
		j.beganEarlier = true
		j.firstHour = nil
		j.firstHourUntil = schemas.Time{}
		return
	}
	if hour == secondHour {
		return
	}
	if j.firstHour == nil {
		j.firstHour = map[typeAndSecond]bool{}
	}
	j.firstHour[typeAndSecond{eventType, m.Early.Unix()}] = true
	j.firstHourUntil = j.firstHourUntil.Max(m.Early)
}

// hasHad reports whether the job has had such a record at the same time by the clock.
func (j *jobInOrder) hasHad(eventType string, m Moment) bool {
	for second := m.Early.Unix() - sameTimeSeconds; second <= m.Early.Unix()+sameTimeSeconds; second++ {
		if j.firstHour[typeAndSecond{eventType, second}] {
			return true
		}
	}
	return false
}

// expect returns the hour of a record, whose job has had ownRecords. A time that steps back,
// as 02:05 does after 02:50, is in the second hour. One that follows closely on the last in
// a log that has been busy since before the repeated hour is in the first.
func (o *order) expect(m Moment, ownRecords int) side {
	busy := o.previous.SecondsSince(o.steadySince).Value() >= busySeconds && o.records-ownRecords >= busyRecords
	backSeconds := o.previous.SecondsSince(m.Early).Value()
	switch {
	case !m.isAmbiguous():
		return eitherHour
	case o.inSecondHour && o.previous.SecondsSince(m.Late).Value() <= busyStepBackSeconds:
		return secondHour
	case o.inSecondHour:
		return eitherHour // Another log was joined on.
	case busy && m.follows(m.Early, o.previous):
		return firstHour
	case backSeconds > busyStepBackSeconds, backSeconds > stepBackSeconds && !busy:
		return secondHour
	default:
		return eitherHour
	}
}

// expectSubmission is expect for a submit time. These step back also after a job that
// was requeued, and so submitted anew.
func (o *order) expectSubmission(m Moment) side {
	expected := o.expect(m, 0)
	if expected == secondHour && !o.inSecondHour && m.follows(m.Early, o.beforePrevious) {
		return eitherHour
	}
	return expected
}

// isNextSubmission reports whether a row has a higher job number than all before, or is
// another task of the last. Only such rows are sure to be in order of submission.
func (o *order) isNextSubmission(m Moment, jobNumber int64) bool {
	return jobNumber > o.jobNumber || jobNumber == o.jobNumber && (m.Early == o.previous || m.Late == o.previous)
}

// reach notes that the log has come to m, which is in the given hour.
func (o *order) reach(m Moment, hour side) {
	if m.repeatSeconds == 0 {
		if o.records > 0 && m.Early.Valid() {
			*o = order{}
		}
		return
	}
	t := m.in(hour)
	if !m.follows(t, o.previous) {
		o.steadySince = schemas.Time{}
	}
	if !o.steadySince.Valid() && (!m.isAmbiguous() || hour == firstHour) {
		o.steadySince = t
	}
	o.beforePrevious = o.previous
	o.previous = t
	o.inSecondHour = t != m.Early
	o.records++
}

// follows reports whether t, a reading of m, comes after earlier with no long gap.
func (m Moment) follows(t, earlier schemas.Time) bool {
	gap := t.SecondsSince(earlier)
	return gap.Valid() && gap.Value() >= -stepBackSeconds && gap.Value() <= float64(m.repeatSeconds)/4+stepBackSeconds
}
