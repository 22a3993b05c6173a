package report

import (
	"iter"
	"sort"
	"time"

	"github.com/joblake/joblake/schemas"
)

const secondsPerDay = 86400

// day is a local date, as days since 1970.
type day int64

// dayOfDate takes a date written as midnight UTC.
func dayOfDate(date time.Time) day { return day(date.Unix() / secondsPerDay) }

func (d day) date() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// calendar knows the days of a period, and where they begin in its zone.
type calendar struct {
	zone *time.Location
	// from is the first instant of the period, and until the first after it.
	from, until schemas.Time
	midnights   map[day]schemas.Time
}

func newCalendar(firstMonth, lastMonth time.Time, zone *time.Location) *calendar {
	c := &calendar{zone: zone, midnights: map[day]schemas.Time{}}
	c.from, c.until = c.midnight(dayOfDate(firstMonth)), c.midnight(dayOfDate(lastMonth.AddDate(0, 1, 0)))
	return c
}

func (c *calendar) dayOf(t schemas.Time) day {
	year, month, dayOfMonth := t.Value().In(c.zone).Date()
	return dayOfDate(time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC))
}

// midnight returns the first instant of d. It searches, because time.Date
// promises nothing where a zone skips or repeats midnight.
func (c *calendar) midnight(d day) schemas.Time {
	if _, known := c.midnights[d]; !known {
		earliest := (int64(d) - 1) * secondsPerDay
		offset := sort.Search(2*secondsPerDay, func(seconds int) bool {
			return c.dayOf(schemas.Unix(earliest+int64(seconds))) >= d
		})
		c.midnights[d] = schemas.Unix(earliest + int64(offset))
	}
	return c.midnights[d]
}

func (c *calendar) holds(t schemas.Time) bool { return !t.Before(c.from) && t.Before(c.until) }

func (c *calendar) overlaps(first, last schemas.Time) bool {
	return !last.Before(c.from) && first.Before(c.until)
}

// split yields each day of the period that a run touches, with that day's share
// of the run. A run of no length falls wholly on the day of its start.
func (c *calendar) split(start, end schemas.Time) iter.Seq2[day, float64] {
	end = end.Max(schemas.UnixMicro(start.UnixMicro() + 1))
	micros := float64(end.UnixMicro() - start.UnixMicro())
	return func(yield func(day, float64) bool) {
		from, until := start.Max(c.from), end.Min(c.until)
		for d := c.dayOf(from); from.Before(until); d++ {
			to := c.midnight(d + 1).Min(until)
			if !yield(d, float64(to.UnixMicro()-from.UnixMicro())/micros) {
				return
			}
			from = to
		}
	}
}
