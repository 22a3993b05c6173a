package site

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
)

var (
	dateColumns = []string{"from", "to"}
	// A spreadsheet adds midnight to a date whose cell is formatted as a time.
	datePattern = regexp.MustCompile(`^(\d{1,4})([-./]) ?(\d\d?)[-./] ?(\d{1,4})\.?(?:[ T](?:0?0:00(?::00)?|12:00(?::00)? AM))?$`)
	// Excel shows a typed date as 1-Apr-25.
	spelledLayouts = []string{
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "Monday, January 2, 2006",
	}
)

// dateOrder says whether a date such as 03/04/2025 begins with its day or its month.
type dateOrder struct{ dayFirst, monthFirst bool }

// readDays returns the days on which each row holds.
func (s *sheet) readDays() ([]calendar.Days, error) {
	order := s.dateOrder(dateColumns...)
	all := make([]calendar.Days, len(s.rows))
	for i, r := range s.rows {
		from, err := s.readDay(r, "from", order, calendar.AllDays.First)
		if err != nil {
			return nil, err
		}
		to, err := s.readDay(r, "to", order, calendar.AllDays.Last)
		if err != nil {
			return nil, err
		}
		if from > to {
			return nil, s.errorf(r.line, "from %s is after to %s, so the row holds on no day", s.cell(r, "from"), s.cell(r, "to"))
		}
		all[i] = calendar.Days{First: from, Last: to}
	}
	return all, nil
}

// dateOrder returns the orders that the dates in some columns prove.
func (s *sheet) dateOrder(columns ...string) (order dateOrder) {
	for _, r := range s.rows {
		for _, column := range columns {
			if parts := datePattern.FindStringSubmatch(s.cell(r, column)); parts != nil && parts[2] != "." && len(parts[1]) <= 2 {
				order.dayFirst = order.dayFirst || digits(parts[1]) > 12
				order.monthFirst = order.monthFirst || digits(parts[3]) > 12
			}
		}
	}
	return order
}

func digits(text string) int {
	n, _ := strconv.Atoi(text) // datePattern has checked it.
	return n
}

// fullYear takes a year of two digits. One that is far off in either century, as in 1/1/70 or
// 31-Dec-99, stands for "always": it is long past as a beginning, and far ahead as an end.
func fullYear(year int, column string) int {
	const firstFarYear = 69
	if year >= firstFarYear && column != "to" {
		return 1900 + year
	}
	return 2000 + year
}

func (s *sheet) readDay(r row, column string, order dateOrder, unset calendar.Day) (calendar.Day, error) {
	text := s.cell(r, column)
	if text == "" {
		return unset, nil
	}
	refuse := func(cause string) (calendar.Day, error) {
		return 0, s.errorf(r.line, "%s %q %s; write it as YYYY-MM-DD", column, text, cause)
	}
	for _, layout := range spelledLayouts {
		if date, err := time.Parse(layout, text); err == nil {
			if strings.HasSuffix(layout, "-06") {
				date = date.AddDate(fullYear(date.Year()%100, column)-date.Year(), 0, 0)
			}
			return calendar.LocalDay(date), nil
		}
	}
	parts := datePattern.FindStringSubmatch(text)
	if parts == nil {
		return refuse("is not a date")
	}
	day, month, year := digits(parts[1]), digits(parts[3]), digits(parts[4])
	// Spreadsheets write 3/15/25 and 15.03.25. With dashes, the year may as well come first.
	hasShortYear := len(parts[1]) <= 2 && len(parts[4]) == 2 && parts[2] != "-"
	if hasShortYear {
		year = fullYear(year, column)
	}
	switch {
	case len(parts[1]) == 4:
		year, day = day, year
	case len(parts[4]) != 4 && !hasShortYear:
		return refuse("has no year of four digits")
	case parts[2] == "." || day == month || day > 12:
	case month > 12 || order.monthFirst && !order.dayFirst:
		day, month = month, day
	case order.dayFirst == order.monthFirst:
		return refuse("could begin with the day or with the month")
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day || int(date.Month()) != month {
		return refuse("is not a day of the calendar")
	}
	return calendar.LocalDay(date), nil
}
