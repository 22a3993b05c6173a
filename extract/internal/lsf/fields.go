package lsf

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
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

// word reads a string that has no quotes.
func (f *fields) word() {
	length := strings.IndexByte(f.rest, ' ')
	if length < 0 || f.atText() {
		length = 0
	}
	f.advance(length)
}
