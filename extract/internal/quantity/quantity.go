// Package quantity reads the numbers and sizes that any scheduler prints. What
// cannot be read, or is too large to hold, is NULL.
package quantity

import (
	"math"
	"strconv"

	"github.com/joblake/joblake/schemas"
)

// maxDigits keeps a number within an int64.
const maxDigits = 18

var unitBytes = [256]int64{
	'K': 1 << 10, 'M': 1 << 20, 'G': 1 << 30, 'T': 1 << 40, 'P': 1 << 50,
	'k': 1 << 10, 'm': 1 << 20, 'g': 1 << 30, 't': 1 << 40, 'p': 1 << 50,
}

// CutNumber reads the digits that text starts with.
func CutNumber(text string) (value int64, rest string, ok bool) {
	digits := 0
	for ; digits < len(text) && text[digits]-'0' <= 9; digits++ {
		value = value*10 + int64(text[digits]-'0')
	}
	return value, text[digits:], digits > 0 && digits <= maxDigits
}

// CutFraction reads the ".25" that text may start with, as 25 and 100.
func CutFraction(text string) (numerator, denominator int64, rest string) {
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

// Number reads text that is only digits.
func Number(text string) schemas.Int {
	if value, rest, ok := CutNumber(text); ok && rest == "" {
		return schemas.IntOf(value)
	}
	return schemas.Int{}
}

// Integer is [Number] with an optional minus sign.
func Integer(text string) schemas.Int {
	if text == "" || text[0] != '-' {
		return Number(text)
	}
	return Product(Number(text[1:]), schemas.IntOf(-1))
}

// Decimal reads a number that is not negative, such as 12.5 or 1e-7, to six decimals.
func Decimal(text string) schemas.Float {
	whole, rest, ok := CutNumber(text)
	numerator, denominator, rest := CutFraction(rest)
	if ok && rest == "" {
		return schemas.FloatOf((float64(whole)*float64(denominator) + float64(numerator)) / float64(denominator))
	}
	if ok && rest[0]|0x20 == 'e' {
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return schemas.FloatOf(value)
		}
	}
	return schemas.Float{}
}

// Size reads a size such as 62.50G, in powers of 1024. A number without a unit is
// multiplied by bareUnit.
func Size(text string, bareUnit int64) schemas.Int {
	whole, rest, ok := CutNumber(text)
	numerator, denominator, rest := CutFraction(rest)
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

// Positive returns NULL for the zero that a scheduler prints when it does not know.
func Positive(n schemas.Int) schemas.Int {
	if n.Value() > 0 {
		return n
	}
	return schemas.Int{}
}

// Product is NULL if either factor is, or if it is too large to hold.
func Product(a, b schemas.Int) schemas.Int {
	if !a.Valid() || !b.Valid() || float64(a.Value())*float64(b.Value()) >= math.MaxInt64 {
		return schemas.Int{}
	}
	return schemas.IntOf(a.Value() * b.Value())
}
