// Package clock turns the times in logs into exact ones. It reads no wall clock
// and no environment: the zone and the year are given.
package clock

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/joblake/joblake/schemas"
)

const secondsPerDay = 86400

// Clock reads the times of one log, or of one piece of it, in file order.
type Clock struct {
	zone *time.Location
	use  *ZoneUse
	// used is shared with forks, and holds the use to report for the log.
	used *atomic.Pointer[ZoneUse]

	years Years
	order order
	last  lastTime

	// Between these wall-clock seconds the zone has this one offset.
	steadyFrom, steadyUntil, steadyOffset int64
}

// Moment is what a time in a log can mean. Early and Late differ only in the repeated
// autumn hour, and are NULL if the time has no year or no such date.
type Moment struct {
	Early, Late schemas.Time
	// repeatSeconds is how far the clocks go back, for a local time from leadSeconds
	// before the repeated hour to its end. It is 0 for all others.
	repeatSeconds int64
}

// isAmbiguous reports whether there are two readings.
func (m Moment) isAmbiguous() bool { return m.Early != m.Late }

// in returns the reading in the given hour, or else the first.
func (m Moment) in(hour side) schemas.Time {
	if hour == secondHour {
		return m.Late
	}
	return m.Early
}

// ZoneUse says how a log's local times were read.
type ZoneUse struct {
	Zone *time.Location
	// Stated says that the log names the zone, so nothing was assumed.
	Stated bool
}

// New returns a clock for a log whose local times are in zone, and whose first
// record is from firstYear. That year matters only if the record gives none.
func New(zone *time.Location, firstYear int) *Clock {
	return &Clock{
		zone:  zone,
		use:   &ZoneUse{Zone: zone},
		used:  new(atomic.Pointer[ZoneUse]),
		years: Years{year: firstYear},
	}
}

// Fork returns a clock for a later piece of the log, which must start at a
// time for which [Clock.Settles] or [Clock.SettlesNext] is true.
func (c *Clock) Fork() *Clock {
	return &Clock{zone: c.zone, use: c.use, used: c.used, years: c.years}
}

// Pass follows the year past a record whose time is not wanted.
func (c *Clock) Pass(stamp Stamp) { c.years.Next(stamp) }

// SettlesNext is like [Clock.Settles] for the next record, which takes a missing
// year from those before it.
func (c *Clock) SettlesNext(stamp Stamp) bool {
	years := c.years
	stamp.Year = years.Next(stamp)
	return c.Settles(stamp)
}

// Settles reports whether a parser can start at stamp, knowing nothing of what came before.
// That is so for a time that has its year, and is not in or just before the repeated hour.
func (c *Clock) Settles(stamp Stamp) bool {
	m := c.read(stamp)
	return m.Early.Valid() && m.repeatSeconds == 0
}

// Used returns how this clock and its forks read local times, or nil if they
// met none. An assumption anywhere in the log outweighs a statement.
func (c *Clock) Used() *ZoneUse { return c.used.Load() }

// Read returns what stamp can mean, whatever came before it.
func (c *Clock) Read(stamp Stamp) Moment {
	if !stamp.Exact {
		if used := c.used.Load(); used == nil || used.Stated && !c.use.Stated {
			c.used.CompareAndSwap(used, c.use)
		}
	}
	return c.read(stamp)
}

// MarkLocal notes in an event, which has its event_time, that it gives local times.
func (c *Clock) MarkLocal(event *schemas.Event) {
	offset := c.steadyOffset
	if second := event.EventTime.Unix(); second < c.steadyFrom || second >= c.steadyUntil {
		offset = c.offsetAt(second)
	}
	event.UTCOffsetSeconds = schemas.IntOf(offset)
}

// OffsetAt returns the zone's offset from UTC at a moment, in seconds.
func (c *Clock) OffsetAt(moment schemas.Time) schemas.Int {
	return schemas.IntOf(c.offsetAt(moment.Unix()))
}

func (c *Clock) read(stamp Stamp) (m Moment) {
	wall, ok := stamp.wallSeconds()
	if !ok {
		return m
	}
	earlyOffset, lateOffset := c.steadyOffset, c.steadyOffset
	if stamp.Exact {
		earlyOffset, lateOffset = int64(stamp.OffsetSeconds), int64(stamp.OffsetSeconds)
	} else if wall < c.steadyFrom || wall >= c.steadyUntil {
		earlyOffset, lateOffset = c.offsets(wall)
		m.repeatSeconds = c.repeatAfter(wall-earlyOffset, earlyOffset)
	}
	micros := int64(stamp.Micros)
	m.Early, m.Late = schemas.UnixMicro((wall-earlyOffset)*1e6+micros), schemas.UnixMicro((wall-lateOffset)*1e6+micros)
	return m
}

// repeatAfter returns how far the clocks go back if a moment is in the repeated hour, or
// at most leadSeconds before it, and otherwise 0. In Berlin it is 3600 from 01:00 to 03:00.
func (c *Clock) repeatAfter(unixSeconds, offset int64) (seconds int64) {
	seconds = offset - c.offsetAt(unixSeconds+secondsPerDay)
	if seconds <= 0 || c.offsetAt(unixSeconds+seconds+leadSeconds) == offset {
		return 0
	}
	return seconds
}

// offsets returns the zone's offsets at a wall-clock time. A time that spring
// skips is read with the offset from before the change.
func (c *Clock) offsets(wall int64) (early, late int64) {
	before, after := c.offsetAt(wall-secondsPerDay), c.offsetAt(wall+secondsPerDay)
	if before == after {
		c.steadyFrom = math.MinInt64
		c.steadyUntil = math.MaxInt64
		c.steadyOffset = before
		start, end := time.Unix(wall-before, 0).In(c.zone).ZoneBounds()
		if !start.IsZero() {
			c.steadyFrom = start.Unix() + secondsPerDay
		}
		if !end.IsZero() {
			c.steadyUntil = end.Unix() - secondsPerDay
		}
		return before, before
	}
	fitsBefore, fitsAfter := c.offsetAt(wall-before) == before, c.offsetAt(wall-after) == after
	switch {
	case fitsBefore && fitsAfter:
		return before, after
	case fitsAfter:
		return after, after
	default:
		return before, before
	}
}

func (c *Clock) offsetAt(unixSeconds int64) int64 {
	_, offset := time.Unix(unixSeconds, 0).In(c.zone).Zone()
	return int64(offset)
}
