package clock

import "github.com/joblake/joblake/schemas"

// clockSkewSeconds is how far the clocks of two machines may differ.
const clockSkewSeconds = 300

// lastTime is the time that [Clock.Next] last read.
type lastTime struct {
	Moment
	isLocal bool
	// hour is what the log's order says. before is that order without this record,
	// and is set only if the time is ambiguous.
	hour   side
	before order
}

// Next returns the moment of the next record in a log that is in time order. Earlier
// records supply a missing year, and the likelier reading in the repeated hour.
func (c *Clock) Next(stamp Stamp) schemas.Time {
	stamp.Year = c.years.Next(stamp)
	last := &c.last
	last.Moment = c.Read(stamp)
	last.isLocal = !stamp.Exact
	last.hour = eitherHour
	if last.isAmbiguous() {
		last.hour, last.before = c.order.expect(last.Moment, 0), c.order
	}
	c.order.reach(last.Moment, last.hour)
	return last.in(last.hour)
}

// LastIsAmbiguous reports whether the last time from [Clock.Next] has two readings.
func (c *Clock) LastIsAmbiguous() bool { return c.last.isAmbiguous() }

// SettleLast decides the last time from [Clock.Next] by an exact time in the same
// record, which was written at that time or after it. It returns the result.
func (c *Clock) SettleLast(exact schemas.Time) schemas.Time {
	last, hour := &c.last, firstHour
	if !exact.Valid() {
		return last.in(last.hour)
	}
	if last.Early.AddSeconds(clockSkewSeconds).Before(exact) {
		hour = secondHour
	}
	c.order = last.before
	if hour == secondHour && last.hour != secondHour {
		c.order.jobs = nil // The times never stepped back, so earlier records may be in this hour too.
	}
	c.order.reach(last.Moment, hour)
	t := last.in(hour)
	last.Early, last.Late = t, t
	return t
}

// Annotate notes in an event how its time, the last from [Clock.Next], was read.
// Call it once the event has its job id and its times.
func (c *Clock) Annotate(event *schemas.Event) {
	if c.last.repeatSeconds != 0 {
		c.followJob(event)
	}
	if c.last.isLocal {
		c.MarkLocal(event)
	}
}

// followJob gives an event near the repeated hour both its readings, and says which one
// the order of the log, and of the job's own events, speaks against.
func (c *Clock) followJob(event *schemas.Event) {
	last := &c.last
	hour := c.last.hour
	job := c.order.job(event.JobID)
	if last.isAmbiguous() {
		if hour == firstHour {
			hour = last.before.expect(last.Moment, job.records)
		}
		readings := []schemas.Reading{movedTo(event, last.Early), movedTo(event, last.Late)}
		readings[0].AgainstOrder, readings[1].AgainstOrder = hour == secondHour, hour == firstHour
		likelier := &readings[0]
		if hour == secondHour {
			likelier = &readings[1]
			likelier.FirstHourUntil, likelier.FirstHourRecords = job.firstHourUntil, len(job.firstHour)
			likelier.InBothHours = job.hasHad(event.EventType, last.Moment)
		}
		likelier.Store(event, readings)
	}
	job.add(event.EventType, last.Moment, hour)
}

// movedTo returns the reading in which the event, and each time that repeats its own, is at t.
func movedTo(event *schemas.Event, t schemas.Time) schemas.Reading {
	r := schemas.ReadingsOf(event)[0]
	fields := []*schemas.Time{&r.EventTime, &r.SubmitTime, &r.EligibleTime, &r.StartTime, &r.ResizeTime, &r.EndTime}
	for _, field := range fields {
		if *field == event.EventTime {
			*field = t
		}
	}
	return r
}
