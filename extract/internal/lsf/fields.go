package lsf

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// fields reads a line from left to right. From the first field that is not of the
// kind asked for, all are empty or 0, and isBroken is set.
type fields struct {
	rest     string
	isBroken bool
}

// advance moves past a field of this length, which blanks or the line's end must follow.
func (f *fields) advance(length int) bool {
	end := length
	for end < len(f.rest) && f.rest[end] == ' ' {
		end++
	}
	if length == 0 || end == length && end < len(f.rest) {
		f.fail()
		return false
	}
	f.rest = f.rest[end:]
	return true
}

func (f *fields) fail() { f.rest, f.isBroken = "", true }

func (f *fields) atText() bool { return f.rest != "" && f.rest[0] == '"' }

// text reads a string in quotes, within which a quote is doubled.
func (f *fields) text() string {
	line := f.rest
	if len(line) > 3 && line[:3] == `"" ` && line[3] != ' ' {
		f.rest = line[3:]
		return ""
	}
	if !f.atText() {
		f.fail()
		return ""
	}
	for end, hasQuotes := 1, false; ; end, hasQuotes = end+2, true {
		length := strings.IndexByte(line[end:], '"')
		if length < 0 {
			f.fail()
			return ""
		}
		end += length
		switch {
		case end+1 < len(line) && line[end+1] == '"':
		case !f.advance(end + 1):
			return ""
		case hasQuotes:
			return strings.ReplaceAll(line[1:end], `""`, `"`)
		default:
			return line[1:end]
		}
	}
}

// number reads the text of a number, which may have a sign and a fraction.
func (f *fields) number() string {
	line, length := f.rest, 0
	for length < len(line) && (line[length]-'0' <= 9 || line[length] == '-' || line[length] == '.') {
		length++
	}
	if !f.advance(length) {
		return ""
	}
	return line[:length]
}

// integer reads a whole number, and returns its text too.
func (f *fields) integer() (value int64, text string) {
	line := f.rest
	digits, isNegative := strings.CutPrefix(line, "-")
	value, rest, ok := quantity.CutNumber(digits)
	length := len(line) - len(rest)
	switch {
	case !ok:
		f.fail()
		return 0, ""
	case !f.advance(length):
		return 0, ""
	case isNegative:
		return -value, line[:length]
	default:
		return value, line[:length]
	}
}

// whole reads a whole number that another field must follow, since it may
// otherwise have lost digits.
func (f *fields) whole() int64 {
	value, _ := f.integer()
	if f.rest == "" {
		f.fail()
		return 0
	}
	return value
}

// skipValue moves past a field that is in quotes in some records, and bare in others.
func (f *fields) skipValue() {
	if f.atText() {
		f.text()
	} else {
		f.advance(max(0, strings.IndexByte(f.rest, ' ')))
	}
}

// hosts reads a count and that many hosts into list. It returns their slots, or NULL
// if there are none or the list is broken.
func (f *fields) hosts(list *accounting.Hosts) schemas.Int {
	list.Reset()
	var slots int64
	for count := f.whole(); count > 0 && !f.isBroken; count-- {
		slots += AddHost(list, f.text())
	}
	if f.isBroken {
		return schemas.Int{}
	}
	return quantity.Positive(schemas.IntOf(slots))
}

// AddHost adds an entry such as kelp01 or 16*kelp01 to list, and returns its slots.
func AddHost(list *accounting.Hosts, entry string) (slots int64) {
	if times, rest, ok := quantity.CutNumber(entry); ok && strings.HasPrefix(rest, "*") {
		list.Add(rest[1:])
		return min(times, record.ImpossibleCount)
	}
	list.Add(entry)
	return 1
}
