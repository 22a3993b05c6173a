package calendar

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Days is consecutive days, both ends included.
type Days struct{ First, Last Day }

var (
	// AllDays holds every day. Its ends stand for those that were left open.
	AllDays = Days{Date(1, time.January, 1), Date(9999, time.December, 31)}
	// NoDays holds none, and adds nothing in [Days.Including].
	NoDays = Days{AllDays.Last, AllDays.First}
)

var typedDay = regexp.MustCompile(`^\d{4}[-/.]\d\d?[-/.]\d\d?$`)

// ParseDays reads a day, a month, or one of the words today, yesterday, this-month and last-month.
func ParseDays(text string, today Day) (Days, error) {
	plain := strings.NewReplacer("/", "-", ".", "-", "_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(text)))
	switch plain {
	case "today":
		return Days{today, today}, nil
	case "yesterday":
		return Days{today - 1, today - 1}, nil
	case "this-month":
		return today.Month().Days(), nil
	case "last-month":
		return (today.Month() - 1).Days(), nil
	}
	if month, err := ParseMonth(plain); err == nil && month.FirstDay() >= 0 {
		return month.Days(), nil
	}
	if date, err := time.Parse("2006-1-2", plain); err == nil && date.Unix() >= 0 {
		return Days{LocalDay(date), LocalDay(date)}, nil
	}
	if typedDay.MatchString(plain) {
		month, err := ParseMonth(plain[:strings.LastIndex(plain, "-")])
		if err == nil && month.FirstDay() >= 0 {
			return NoDays, fmt.Errorf("%q is not a day of the calendar; that month ends on %s", text, month.LastDay())
		}
	}
	return NoDays, fmt.Errorf("%q is not a day or a month since 1970; write it as 2025-03 or 2025-03-31, "+
		"or as today, yesterday, this-month or last-month", text)
}

// Holds reports whether day is among the days.
func (d Days) Holds(day Day) bool { return d.First <= day && day <= d.Last }

// Count returns how many days there are.
func (d Days) Count() int { return max(int(d.Last-d.First)+1, 0) }

// Including returns the fewest consecutive days that hold d and other.
func (d Days) Including(other Days) Days {
	return Days{min(d.First, other.First), max(d.Last, other.Last)}
}

// Overlap returns the days that are in both. There may be none.
func (d Days) Overlap(other Days) Days {
	return Days{max(d.First, other.First), min(d.Last, other.Last)}
}

// WholeMonths returns all days of the months that d touches.
func (d Days) WholeMonths() Days { return Days{d.First.Month().FirstDay(), d.Last.Month().LastDay()} }

// Previous returns as many months before d if it is whole months, and else as many days.
func (d Days) Previous() Days {
	if d == d.WholeMonths() {
		months := d.Last.Month() - d.First.Month() + 1
		return Days{(d.First.Month() - months).FirstDay(), d.First - 1}
	}
	return Days{d.First - Day(d.Count()), d.First - 1}
}
