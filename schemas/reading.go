package schemas

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Reading is one way to read the local times of a record in the repeated autumn
// hour: an item of time_readings. Parsers write readings and the fold chooses
// among them.
type Reading struct {
	// These are the event's columns that depend on the reading.
	EventTime, SubmitTime, EligibleTime, StartTime, ResizeTime, EndTime Time
	SuspendedSeconds                                                    Float

	// AgainstDuration says that it does not fit the record's run time or limit,
	// and AgainstOrder that it does not fit the record's place in its file.
	AgainstDuration, AgainstOrder bool
	// These are set after the file's times have stepped back, as from 02:58 to 02:03. FirstHourUntil
	// is the time of the job's last record before that, and FirstHourRecords how many it had in that hour.
	FirstHourUntil   Time
	FirstHourRecords int
	// InBothHours says that the file has had such a record of the job an hour before.
	InBothHours bool
}

var readingTimeNames = [...]string{
	"event_time", "submit_time", "eligible_time", "start_time", "resize_time", "end_time", "first_hour_until",
}

const (
	suspendedName    = "suspended_seconds"
	againstDuration  = "against_duration"
	againstOrder     = "against_order"
	inBothHours      = "in_both_hours"
	firstHourRecords = "first_hour_records"
)

func (r *Reading) times() [len(readingTimeNames)]*Time {
	return [...]*Time{
		&r.EventTime, &r.SubmitTime, &r.EligibleTime, &r.StartTime, &r.ResizeTime, &r.EndTime, &r.FirstHourUntil,
	}
}

// ReadingsOf returns the ways to read an event, at least one.
func ReadingsOf(e *Event) []Reading {
	readings := make([]Reading, 0, max(1, len(e.TimeReadings)))
	for _, text := range e.TimeReadings {
		if r := parseReading(text); r.EventTime.Valid() {
			readings = append(readings, r)
		}
	}
	if len(readings) > 0 {
		return readings
	}
	return append(readings, Reading{
		EventTime: e.EventTime, SubmitTime: e.SubmitTime, EligibleTime: e.EligibleTime,
		StartTime: e.StartTime, ResizeTime: e.ResizeTime, EndTime: e.EndTime, SuspendedSeconds: e.SuspendedSeconds,
	})
}

// Store puts r into the event's columns, and lists all of its readings if there are several.
func (r *Reading) Store(e *Event, all []Reading) {
	e.EventTime = r.EventTime
	e.SubmitTime = r.SubmitTime
	e.EligibleTime = r.EligibleTime
	e.StartTime = r.StartTime
	e.ResizeTime = r.ResizeTime
	e.EndTime = r.EndTime
	e.SuspendedSeconds = r.SuspendedSeconds
	e.TimeReadings = nil
	for i := 0; len(all) > 1 && i < len(all); i++ {
		e.TimeReadings = append(e.TimeReadings, all[i].text())
	}
	slices.Sort(e.TimeReadings)
}

// Compare puts the likelier reading first, as far as the record alone can tell: by
// its durations, its file, the shorter run, the shorter wait, and the earlier times.
func (r *Reading) Compare(other *Reading) int {
	ours, theirs := r.rank(), other.rank()
	return cmp.Or(slices.Compare(ours[:], theirs[:]), strings.Compare(r.text(), other.text()))
}

func (r *Reading) rank() (rank [4]float64) {
	if r.AgainstDuration {
		rank[0] = 1
	}
	if r.AgainstOrder {
		rank[1] = 1
	}
	rank[2] = cmp.Or(r.EndTime, r.EventTime).SecondsSince(r.StartTime).Value()
	rank[3] = r.EventTime.SecondsSince(cmp.Or(r.SubmitTime, r.EndTime)).Value()
	return rank
}

// text spells a reading as "event_time=2025-10-26T01:10:00Z against_order".
func (r *Reading) text() string {
	var words []string
	for i, t := range r.times() {
		if t.Valid() {
			words = append(words, readingTimeNames[i]+"="+t.String())
		}
	}
	if r.FirstHourRecords > 0 {
		words = append(words, firstHourRecords+"="+strconv.Itoa(r.FirstHourRecords))
	}
	if r.SuspendedSeconds.Valid() {
		words = append(words, suspendedName+"="+r.SuspendedSeconds.String())
	}
	if r.AgainstDuration {
		words = append(words, againstDuration)
	}
	if r.AgainstOrder {
		words = append(words, againstOrder)
	}
	if r.InBothHours {
		words = append(words, inBothHours)
	}
	return strings.Join(words, " ")
}

// parseReading leaves out what it cannot read.
func parseReading(text string) (r Reading) {
	for word := range strings.FieldsSeq(text) {
		switch name, value, _ := strings.Cut(word, "="); name {
		case againstDuration:
			r.AgainstDuration = true
		case againstOrder:
			r.AgainstOrder = true
		case inBothHours:
			r.InBothHours = true
		case firstHourRecords:
			r.FirstHourRecords, _ = strconv.Atoi(value)
		case suspendedName:
			if seconds, err := strconv.ParseFloat(value, 64); err == nil {
				r.SuspendedSeconds = FloatOf(seconds)
			}
		default:
			t, err := time.Parse(time.RFC3339Nano, value)
			if i := slices.Index(readingTimeNames[:], name); i >= 0 && err == nil {
				*r.times()[i] = TimeOf(t)
			}
		}
	}
	return r
}
