// Package calendar numbers the UTC days and months by which a lake is divided.
package calendar

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/joblake/joblake/schemas"
)

const secondsPerDay = 86400

// Day counts days from 1970-01-01.
type Day int

// DayOf returns the day of t.
func DayOf(t schemas.Time) Day { return Day(t.Unix() / secondsPerDay) }

// ParseDay reads a day like 2024-12-31.
func ParseDay(text string) (Day, error) {
	t, err := time.Parse(time.DateOnly, text)
	return DayOf(schemas.TimeOf(t)), err
}

// Start returns the day's first moment.
func (d Day) Start() schemas.Time { return schemas.Unix(int64(d) * secondsPerDay) }

// Month returns the month that holds the day.
func (d Day) Month() Month {
	year, month, _ := d.Start().Value().Date()
	return Month(year*12 + int(month) - 1)
}

func (d Day) String() string { return d.Start().Value().Format(time.DateOnly) }

// Month counts months from January of year 0.
type Month int

// ParseMonth reads a month like 2024-12.
func ParseMonth(text string) (Month, error) {
	for _, layout := range []string{"2006-1", "2006/1", "2006.1", "200601"} {
		if t, err := time.Parse(layout, text); err == nil {
			return Month(t.Year()*12 + int(t.Month()) - 1), nil
		}
	}
	return 0, fmt.Errorf("%q is not a month; write it as YYYY-MM", text)
}

// FirstDay returns the month's first day.
func (m Month) FirstDay() Day {
	return DayOf(schemas.TimeOf(time.Date(int(m)/12, time.Month(m%12+1), 1, 0, 0, 0, 0, time.UTC)))
}

// LastDay returns the month's last day.
func (m Month) LastDay() Day { return (m + 1).FirstDay() - 1 }

func (m Month) String() string { return fmt.Sprintf("%04d-%02d", m/12, m%12+1) }

// Window is consecutive months, both ends included.
type Window struct{ From, To Month }

// Always is the window that holds every month.
var Always = Window{From: 0, To: math.MaxInt16}

// Never is the window that holds no month.
var Never = Window{From: math.MaxInt16, To: 0}

// ParseWindow reads the first and last month of a window. Either may be empty.
func ParseWindow(from, to string) (Window, error) {
	parse := func(text string, unset Month) (Month, error) {
		if text == "" {
			return unset, nil
		}
		return ParseMonth(text)
	}
	first, fromErr := parse(from, Always.From)
	last, toErr := parse(to, Always.To)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return Window{}, err
	}
	if last < first {
		return Window{}, fmt.Errorf("--from %s is after --to %s", from, to)
	}
	return Window{first, last}, nil
}

// Holds reports whether month is in the window.
func (w Window) Holds(month Month) bool { return w.From <= month && month <= w.To }

// DayOfMicros returns the day of a time in Unix microseconds.
func DayOfMicros(unixMicros int64) Day { return DayOf(schemas.UnixMicro(unixMicros)) }

// Including returns the smallest window that holds w and month.
func (w Window) Including(month Month) Window { return Window{min(w.From, month), max(w.To, month)} }

// Overlap returns the months that are in both windows. There may be none.
func (w Window) Overlap(other Window) Window {
	return Window{max(w.From, other.From), min(w.To, other.To)}
}
