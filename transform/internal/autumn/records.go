package autumn

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// role is what a time in a record means for its job.
type role uint8

const (
	submitRole role = iota
	startRole
	endRole
	resizeRole
	roles
)

// record is an event with its readings.
type record struct {
	event *schemas.Event
	// readings has the likeliest first.
	readings []reading
	chosen   int
	// choices has, for each role, the choice that places it. It is nil if all readings agree.
	choices [roles]*choice
	// kind is a bit that is the same for the records of one record_kind.
	kind uint
}

// reading is a way to read a record, with the marks that it gives the job.
type reading struct {
	schemas.Reading
	marks [roles]schemas.Time
	cost  cost
}

// job is the records of one job id, and the choices that they leave.
type job struct {
	records []record
	choices []*choice
	// repeatSeconds is how far the clocks went back.
	repeatSeconds int64
	timeline      timeline
}

func newJob(events []*schemas.Event) *job {
	j := &job{records: make([]record, len(events))}
	kinds := map[string]uint{}
	for i, e := range events {
		kinds[e.RecordKind] = cmp.Or(kinds[e.RecordKind], 1<<len(kinds))
		r := &j.records[i]
		r.event, r.kind = e, kinds[e.RecordKind]
		for _, read := range schemas.ReadingsOf(e) {
			r.readings = append(r.readings, reading{Reading: read, marks: marksOf(e, &read)})
			apartSeconds := read.EventTime.Unix() - e.EventTime.Unix()
			j.repeatSeconds = max(j.repeatSeconds, apartSeconds, -apartSeconds)
		}
		slices.SortFunc(r.readings, func(a, b reading) int { return a.Compare(&b.Reading) })
	}
	j.followCopies()
	until := j.firstHourUntil()
	for i := range j.records {
		j.records[i].weigh(until[j.records[i].kind])
	}
	j.findChoices()
	j.timeline.limitSeconds = limitOf(events)
	return j
}

// marksOf returns the submission, start and end that a reading of e shows.
func marksOf(e *schemas.Event, r *schemas.Reading) (marks [roles]schemas.Time) {
	if e.StepID != "" {
		return marks
	}
	marks = [roles]schemas.Time{r.SubmitTime, r.StartTime, r.EndTime, r.ResizeTime}
	switch {
	case e.EventType == schemas.TypeSubmit:
		marks[submitRole] = r.EventTime
	case e.EventType == schemas.TypeStart:
		marks[startRole] = r.EventTime
	case endsAttempt(e) || mayEndAttempt(e):
		marks[endRole] = cmp.Or(r.EndTime, r.EventTime)
	}
	return marks
}

func endsAttempt(e *schemas.Event) bool {
	return e.EventType == schemas.TypeEnd || e.EventType == schemas.TypeEvict || e.EventType == schemas.TypeRequeue
}

// mayEndAttempt reports whether e ends an attempt, but can also befall a job that waits.
func mayEndAttempt(e *schemas.Event) bool {
	switch e.EventType {
	case schemas.TypeCancel, schemas.TypeHold, schemas.TypeReconnectFailed:
		return true
	case schemas.TypeError:
		return e.State != ""
	default:
		return e.EndTime.Valid() && !e.StartTime.Valid()
	}
}

// isMark reports whether the time of the event itself is one of its marks.
func (r *record) isMark() bool {
	return slices.Contains(r.readings[0].marks[:], r.readings[0].EventTime)
}

// limitOf returns the longest that an attempt may last, or 0 if that is not known.
func limitOf(events []*schemas.Event) (seconds float64) {
	for _, e := range events {
		if e.EventType == schemas.TypeSuspend || e.State == schemas.Suspended {
			return 0
		}
		seconds = max(seconds, e.TimeLimitSeconds.Value())
	}
	return seconds
}
