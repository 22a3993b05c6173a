// Package words puts figures the way people say them. An unknown figure is
// [Unknown], never 0.
package words

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/joblake/joblake/schemas"
)

// Unknown stands in for a value that the logs do not give.
const Unknown = "–"

type unit struct {
	seconds     int64
	short, long string
}

var units = []unit{{86400, "d", "day"}, {3600, "h", "hour"}, {60, "m", "minute"}, {1, "s", "second"}}

// Duration returns the two largest units of a duration, as in "9d 4h".
func Duration(seconds schemas.Float) string {
	return duration(seconds, func(n int64, u unit) string { return fmt.Sprint(n, u.short) })
}

// Span is [LongDuration] for a length of time that the program itself has set.
func Span(length time.Duration) string {
	if length > 0 && length < time.Second {
		return length.String()
	}
	return LongDuration(schemas.FloatOf(length.Seconds()))
}

// LongDuration is [Duration] for sentences, as in "9 days 4 hours".
func LongDuration(seconds schemas.Float) string {
	return duration(seconds, func(n int64, u unit) string { return Count(n, u.long) })
}

func duration(seconds schemas.Float, spell func(int64, unit) string) string {
	if !seconds.Valid() {
		return Unknown
	}
	whole, rest := int64(math.Round(seconds.Value())), units
	for len(rest) > 1 && whole < rest[0].seconds {
		rest = rest[1:]
	}
	text := spell(whole/rest[0].seconds, rest[0])
	if len(rest) > 1 {
		if minor := whole % rest[0].seconds / rest[1].seconds; minor > 0 {
			text += " " + spell(minor, rest[1])
		}
	}
	return text
}

// Count returns a number with its noun, as in "1 job" and "1,200 jobs".
func Count[N int | int64](n N, noun string) string {
	return Comma(n) + " " + Plural(n, noun, english.PluralWord(2, noun, ""))
}

// Plural returns the form that goes with a number, as in Plural(n, "is", "are").
func Plural[N int | int64](n N, one, other string) string {
	if n == 1 {
		return one
	}
	return other
}

// Comma returns a whole number with commas.
func Comma[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Times returns "once", "twice" or "8 times".
func Times(n int64) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	default:
		return Count(n, "time")
	}
}

// Number is [Comma] for a number that may be unknown.
func Number(n schemas.Int) string {
	if !n.Valid() {
		return Unknown
	}
	return humanize.Comma(n.Value())
}

// Bytes returns a size in binary units, as schedulers count them.
func Bytes(n schemas.Int) string {
	if !n.Valid() || n.Value() < 0 {
		return Unknown
	}
	if n.Value() < 1024 {
		return fmt.Sprint(n.Value(), " B")
	}
	return humanize.IBytesN(uint64(n.Value()), 3)
}

// Hours returns seconds as a number of hours, with fewer decimals as it grows.
func Hours(seconds schemas.Float) string {
	hours := seconds.Value() / 3600
	switch {
	case !seconds.Valid():
		return Unknown
	case hours < 0:
		return "-" + strings.TrimPrefix(Hours(schemas.FloatOf(-seconds.Value())), "<")
	case hours == 0 || hours >= 100:
		return humanize.Commaf(math.Round(hours))
	case hours >= 1:
		return fmt.Sprintf("%.1f", hours)
	case hours >= 0.005:
		return fmt.Sprintf("%.2f", hours)
	default:
		return "<0.01"
	}
}

// TwoPlaces returns an amount of money or of hours, as in "1,200.50".
func TwoPlaces(amount schemas.Float) string {
	if !amount.Valid() {
		return Unknown
	}
	return humanize.FormatFloat("#,###.##", amount.Value())
}

// Energy returns joules as watt hours, as in "1.2 MWh".
func Energy(joules schemas.Float) string {
	if !joules.Valid() {
		return Unknown
	}
	return humanize.SIWithDigits(joules.Value()/3600, 1, "Wh")
}

// Percent returns a ratio as a percentage. One that is not 0 never shows as 0%, nor one below 1 as 100%.
func Percent(ratio schemas.Float) string {
	percent := ratio.Value() * 100
	switch {
	case !ratio.Valid():
		return Unknown
	case percent >= 99.5 && percent < 100-1e-6:
		return ">99%"
	case percent == 0 || percent >= 10:
		return fmt.Sprintf("%.0f%%", percent)
	case percent >= 0.05:
		return fmt.Sprintf("%.1f%%", percent)
	default:
		return "<0.1%"
	}
}

// Label returns a state or an outcome as words: "out of memory".
func Label(value string) string {
	switch value {
	case "":
		return schemas.Unknown
	case schemas.NodeFail:
		return "node failure"
	default:
		return strings.ReplaceAll(value, "_", " ")
	}
}

// AsWord finds a name where it is not part of a longer word, in any letter case.
func AsWord(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^\pL\pN])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD")) + `($|[^\pL\pN])`)
}

// Some joins the first few of many names: "a, b, c, d, e and 2 more".
func Some(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
