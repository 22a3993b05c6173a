package site

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
)

var (
	creditsColumns = []string{"month", "payer", "amount", "name"}
	// Excel shows a typed 2025-03 as Mar-25. 2025.1 is no month, since it is what is left of 2025.10.
	monthLayouts = []string{
		"2006-1", "2006/1", "2006.01", "200601", "1/2006", "1-2006", "1.2006",
		"Jan 2006", "January 2006", "Jan-2006", "Jan-06", "January-06", "Jan 06",
	}
)

// Credits is credits.csv: money that payers are let off.
type Credits struct {
	Path string
	Rows []Credit
}

// Credit is a row of credits.csv. Only its name may be "".
type Credit struct {
	Line        int
	Month       calendar.Month
	Payer, Name string
	Amount      decimal.Decimal
}

func readCredits(s *sheet) (*Credits, error) {
	if err := s.refuseOtherColumns(creditsColumns); err != nil {
		return nil, err
	}
	all, marks, order := &Credits{Path: s.path}, s.decimalMarks([]string{"amount"}), s.dateOrder("month")
	for _, r := range s.rows {
		if err := s.require(r, "month", "payer", "amount"); err != nil {
			return nil, err
		}
		month, err := s.readMonth(r, "month", order)
		if err != nil {
			return nil, err
		}
		amount, err := s.readAmount(r, "amount", marks)
		if err != nil {
			return nil, err
		}
		all.Rows = append(all.Rows, Credit{r.line, month, s.cell(r, "payer"), s.cell(r, "name"), amount.Decimal})
	}
	return all, nil
}

// readMonth also takes any day of the month, since a spreadsheet turns a month into its first day.
func (s *sheet) readMonth(r row, column string, order dateOrder) (calendar.Month, error) {
	text := s.cell(r, column)
	for _, layout := range monthLayouts {
		if date, err := time.Parse(layout, text); err == nil {
			return calendar.LocalMonth(date), nil
		}
	}
	day, err := s.readDay(r, column, order, 0)
	if err != nil {
		return 0, s.errorf(r.line, "%s %q is no month, or could be two; write it as YYYY-MM", column, text)
	}
	return day.Month(), nil
}
