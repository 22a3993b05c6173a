package sacct

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// delimitersIn returns what may part line into that many fields, longest first. An
// id or a time ends in a digit, and one of the two has a delimiter after it.
func delimitersIn(line string, fields int) (delimiters []string) {
	const numbersTried = 16
	rest := line
	for range numbersTried {
		digit := strings.IndexAny(rest, "0123456789")
		if digit < 0 {
			break
		}
		rest = rest[digit:]
		rest = rest[slurm.CountDigits(rest):]
		for length := 1; length <= min(len(rest), maxDelimiterBytes) && strings.Count(line, rest[:length]) >= fields-1; length++ {
			if mayDelimit(rest[:length], line) && !slices.Contains(delimiters, rest[:length]) {
				delimiters = append(delimiters, rest[:length])
			}
		}
	}
	slices.SortStableFunc(delimiters, func(a, b string) int { return len(b) - len(a) })
	return delimiters
}

func mayDelimit(delimiter, line string) bool {
	const fewestOfAWord = 3
	switch {
	case record.Trim(delimiter) == "":
		return !strings.Contains(line, "  ") // Several blanks are the padding of fixed width.
	case strings.ContainsFunc(delimiter, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }):
		// It could be the values that the user's columns leave out.
		return strings.Count(line, delimiter) >= fewestOfAWord && utf8.ValidString(delimiter)
	}
	return utf8.ValidString(delimiter)
}

// guessDelimiter returns a layout of the user's columns with any delimiter, or nil.
func (p *parser) guessDelimiter(line string) *layout {
	names := p.options.SacctColumns
	if len(names) < 2 || !mayHoldTime(line) {
		return nil
	}
	delimiters := delimitersIn(line, len(names))
	if len(delimiters) == 0 {
		return nil
	}
	columns, err := namedColumns(names)
	if err != nil {
		return nil
	}
	for _, delimiter := range delimiters {
		for _, l := range layoutsWith(columns, strings.Clone(delimiter)) {
			if l.check() == nil && p.row.cutStrictly(l, line) == fits && slices.ContainsFunc(p.row.values, slurm.IsTime) {
				return l
			}
		}
	}
	return nil
}

// mayHoldTime looks for the digits around a colon, or the ten of a Unix time.
func mayHoldTime(line string) bool {
	const unixDigits = 10
	for at := 0; at < len(line); at++ {
		digits := slurm.CountDigits(line[at:])
		at += digits
		if digits >= unixDigits || digits > 0 && strings.HasPrefix(line[at:], ":") && slurm.CountDigits(line[at+1:]) > 0 {
			return true
		}
	}
	return false
}
