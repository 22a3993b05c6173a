package slurm

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/schemas"
)

const mebibyte = 1 << 20

// ParseCount reads 12, 2K (2048), or the range 1-4, which counts as its minimum.
func ParseCount(text string) schemas.Int {
	value, rest, ok := quantity.CutNumber(text)
	if ok && (rest == "" || rest[0] == '-' && IsNumber(rest[1:])) {
		return schemas.IntOf(value)
	}
	return quantity.Size(text, 1)
}

// ParseDuration reads [D-]HH:MM:SS or MM:SS, with any fraction, as seconds. It also
// reads "1 days 02:03:04", as pandas and Python write them.
func ParseDuration(text string) schemas.Float {
	const longest = 1e12
	var days int64
	total, rest, ok := quantity.CutNumber(text)
	if ok && rest != "" && rest[0] == ' ' {
		return parseSpelledDays(total, rest)
	}
	hasDays := ok && rest != "" && rest[0] == '-'
	if hasDays {
		days = total
		total, rest, ok = quantity.CutNumber(rest[1:])
	}
	colons := 0
	for ; ok && len(rest) >= 3 && rest[0] == ':' && colons < 2; colons++ {
		tens, ones := rest[1]-'0', rest[2]-'0'
		ok = tens <= 5 && ones <= 9 && total < longest
		total, rest = total*60+int64(tens*10+ones), rest[3:]
	}
	numerator, denominator, rest := quantity.CutFraction(rest)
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
	status, rest, ok := quantity.CutNumber(text)
	if !ok || rest == "" || rest[0] != ':' {
		return 0, 0, false
	}
	signal, rest, ok = quantity.CutNumber(rest[1:])
	return status, signal, ok && rest == ""
}
