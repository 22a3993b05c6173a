package query

import (
	"slices"
	"sort"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Period is some whole days in one zone.
type Period struct {
	// Days has the ends of [calendar.AllDays] where it is open.
	Days calendar.Days
	Zone *time.Location
	// from is the first instant of the period, and until the first after it.
	from, until schemas.Time
}

// NewPeriod returns the period of some days.
func NewPeriod(days calendar.Days, zone *time.Location) Period {
	p := Period{Days: days, Zone: zone}
	p.from, p.until = p.midnight(days.First), p.midnight(days.Last+1)
	return p
}

// DayOf returns the local date of t.
func (p Period) DayOf(t schemas.Time) calendar.Day { return calendar.LocalDay(t.Value().In(p.Zone)) }

// midnight returns the first instant of a day. It searches, because time.Date
// promises nothing where a zone skips or repeats midnight.
func (p Period) midnight(day calendar.Day) schemas.Time {
	earliest, latest := (day - 1).Start().Unix(), (day + 1).Start().Unix()
	offset := sort.Search(int(latest-earliest), func(seconds int) bool {
		return p.DayOf(schemas.Unix(earliest+int64(seconds))) >= day
	})
	return schemas.Unix(earliest + int64(offset))
}

// SecondsOf returns the length of a day, as far as it is over by now.
func (p Period) SecondsOf(day calendar.Day, now time.Time) float64 {
	end := p.midnight(day + 1).Min(schemas.TimeOf(now))
	return max(end.SecondsSince(p.midnight(day)).Value(), 0)
}

// Holds reports whether t lies in the period.
func (p Period) Holds(t schemas.Time) bool { return !t.Before(p.from) && t.Before(p.until) }

// Overlaps reports whether any time from first to last lies in the period.
func (p Period) Overlaps(first, last schemas.Time) bool {
	return !last.Before(p.from) && first.Before(p.until)
}

// covers reports whether the job was waiting or running at any time in the period.
func (p Period) covers(job *schemas.Job) bool {
	return p.Overlaps(job.FirstEventTime.Min(job.SubmitTime).Min(job.StartTime), job.LastEventTime.Max(job.EndTime))
}

// From returns the period's first instant.
func (p Period) From() schemas.Time { return p.from }

// Until returns the first instant after the period.
func (p Period) Until() schemas.Time { return p.until }

// HasBeginning reports whether the period was given a first day.
func (p Period) HasBeginning() bool { return p.Days.First != calendar.AllDays.First }

// HasEnd reports whether the period was given a last day.
func (p Period) HasEnd() bool { return p.Days.Last != calendar.AllDays.Last }

// Since returns the part of the period from a moment on.
func (p Period) Since(moment schemas.Time) Period {
	p.from = p.from.Max(moment)
	return p
}

// Before returns the part of the period before a moment.
func (p Period) Before(moment schemas.Time) Period {
	p.until = p.until.Min(moment)
	return p
}

// Within returns the omissions that reach into the period.
func (p Period) Within(omissions []load.Omission) []load.Omission {
	return slices.DeleteFunc(slices.Clone(omissions), func(o load.Omission) bool {
		return !p.Overlaps(schemas.TimeOf(o.From), schemas.TimeOf(o.To))
	})
}

// mayHold reports whether a file may have a time in the period. It goes by the file's own
// times and not by its folder, since a job may run long after the month of its submission.
func (p Period) mayHold(file load.File) bool {
	first, last, isKnown := file.Times()
	return !isKnown || p.Overlaps(first, last)
}
