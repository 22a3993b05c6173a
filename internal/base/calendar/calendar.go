// Package calendar numbers days and months. A lake is divided by those of UTC, and a
// question counts in those of its own zone.
//
// A lake stores [Day], [Month] and [Window] as numbers, so their meaning must not change.
package calendar

import (
	"fmt"
	"time"

	"github.com/joblake/joblake/schemas"
)

const secondsPerDay = 86400

// Day counts days from 1970-01-01.
type Day int

// Date returns a day of the calendar. As in [time.Date], 32 March is 1 April.
func Date(year int, month time.Month, day int) Day {
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// DayOf returns the day of t in UTC.
func DayOf(t schemas.Time) Day { return Day(t.Unix() / secondsPerDay) }

// DayOfMicros returns the day in UTC of a time in Unix microseconds.
func DayOfMicros(unixMicros int64) Day { return DayOf(schemas.UnixMicro(unixMicros)) }

// LocalDay returns the day of t in its own zone.
func LocalDay(t time.Time) Day { return Date(t.Date()) }

// ParseDay reads a day like 2024-12-31.
func ParseDay(text string) (Day, error) {
	t, err := time.Parse(time.DateOnly, text)
	return LocalDay(t), err
}

// Start returns the day's first moment in UTC.
func (d Day) Start() schemas.Time { return schemas.Unix(int64(d) * secondsPerDay) }

// Month returns the month that holds the day.
func (d Day) Month() Month { return LocalMonth(d.Start().Value()) }

// Format writes the day by a layout of package time.
func (d Day) Format(layout string) string { return d.Start().Value().Format(layout) }

func (d Day) String() string { return d.Format(time.DateOnly) }

// Month counts months from January of year 0.
type Month int

// LocalMonth returns the month of t in its own zone.
func LocalMonth(t time.Time) Month { return Month(t.Year()*12 + int(t.Month()) - 1) }

// ParseMonth reads a month as people type it: 2024-03, 2024-3, 2024/03, 2024.03 or 202403.
func ParseMonth(text string) (Month, error) {
	for _, layout := range []string{"2006-1", "2006/1", "2006.1", "200601"} {
		if t, err := time.Parse(layout, text); err == nil {
			return LocalMonth(t), nil
		}
	}
	return 0, fmt.Errorf("%q is not a month; write it as YYYY-MM", text)
}

// FirstDay returns the month's first day.
func (m Month) FirstDay() Day { return Date(int(m)/12, time.Month(m%12+1), 1) }

// LastDay returns the month's last day.
func (m Month) LastDay() Day { return (m + 1).FirstDay() - 1 }

// Days returns all days of the month.
func (m Month) Days() Days { return Days{m.FirstDay(), m.LastDay()} }

func (m Month) String() string { return fmt.Sprintf("%04d-%02d", m/12, m%12+1) }

// MarshalText has JSON write a month as 2024-03. Package gob still stores its number.
func (m Month) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads only what [Month.MarshalText] writes.
func (m *Month) UnmarshalText(text []byte) error {
	t, err := time.Parse("2006-01", string(text))
	*m = LocalMonth(t)
	return err
}
