package status

import (
	"maps"
	"slices"
	"time"

	"github.com/joblake/joblake/schemas"
)

// eventTimes holds the first and last event time of each second, by Unix minute.
// Files are not in order of time, and this finds their silences in memory that
// does not grow with the events: 21 MB if every minute of a month has one.
type eventTimes map[int64]*[60]secondBounds

// secondBounds counts microseconds from the start of the minute.
type secondBounds struct {
	first int32
	// afterLast is 0 if the second has no event.
	afterLast int32
}

const (
	microsPerSecond = 1_000_000
	microsPerMinute = 60 * microsPerSecond
)

func (e eventTimes) add(moment schemas.Time) {
	minute := moment.Value().Truncate(time.Minute).Unix() / 60
	seconds := e[minute]
	if seconds == nil {
		seconds = new([60]secondBounds)
		e[minute] = seconds
	}
	micros := int32(moment.UnixMicro() - minute*microsPerMinute)
	second := &seconds[micros/microsPerSecond]
	if second.afterLast == 0 || micros < second.first {
		second.first = micros
	}
	second.afterLast = max(second.afterLast, micros+1)
}

// activity returns what the times add up to. It misses only a silence that lies
// within one second.
func (e eventTimes) activity() (all activity) {
	for _, minute := range slices.Sorted(maps.Keys(e)) {
		start := minute * microsPerMinute
		for _, second := range e[minute] {
			if second.afterLast > 0 {
				all.extend(activity{
					first: schemas.UnixMicro(start + int64(second.first)),
					last:  schemas.UnixMicro(start + int64(second.afterLast) - 1),
				})
			}
		}
	}
	return all
}

// activity describes some events. The zero value has none.
type activity struct {
	first, last schemas.Time
	longest     silence
}

// silence is the time from one event to the next.
type silence struct {
	from    schemas.Time
	seconds float64
}

// extend adds events that all follow those which a has.
func (a *activity) extend(later activity) {
	a.endSilence(later.first)
	a.keepLonger(later.longest)
	a.first, a.last = a.first.Min(later.first), a.last.Max(later.last)
}

// endSilence takes the time of the event that follows the last, if there is one.
func (a *activity) endSilence(next schemas.Time) {
	a.keepLonger(silence{a.last, next.SecondsSince(a.last).Value()})
}

func (a *activity) keepLonger(other silence) {
	if other.seconds > a.longest.seconds {
		a.longest = other
	}
}
