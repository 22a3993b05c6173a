package clock

import (
	"time"

	"github.com/joblake/joblake/schemas"
)

// Dates reads the lines that a polling script has date(1) print, such as "Tue Dec 3 14:06:42
// SAST 2024". Each sets the zone of the clock for the local times that follow it.
type Dates struct {
	clock *Clock
	// given is the zone that the run assumes.
	given *time.Location
}

// Dates returns a reader of date lines. Call it before the clock is used.
func (c *Clock) Dates() Dates { return Dates{clock: c, given: c.zone} }

// Fork returns a reader, and its clock, for a later piece of the log.
func (d Dates) Fork() (Dates, *Clock) {
	d.clock = d.clock.Fork()
	return d, d.clock
}

// Clone is like [Dates.Fork] for a piece that may start anywhere, since the new
// clock remembers all that this one does.
func (d Dates) Clone() (Dates, *Clock) {
	clone := *d.clock
	d.clock = &clone
	return d, d.clock
}

// Settles reports whether date has the same meaning whatever came before it.
func (d Dates) Settles(date Date) bool {
	return date.Exact || date.Abbreviation != "" || (&Clock{zone: d.given}).Settles(date.Stamp)
}

// Next returns the moment of the next date line. It fails if the line names
// another zone than the given one, and does not say which.
func (d Dates) Next(date Date) (schemas.Time, error) {
	wall, ok := date.wallSeconds()
	if !ok {
		return schemas.Time{}, nil
	}
	use, stamp := ZoneUse{Zone: d.given}, date.Stamp
	switch {
	case date.Exact && date.OffsetSeconds != 0:
		// Scripts often ask for UTC, but any other offset is the machine's own.
		if !hasOffset(d.given, wall, date.OffsetSeconds) {
			use = ZoneUse{Zone: fixedZone(date.OffsetSeconds), Stated: true}
		}
	case !date.Exact && date.Abbreviation != "":
		var err error
		use, stamp.OffsetSeconds, err = resolve(date.Abbreviation, wall, d.given)
		if err != nil {
			return schemas.Time{}, err
		}
		stamp.Exact = true
	}
	if c := d.clock; *c.use != use {
		c.zone, c.use = use.Zone, &ZoneUse{Zone: use.Zone, Stated: use.Stated}
		c.steadyFrom, c.steadyUntil = 0, 0
	}
	return d.clock.Next(stamp), nil
}
