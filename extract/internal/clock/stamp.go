package clock

import (
	"strconv"
	"time"
)

// Stamp is a time as a log spells it.
type Stamp struct {
	Year                 int // 0 if the log gives none
	Month, Day           int
	Hour, Minute, Second int
	Micros               int
	// Exact says that the log gave a Z, an offset or Unix time, so that the
	// fields above lie OffsetSeconds east of UTC. Otherwise they are local.
	Exact         bool
	OffsetSeconds int
}

// Cut reads the time that text starts with: 2026-12-25T11:25:53, with a blank
// for the T or slashes for the dashes, or the yearless 12/25 11:25:53. Either
// may add a fraction, and then a Z or an offset.
func Cut(text string) (stamp Stamp, rest string, ok bool) {
	const datedLength, yearlessLength = len("2026-12-25T11:25:53"), len("12/25 11:25:53")
	switch {
	case len(text) >= datedLength && text[4] == text[7] && (text[4] == '-' || text[4] == '/'):
		century, year := twoDigits(text), twoDigits(text[2:])
		if century < 1 || year < 0 {
			return Stamp{}, text, false
		}
		stamp.Year, rest = century*100+year, text[5:]
	case len(text) >= yearlessLength && text[2] == '/':
		rest = text
	default:
		return Stamp{}, text, false
	}
	stamp.Month, stamp.Day = twoDigits(rest), twoDigits(rest[3:])
	stamp.Hour = twoDigits(rest[6:])
	stamp.Minute = twoDigits(rest[9:])
	stamp.Second = twoDigits(rest[12:])
	if rest[5] != 'T' && rest[5] != ' ' || rest[8] != ':' || rest[11] != ':' ||
		stamp.Month|stamp.Day|stamp.Hour|stamp.Minute|stamp.Second < 0 {
		return Stamp{}, text, false
	}
	rest = rest[yearlessLength:]
	if rest != "" && rest[0] != ' ' {
		rest = stamp.cutOffset(stamp.cutFraction(rest))
	}
	return stamp, rest, true
}

// ParseUnix reads Unix time in seconds. It takes only nine or ten digits, the
// years 1973 to 2286, so that a count or a 0 for "unset" is not a time.
func ParseUnix(text string) (Stamp, bool) {
	if len(text) != 9 && len(text) != 10 {
		return Stamp{}, false
	}
	seconds, err := strconv.ParseUint(text, 10, 63)
	if err != nil || text[0] == '0' {
		return Stamp{}, false
	}
	return stampOf(time.Unix(int64(seconds), 0).UTC(), true), true
}

// stampOf returns the fields of t, and with exact also its offset.
func stampOf(t time.Time, exact bool) Stamp {
	year, month, day := t.Date()
	stamp := Stamp{Year: year, Month: int(month), Day: day, Micros: t.Nanosecond() / 1000, Exact: exact}
	stamp.Hour, stamp.Minute, stamp.Second = t.Clock()
	if exact {
		_, stamp.OffsetSeconds = t.Zone()
	}
	return stamp
}

func (s *Stamp) cutFraction(text string) string {
	if len(text) < 2 || text[0] != '.' || text[1]-'0' > 9 {
		return text
	}
	text = text[1:]
	for scale := 100_000; text != "" && text[0]-'0' <= 9; scale, text = scale/10, text[1:] {
		s.Micros += int(text[0]-'0') * scale
	}
	return text
}

// cutOffset reads Z, +02, +0200 or +02:00.
func (s *Stamp) cutOffset(text string) string {
	if text != "" && text[0] == 'Z' {
		s.Exact = true
		return text[1:]
	}
	if len(text) < 3 || text[0] != '+' && text[0] != '-' {
		return text
	}
	hours := twoDigits(text[1:])
	minutes := 0
	rest := text[3:]
	if len(rest) >= 3 && rest[0] == ':' {
		minutes, rest = twoDigits(rest[1:]), rest[3:]
	} else if len(rest) >= 2 && twoDigits(rest) >= 0 {
		minutes, rest = twoDigits(rest), rest[2:]
	}
	if hours < 0 || hours > 14 || minutes < 0 || minutes > 59 {
		return text
	}
	s.Exact, s.OffsetSeconds = true, hours*3600+minutes*60
	if text[0] == '-' {
		s.OffsetSeconds = -s.OffsetSeconds
	}
	return rest
}

// twoDigits returns the number in text's first two bytes, or -1.
func twoDigits(text string) int {
	tens, ones := text[0]-'0', text[1]-'0'
	if tens > 9 || ones > 9 {
		return -1
	}
	return int(tens)*10 + int(ones)
}

// daysBefore[m] is the days before month m+1 in a year that is not a leap year.
var daysBefore = [13]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

func isLeap(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

// dayOfYear counts from 0. It is false if the year has no such date.
func (s *Stamp) dayOfYear(leap bool) (int, bool) {
	if s.Month < 1 || s.Month > 12 || s.Day < 1 {
		return 0, false
	}
	first, next := daysBefore[s.Month-1], daysBefore[s.Month]
	if leap && s.Month >= 2 {
		next++
		if s.Month > 2 {
			first++
		}
	}
	return first + s.Day - 1, first+s.Day <= next
}

// wallSeconds reads the stamp as if it were UTC. Unlike time.Date, it refuses
// 30 February instead of moving on to March.
func (s *Stamp) wallSeconds() (int64, bool) {
	const daysFromYearOneTo1970 = 719162
	day, ok := s.dayOfYear(isLeap(s.Year))
	if !ok || s.Year < 1 || s.Hour > 23 || s.Minute > 59 || s.Second > 60 {
		return 0, false
	}
	past := s.Year - 1
	day += past*365 + past/4 - past/100 + past/400 - daysFromYearOneTo1970
	return int64(day)*secondsPerDay + int64(s.Hour*3600+s.Minute*60+s.Second), true
}
