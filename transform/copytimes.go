package transform

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/autumn"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A wrong zone may agree with the true one for a part of the year. A copy that was read in
// it then has the right event_time, and may still have a start that is an hour off. So a local
// value yields to an exact one that is just an hour from it. Of the others the largest wins.
//
// That rule needs the values of all copies, but a lake keeps only the merged event. So
// copy_times lists them wherever the event's own columns do not tell them.

const (
	hourSeconds = 60 * 60
	localMark   = " local"
)

// The columns that the rule is for. The order is that of [secondsIn].
const (
	submitColumn = iota
	startColumn
	resizeColumn
	eligibleColumn
	suspendedColumn
)

var timeColumnNames = [...]string{"submit_time", "start_time", "resize_time", "eligible_time", "suspended_seconds"}

// columnSeconds has a value for each of those columns, with times as Unix seconds.
type columnSeconds [len(timeColumnNames)]schemas.Float

func secondsIn(e *schemas.Event) columnSeconds {
	unix := func(t schemas.Time) schemas.Float { return t.SecondsSince(schemas.Unix(0)) }
	return columnSeconds{
		unix(e.SubmitTime), unix(e.StartTime), unix(e.ResizeTime), unix(e.EligibleTime), e.SuspendedSeconds,
	}
}

func (s *columnSeconds) store(e *schemas.Event) {
	for column, t := range [...]*schemas.Time{&e.SubmitTime, &e.StartTime, &e.ResizeTime, &e.EligibleTime} {
		if s[column].Valid() {
			*t = schemas.Unix(0).AddSeconds(s[column].Value())
		}
	}
	fold.Update(&e.SuspendedSeconds, s[suspendedColumn])
}

// copyTime is the value that some copy has in one column.
type copyTime struct {
	column  int
	seconds float64
	isLocal bool
}

// String returns an item of copy_times, such as "start_time=1761440400 local".
func (t copyTime) String() string {
	text := timeColumnNames[t.column] + "=" + strconv.FormatFloat(t.seconds, 'f', -1, 64)
	if t.isLocal {
		text += localMark
	}
	return text
}

// timesInColumns returns an event's values as those of one copy.
func timesInColumns(e *schemas.Event, isLocal bool) (times []copyTime) {
	for column, seconds := range secondsIn(e) {
		if seconds.Valid() {
			times = append(times, copyTime{column, seconds.Value(), isLocal})
		}
	}
	return times
}

// copyTimesOf returns the values of those copies in e that have one reading.
func copyTimesOf(e *schemas.Event) (times []copyTime) {
	if e.CopyTimes == nil && !autumn.IsAmbiguous(e) {
		return timesInColumns(e, e.UTCOffsetSeconds.Valid())
	}
	for _, item := range e.CopyTimes {
		item, isLocal := strings.CutSuffix(item, localMark)
		name, value, _ := strings.Cut(item, "=")
		seconds, err := strconv.ParseFloat(value, 64)
		if column := slices.Index(timeColumnNames[:], name); column >= 0 && err == nil {
			times = append(times, copyTime{column, seconds, isLocal})
		}
	}
	return times
}

// haveSameTimes is true for nearly all copies, which then need none of this.
func haveSameTimes(a, b *schemas.Event) bool {
	return len(a.CopyTimes)+len(b.CopyTimes)+len(a.TimeReadings)+len(b.TimeReadings) == 0 && secondsIn(a) == secondsIn(b)
}

// mergeTimes merges the columns of two copies whose times differ.
func mergeTimes(kept, other *schemas.Event) {
	times := withoutRepeats(slices.Concat(copyTimesOf(kept), copyTimesOf(other)))
	readings := readingsOfCopies(kept, other)
	mergeColumns(kept, other)
	if slices.ContainsFunc(times, func(t copyTime) bool { return t.showsWrongZone(times) }) {
		kept.Doubts = fold.AddSorted(kept.Doubts, schemas.DoubtZoneConflict)
	}
	if len(readings.ambiguous) > 0 {
		readings.choose(kept, times)
		return
	}
	winnersOf(times).store(kept)
	kept.CopyTimes = nil
	if items := sortedItems(times); !slices.Equal(items, sortedItems(copyTimesOf(kept))) {
		kept.CopyTimes = items
	}
}

// isApartFromExact reports whether some exact value of t's column is just so far from it.
func (t copyTime) isApartFromExact(times []copyTime, apartSeconds float64) bool {
	return slices.ContainsFunc(times, func(other copyTime) bool {
		return !other.isLocal && other.column == t.column && math.Abs(other.seconds-t.seconds) == apartSeconds
	})
}

func (t copyTime) showsWrongZone(times []copyTime) bool {
	// Readers guess the hour of an eligible time in autumn, and work out a suspension from the others.
	return t.isApartFromExact(times, hourSeconds) && t.column != eligibleColumn && t.column != suspendedColumn
}

// withoutRepeats leaves out each local value that an exact copy has too.
func withoutRepeats(times []copyTime) []copyTime {
	return slices.DeleteFunc(slices.Clone(times), func(t copyTime) bool { return t.isLocal && t.isApartFromExact(times, 0) })
}

func winnersOf(times []copyTime) *columnSeconds {
	var winners columnSeconds
	for _, t := range withoutRepeats(times) {
		if !t.isLocal || !t.isApartFromExact(times, hourSeconds) {
			winners[t.column] = winners[t.column].Max(schemas.FloatOf(t.seconds))
		}
	}
	return &winners
}

func sortedItems(times []copyTime) (items []string) {
	for _, t := range times {
		items = fold.AddSorted(items, t.String())
	}
	return items
}
