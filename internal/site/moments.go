package site

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

const daySeconds = 24 * 3600

// Moment is a time on the clock of whatever zone is asked about.
type Moment struct {
	Day calendar.Day
	// Seconds count from midnight, and are less than a day's.
	Seconds int
}

// In returns the moment in a zone.
func (m Moment) In(zone *time.Location) schemas.Time {
	if m.Seconds == 0 {
		return query.NewPeriod(calendar.Days{First: m.Day, Last: m.Day}, zone).From()
	}
	year, month, day := m.Day.Start().Value().Date()
	return schemas.TimeOf(time.Date(year, month, day, 0, 0, m.Seconds, 0, zone))
}

var timeOfDayPattern = regexp.MustCompile(`^(.*?\d\.?),?(?:\s+|T)(\d\d?):(\d\d)(?::(\d\d))?[\s\x{a0}\x{202f}]*([AaPp][Mm])?$`)

// timeOfDay is what follows the date in a cell.
type timeOfDay struct {
	seconds int
	// isGiven is false for a bare date, and isEmpty true for an empty cell.
	isGiven, isEmpty bool
}

// readMoments returns when each row begins, and the first moment at which it no longer holds. A bare
// date in to is all of that day. It takes the times of day out of the cells.
func (s *sheet) readMoments() (moments [][2]Moment, _ error) {
	times := make([][2]timeOfDay, len(s.rows))
	for i, r := range s.rows {
		for side, column := range dateColumns {
			var err error
			if times[i][side], err = s.cutTimeOfDay(r, column); err != nil {
				return nil, err
			}
		}
	}
	allDays, err := s.readDays()
	if err != nil {
		return nil, err
	}
	hasAny := func(is func(timeOfDay) bool) bool {
		return slices.ContainsFunc(times, func(row [2]timeOfDay) bool { return is(row[0]) || is(row[1]) })
	}
	hasTimes := hasAny(func(t timeOfDay) bool { return t.seconds != 0 })
	hasBareDates := hasAny(func(t timeOfDay) bool { return !t.isGiven && !t.isEmpty })
	for i, days := range allDays {
		from, to := times[i][0], times[i][1]
		until := Moment{Day: days.Last + 1}
		// A spreadsheet adds midnight to each bare date in a column that is formatted as a time.
		switch isMidnight := to.seconds == 0; {
		case !to.isGiven || to.seconds == daySeconds || isMidnight && (!hasTimes || days.First == days.Last):
		case isMidnight && from.seconds == 0 && !hasBareDates:
			return nil, s.errorf(s.rows[i].line, "to is at midnight, which could begin or end that day; "+
				"write the last whole day without a time, or with 24:00")
		default:
			until = Moment{days.Last, to.seconds}
		}
		begins := Moment{days.First + calendar.Day(from.seconds/daySeconds), from.seconds % daySeconds}
		if until.Day < begins.Day || until.Day == begins.Day && until.Seconds <= begins.Seconds {
			return nil, s.errorf(s.rows[i].line, "to is not after from, so the row holds at no time")
		}
		moments = append(moments, [2]Moment{begins, until})
	}
	return moments, nil
}

// cutTimeOfDay leaves only the date in a cell.
func (s *sheet) cutTimeOfDay(r row, column string) (timeOfDay, error) {
	text := s.cell(r, column)
	parts := timeOfDayPattern.FindStringSubmatch(text)
	if parts == nil {
		return timeOfDay{isEmpty: text == ""}, nil
	}
	hour, minute, second := digits(parts[2]), digits(parts[3]), digits(parts[4])
	isOnClock := minute < 60 && second < 60
	if half := strings.ToUpper(parts[5]); half != "" {
		isOnClock = isOnClock && hour >= 1 && hour <= 12
		hour %= 12
		if half == "PM" {
			hour += 12
		}
	}
	seconds := (hour*60+minute)*60 + second
	if !isOnClock || seconds > daySeconds {
		return timeOfDay{}, s.errorf(r.line, "%s %q has no time of day that a clock shows; write it as YYYY-MM-DD HH:MM", column, text)
	}
	r.cells[slices.Index(s.header.cells, column)] = parts[1]
	return timeOfDay{seconds: seconds, isGiven: true}, nil
}
