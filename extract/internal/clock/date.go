package clock

import (
	"strconv"
	"strings"
	"time"
)

// Date is a time as date(1), strftime or a spreadsheet spells it.
type Date struct {
	Stamp
	// Abbreviation names the zone, as in SAST. It may be empty.
	Abbreviation string
	// Swappable says that the month and day were two leading numbers, as in
	// 03/04/2024. They have been read in that order.
	Swappable bool
}

// ParseDate reads text that is a date with a time of day, and nothing else. The
// parts may come in any usual order, with English names, a 12-hour clock, an
// offset or a zone's abbreviation. The year is 0 if text gives none.
func ParseDate(text string) (Date, bool) {
	const shortest, longest = len("1/2/06 3:04"), 64
	if len(text) < shortest || len(text) > longest {
		return Date{}, false
	}
	// Some locales put a narrow blank before AM and PM.
	text = strings.ReplaceAll(text, "\u202f", " ")
	var reader dateReader
	if stamp, rest, ok := Cut(text); ok && stamp.Year != 0 {
		reader.Stamp = stamp
		reader.hasTime = true
		text = rest
	}
	for text != "" {
		var word string
		word, text, _ = strings.Cut(text, " ")
		word = strings.TrimSuffix(strings.TrimSuffix(word, ","), ".")
		if word != "" && !reader.read(word) {
			return Date{}, false
		}
	}
	return reader.Date, reader.hasTime && reader.Month > 0 && reader.Day > 0
}

type dateReader struct {
	Date
	hasTime bool
}

func (r *dateReader) read(word string) bool {
	switch {
	case word[0] == '+' || word[0] == '-':
		return r.hasTime && r.cutOffset(word) == ""
	case word[0]-'0' > 9:
		return r.readName(word)
	case strings.Contains(word, ":"):
		if day, timeOfDay, joined := strings.Cut(word, "T"); joined {
			return r.readCalendarDay(day) && r.readTimeOfDay(timeOfDay)
		}
		return r.readTimeOfDay(word)
	case strings.ContainsAny(word, "/-."):
		return r.readCalendarDay(word)
	case len(word) == 4 && r.Year == 0:
		r.Year = number(word)
		return r.Year > 0
	case len(word) <= 2 && r.Day == 0:
		r.Day = number(word)
		return r.Day > 0
	}
	return false
}

func (r *dateReader) readName(word string) bool {
	if month := monthNumber(word); month > 0 && r.Month == 0 {
		r.Month = month
		return true
	}
	switch {
	case word == "at" || isWeekday(word):
	case !r.hasTime:
		return false
	case strings.EqualFold(word, "AM"):
		r.Hour %= 12
	case strings.EqualFold(word, "PM"):
		r.Hour = r.Hour%12 + 12
	case r.Abbreviation == "" && isAbbreviation(word):
		r.Abbreviation = word
	default:
		return false
	}
	return true
}

// readTimeOfDay reads 9:05 or 09:05:00, with any fraction and offset.
func (r *dateReader) readTimeOfDay(word string) bool {
	hour, rest, _ := strings.Cut(word, ":")
	if r.hasTime || len(hour) > 2 || len(rest) < 2 {
		return false
	}
	r.hasTime = true
	r.Hour = number(hour)
	r.Minute = twoDigits(rest)
	rest = rest[2:]
	if len(rest) >= 3 && rest[0] == ':' {
		r.Second, rest = twoDigits(rest[1:]), r.cutFraction(rest[3:])
	}
	rest = r.cutOffset(rest)
	return r.Hour|r.Minute|r.Second >= 0 && (rest == "" || r.readName(rest))
}

// readCalendarDay reads 2024-03-04, 04-Mar-2024 or 03/04/24, with any of the
// three separators.
func (r *dateReader) readCalendarDay(word string) bool {
	at := strings.IndexAny(word, "/-.")
	if at < 0 || r.Day != 0 {
		return false
	}
	first := word[:at]
	second, third, _ := strings.Cut(word[at+1:], word[at:at+1])
	month := monthNumber(second)
	if len(first) == 4 {
		r.Year = number(first)
		r.Month = max(month, number(second))
		r.Day = number(third)
		return r.Year > 0
	}
	r.Month, r.Day = month, number(first)
	if month < 0 {
		r.Month = number(first)
		r.Day = number(second)
		r.Swappable = true
	}
	r.Year = number(third)
	if len(third) == 2 && r.Year >= 0 {
		r.Year += 2000
	}
	return r.Year >= 1000
}

// monthNumber returns 1 for Jan or January, and -1 for what is not a month.
func monthNumber(word string) int {
	at := nameIndex(word, "jan feb mar apr may jun jul aug sep oct nov dec")
	if at >= 0 && abbreviates(word, time.Month(at+1).String()) {
		return at + 1
	}
	return -1
}

func isWeekday(word string) bool {
	at := nameIndex(word, "sun mon tue wed thu fri sat")
	return at >= 0 && abbreviates(word, time.Weekday(at).String())
}

// nameIndex finds word's first three letters among short names, or returns -1.
func nameIndex(word, names string) int {
	for at := 0; at < len(names) && len(word) >= 3; at += len("jan ") {
		if word[0]|0x20 == names[at] && word[1]|0x20 == names[at+1] && word[2]|0x20 == names[at+2] {
			return at / len("jan ")
		}
	}
	return -1
}

func abbreviates(word, name string) bool {
	return len(word) <= len(name) && strings.EqualFold(word[3:], name[3:len(word)])
}

func isAbbreviation(word string) bool {
	return len(word) >= 3 && len(word) <= 5 && word[0] >= 'A' && word[0] <= 'Z' &&
		(word[len(word)-1] == 'T' || zoneMeanings[word] != nil)
}

// number returns the value of up to four digits, or -1.
func number(text string) int {
	if text == "" || len(text) > 4 || text[0]-'0' > 9 {
		return -1
	}
	value, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return value
}
