// Package clock turns the times in logs into exact ones. It reads no wall clock
// and no environment: the zone and the year are given.
package clock

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/joblake/joblake/schemas"
)

// StepBackSeconds is how far a log's times may step back, because several
// processes write to it, before that means that the clocks were changed.
const StepBackSeconds = 10

const secondsPerDay = 86400

// Clock reads the times of one log, or of one piece of it, in file order.
type Clock struct {
	zone *time.Location
	use  *ZoneUse
	// used is shared with forks, and holds the use to report for the log.
	used *atomic.Pointer[ZoneUse]

	years       Years
	previous    schemas.Time
	lastIsLocal bool

	// Between these wall-clock seconds the zone has this one offset.
	steadyFrom, steadyUntil, steadyOffset int64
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

// Settles reports whether stamp has the same meaning whatever came before it.
func (c *Clock) Settles(stamp Stamp) bool {
	early, late := c.candidates(stamp)
	return stamp.Year != 0 && early.Valid() && early == late
}

// Used returns how this clock and its forks read local times, or nil if they
// met none. An assumption anywhere in the log outweighs a statement.
func (c *Clock) Used() *ZoneUse { return c.used.Load() }

// Candidates returns the moments that stamp can mean. They differ only in the
// repeated autumn hour, and are NULL if the stamp has no year or no such date.
func (c *Clock) Candidates(stamp Stamp) (early, late schemas.Time) {
	if !stamp.Exact {
		if used := c.used.Load(); used == nil || used.Stated && !c.use.Stated {
			c.used.CompareAndSwap(used, c.use)
		}
	}
	return c.candidates(stamp)
}

// Next returns the moment of the next record in a log that is in time order.
// Earlier records supply a missing year and decide in the repeated hour.
func (c *Clock) Next(stamp Stamp) schemas.Time {
	stamp.Year = c.years.Next(stamp)
	early, late := c.Candidates(stamp)
	moment := early
	if early != late && c.IsPast(early) && !c.IsPast(late) {
		moment = late
	}
	c.Reach(moment)
	c.lastIsLocal = !stamp.Exact
	return moment
}

// Annotate notes in an event how its time, the last from [Clock.Next], was read.
func (c *Clock) Annotate(event *schemas.Event) {
	if c.lastIsLocal {
		c.MarkLocal(event)
	}
}

// MarkLocal notes in an event, which has its event_time, that it gives local times.
func (c *Clock) MarkLocal(event *schemas.Event) {
	offset := c.steadyOffset
	if second := event.EventTime.Unix(); second < c.steadyFrom || second >= c.steadyUntil {
		offset = c.offsetAt(second)
	}
	event.UTCOffsetSeconds = schemas.IntOf(offset)
}

// Reach records that the log has come as far as moment.
func (c *Clock) Reach(moment schemas.Time) {
	if moment.Valid() {
		c.previous = moment
	}
}

// IsPast reports whether the log has already come well past moment.
func (c *Clock) IsPast(moment schemas.Time) bool {
	return moment.AddSeconds(StepBackSeconds).Before(c.previous)
}

func (c *Clock) candidates(stamp Stamp) (early, late schemas.Time) {
	wall, ok := stamp.wallSeconds()
	if !ok {
		return early, late
	}
	earlyOffset, lateOffset := c.steadyOffset, c.steadyOffset
	if stamp.Exact {
		earlyOffset, lateOffset = int64(stamp.OffsetSeconds), int64(stamp.OffsetSeconds)
	} else if wall < c.steadyFrom || wall >= c.steadyUntil {
		earlyOffset, lateOffset = c.offsets(wall)
	}
	micros := int64(stamp.Micros)
	return schemas.UnixMicro((wall-earlyOffset)*1e6 + micros), schemas.UnixMicro((wall-lateOffset)*1e6 + micros)
}

// offsets returns the zone's offsets at a wall-clock time. A time that spring
// skips is read with the offset from before the change.
func (c *Clock) offsets(wall int64) (early, late int64) {
	before, after := c.offsetAt(wall-secondsPerDay), c.offsetAt(wall+secondsPerDay)
	if before == after {
		c.steadyFrom, c.steadyUntil, c.steadyOffset = math.MinInt64, math.MaxInt64, before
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
