package site

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"
)

var (
	// Each pattern is for a point as the decimal mark, and commas between thousands.
	plainNumber   = regexp.MustCompile(`^[-+]?(\d{1,15}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d\d?)?$`)
	groupedNumber = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,' ]\d{3}){1,4}(\.\d{0,30})?$`)
	// In 0€05 the sign stands for the decimal mark, so it cannot just be dropped.
	signAmidDigits = regexp.MustCompile(`\d.*\p{Sc}.*\d`)

	otherSigns = strings.NewReplacer("−", "-", "’", "'", "\u00a0", " ", "\u202f", " ")
	swapMarks  = strings.NewReplacer(",", ".", ".", ",")
	dropGroups = strings.NewReplacer(",", "", "'", "", " ", "")
)

// readings returns what a number means if its decimal mark is a point, and if it is a
// comma. Either is nil if it cannot be read so.
func readings(text string) (withPoint, withComma *decimal.Decimal) {
	if signAmidDigits.MatchString(text) {
		return nil, nil
	}
	// A spreadsheet saves a cell as it shows it, with its currency.
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Sc, r) {
			return -1
		}
		return r
	}, otherSigns.Replace(text)))
	read := func(text string) *decimal.Decimal {
		if !plainNumber.MatchString(text) && !groupedNumber.MatchString(text) {
			return nil
		}
		number, err := decimal.NewFromString(dropGroups.Replace(text))
		if err != nil {
			return nil
		}
		return &number
	}
	return read(text), read(swapMarks.Replace(text))
}

// decimalMarks are those that a file uses.
type decimalMarks struct{ point, comma bool }

// decimalMarks goes by the numbers in some columns, and else by the separator.
func (s *sheet) decimalMarks(columns []string) (marks decimalMarks) {
	for _, r := range s.rows {
		for _, column := range columns {
			withPoint, withComma := readings(s.cell(r, column))
			marks.point = marks.point || withPoint != nil && withComma == nil
			marks.comma = marks.comma || withComma != nil && withPoint == nil
		}
	}
	if marks == (decimalMarks{}) {
		return decimalMarks{point: s.separator == ',', comma: s.separator == ';'}
	}
	return marks
}

// readNumber reads a count or else a price, and returns 0 for an empty cell.
func (s *sheet) readNumber(r row, column string, marks decimalMarks, isCount bool) (decimal.Decimal, error) {
	number, err := s.readDecimal(r, column, marks, isCount)
	if err == nil && isCount && !number.IsInteger() {
		return decimal.Zero, s.errorf(r.line, "%s %q is not a whole number", column, s.cell(r, column))
	}
	return number, err
}

// readAmount reads hours or money that are given to someone. That of an empty cell is not valid.
func (s *sheet) readAmount(r row, column string, marks decimalMarks) (decimal.NullDecimal, error) {
	amount, err := s.readDecimal(r, column, marks, true)
	if err == nil && amount.IsNegative() {
		err = s.errorf(r.line, "%s %q is negative; write what is given without a sign, "+
			"and to take something back, lower or remove its row", column, s.cell(r, column))
	}
	return decimal.NullDecimal{Decimal: amount, Valid: s.cell(r, column) != ""}, err
}

// readDecimal returns 0 for an empty cell. A number such as 1.500 has two readings. A
// price takes the one with decimals, and a large number the one with thousands, but only if
// that agrees with the file's decimal mark: the other is 1,000 times off.
func (s *sheet) readDecimal(r row, column string, marks decimalMarks, isLarge bool) (decimal.Decimal, error) {
	text := s.cell(r, column)
	if text == "" {
		return decimal.Zero, nil
	}
	withPoint, withComma := readings(text)
	number := withPoint
	switch {
	case strings.ContainsAny(text, "¢￠₥"):
		return decimal.Zero, s.errorf(r.line, "%s %q is in cents; write it in whole units, such as 0.05", column, text)
	case withPoint == nil && withComma == nil:
		return decimal.Zero, s.errorf(r.line, "%s %q is not a number", column, text)
	case withPoint == nil:
		number = withComma
	case withComma != nil && !withPoint.Equal(*withComma):
		if marks.comma {
			number = withComma
		}
		isThousands := number.Abs().Equal(decimal.Max(withPoint.Abs(), withComma.Abs()))
		if marks.point == marks.comma || isThousands != isLarge {
			return decimal.Zero, s.errorf(r.line, "%s %q could have decimals or thousands; "+
				"write it with no mark between thousands, and with another number of decimals than three", column, text)
		}
	}
	return *number, nil
}
