package slurm

import (
	"math"
	"strings"

	"github.com/joblake/joblake/schemas"
)

const (
	mebibyte = 1 << 20

	// maxDigits keeps a number within an int64.
	maxDigits = 18
)

var unitBytes = [256]int64{
	'K': 1 << 10, 'M': 1 << 20, 'G': 1 << 30, 'T': 1 << 40, 'P': 1 << 50,
	'k': 1 << 10, 'm': 1 << 20, 'g': 1 << 30, 't': 1 << 40, 'p': 1 << 50,
}

// cutNumber reads the digits that text starts with.
func cutNumber(text string) (value int64, rest string, ok bool) {
	digits := 0
	for ; digits < len(text) && text[digits]-'0' <= 9; digits++ {
		value = value*10 + int64(text[digits]-'0')
	}
	return value, text[digits:], digits > 0 && digits <= maxDigits
}

// cutFraction reads the ".25" that text may start with, as 25 and 100.
func cutFraction(text string) (numerator, denominator int64, rest string) {
	if len(text) < 2 || text[0] != '.' || text[1]-'0' > 9 {
		return 0, 1, text
	}
	for denominator, rest = 1, text[1:]; rest != "" && rest[0]-'0' <= 9; rest = rest[1:] {
		if denominator < 1e6 {
			numerator, denominator = numerator*10+int64(rest[0]-'0'), denominator*10
		}
	}
	return numerator, denominator, rest
}

// ParseNumber reads text that is only digits.
func ParseNumber(text string) schemas.Int {
	if value, rest, ok := cutNumber(text); ok && rest == "" {
		return schemas.IntOf(value)
	}
	return schemas.Int{}
}

// ParseCount reads 12, 2K (2048), or the range 1-4, which counts as its minimum.
func ParseCount(text string) schemas.Int {
	value, rest, ok := cutNumber(text)
	if ok && (rest == "" || rest[0] == '-' && IsNumber(rest[1:])) {
		return schemas.IntOf(value)
	}
	return ParseSize(text, 1)
}

// ParseSize reads a size such as 62.50G, in powers of 1024. A number without a
// unit is multiplied by bareUnit.
func ParseSize(text string, bareUnit int64) schemas.Int {
	whole, rest, ok := cutNumber(text)
	numerator, denominator, rest := cutFraction(rest)
	unit := bareUnit
	if rest != "" {
		unit = unitBytes[rest[0]]
	}
	if !ok || unit == 0 || len(rest) > 1 || float64(whole+1)*float64(unit) >= math.MaxInt64 {
		return schemas.Int{}
	}
	if numerator == 0 {
		return schemas.IntOf(whole * unit)
	}
	return schemas.IntOf(whole*unit + int64(float64(numerator)*float64(unit)/float64(denominator)+0.5))
}

// ParseDuration reads [D-]HH:MM:SS or MM:SS, with any fraction, as seconds. It also
// reads "1 days 02:03:04", as pandas and Python write them.
func ParseDuration(text string) schemas.Float {
	const longest = 1e12
	var days int64
	total, rest, ok := cutNumber(text)
	if ok && rest != "" && rest[0] == ' ' {
		return parseSpelledDays(total, rest)
	}
	hasDays := ok && rest != "" && rest[0] == '-'
	if hasDays {
		days = total
		total, rest, ok = cutNumber(rest[1:])
	}
	colons := 0
	for ; ok && len(rest) >= 3 && rest[0] == ':' && colons < 2; colons++ {
		tens, ones := rest[1]-'0', rest[2]-'0'
		ok = tens <= 5 && ones <= 9 && total < longest
		total, rest = total*60+int64(tens*10+ones), rest[3:]
	}
	numerator, denominator, rest := cutFraction(rest)
	if !ok || rest != "" || colons == 0 || hasDays && colons != 2 || days >= longest {
		return schemas.Float{}
	}
	return schemas.FloatOf((float64(days*86400+total)*float64(denominator) + float64(numerator)) / float64(denominator))
}

// parseSpelledDays reads what follows a number of days: " days", " days 02:03:04" or " day, 2:03:04".
func parseSpelledDays(days int64, rest string) schemas.Float {
	rest, ok := strings.CutPrefix(rest, " day")
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "s"), ",")
	seconds := schemas.FloatOf(0)
	if rest != "" {
		ok = ok && rest[0] == ' ' && strings.Count(rest, ":") == 2 && !strings.ContainsAny(rest[1:], " -")
	}
	if ok && rest != "" {
		seconds = ParseDuration(rest[1:])
	}
	if !ok || !seconds.Valid() {
		return schemas.Float{}
	}
	return schemas.FloatOf(float64(days)*86400 + seconds.Value())
}

// IsNoLimit reports whether text is a word that Slurm prints for a duration.
func IsNoLimit(text string) bool {
	return strings.EqualFold(text, "UNLIMITED") || strings.EqualFold(text, "Partition_Limit") ||
		strings.EqualFold(text, "INVALID")
}

// ParseExit reads status:signal.
func ParseExit(text string) (status, signal int64, ok bool) {
	status, rest, ok := cutNumber(text)
	if !ok || rest == "" || rest[0] != ':' {
		return 0, 0, false
	}
	signal, rest, ok = cutNumber(rest[1:])
	return status, signal, ok && rest == ""
}

// positive returns NULL for the zero that Slurm prints when it does not know.
func positive(n schemas.Int) schemas.Int {
	if n.Value() > 0 {
		return n
	}
	return schemas.Int{}
}

// product is NULL if either factor is, or if it is too large to hold.
func product(a, b schemas.Int) schemas.Int {
	if !a.Valid() || !b.Valid() || float64(a.Value())*float64(b.Value()) >= math.MaxInt64 {
		return schemas.Int{}
	}
	return schemas.IntOf(a.Value() * b.Value())
}

func firstValid(a, b schemas.Int) schemas.Int {
	if a.Valid() {
		return a
	}
	return b
}
