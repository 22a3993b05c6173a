package slurm

import (
	"fmt"
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
)

// DateReader reads times in any spelling. It learns from the head of a log whether 03/04/2024 is in March.
type DateReader struct {
	head                       string
	sawDayFirst, sawMonthFirst bool
}

// NewDateReader returns a reader for the log that starts with head.
func NewDateReader(head string) DateReader { return DateReader{head: head} }

// Read reads what Slurm, SLURM_TIME_FORMAT or a spreadsheet made of a time. It returns the
// zero stamp for other text, and an error for a time that could mean several.
func (r *DateReader) Read(text string, logClock *clock.Clock) (clock.Stamp, error) {
	if stamp, ok := clock.ParseUnix(text); ok {
		return stamp, nil
	}
	date, ok := clock.ParseDate(text)
	if !ok {
		return clock.Stamp{}, nil
	}
	if date.Swappable && date.Day != date.Month {
		dayFirst, known := r.dayFirst(date)
		if !known {
			return date.Stamp, fmt.Errorf("day and month cannot be told apart in %q: write dates as 2024-03-04T09:05:00, "+
				"which Slurm does unless SLURM_TIME_FORMAT is set or a spreadsheet saves the file", text)
		}
		if dayFirst {
			date.Day, date.Month = date.Month, date.Day
		}
	}
	if date.Abbreviation != "" && !date.Exact {
		return logClock.Exact(date)
	}
	return date.Stamp, nil
}

func (r *DateReader) dayFirst(date clock.Date) (dayFirst, known bool) {
	r.study()
	dayFirst = r.sawDayFirst || date.Month > 12
	return dayFirst, dayFirst != (r.sawMonthFirst || date.Day > 12)
}

// study looks once at each date in the head that has a time of day after it.
func (r *DateReader) study() {
	inDate := func(c byte) bool { return c-'0' <= 9 || c == '/' || c == '.' || c == '-' }
	for text := r.head; ; {
		blank := strings.IndexAny(text, " T")
		if blank < 0 {
			break
		}
		from, hourEnd := blank, blank+1+CountDigits(text[blank+1:])
		for from > 0 && inDate(text[from-1]) {
			from--
		}
		if date, ok := clock.ParseDate(text[from:min(len(text), hourEnd+len(":00"))]); ok && date.Swappable {
			r.sawDayFirst = r.sawDayFirst || date.Month > 12
			r.sawMonthFirst = r.sawMonthFirst || date.Day > 12
		}
		text = text[blank+1:]
	}
	r.head = ""
}
