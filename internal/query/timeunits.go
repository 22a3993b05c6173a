package query

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// timeUnit is a way to group days. Its texts are in the order of time.
type timeUnit struct {
	name   string
	format func(calendar.Day) string
	// pattern fits all texts of a unit that package calendar cannot read.
	pattern *regexp.Regexp
}

var monthUnit = timeUnit{name: "month", format: func(day calendar.Day) string { return day.Month().String() }}

var timeUnits = [...]timeUnit{
	{name: "day", format: calendar.Day.String},
	{name: "week", format: formatWeek, pattern: regexp.MustCompile(`^\d{4}-W(0[1-9]|[1-4]\d|5[0-3])$`)},
	monthUnit,
	{name: "quarter", format: formatQuarter, pattern: regexp.MustCompile(`^\d{4}-Q[1-4]$`)},
	{name: "year", format: func(day calendar.Day) string { return day.Format("2006") }, pattern: regexp.MustCompile(`^\d{4}$`)},
}

// formatWeek follows ISO 8601, so 2024-12-30 is in 2025-W01.
func formatWeek(day calendar.Day) string {
	year, week := day.Start().Value().ISOWeek()
	return fmt.Sprintf("%04d-W%02d", year, week)
}

func formatQuarter(day calendar.Day) string {
	year, month, _ := day.Start().Value().Date()
	return fmt.Sprintf("%04d-Q%d", year, (month+2)/3)
}

// spell returns a typed value as the unit writes it, such as 2025-03 for 2025/3 or for last-month.
func (u *timeUnit) spell(value string, today calendar.Day) (text string, isValid bool) {
	if u.pattern != nil {
		text = strings.ToUpper(value)
		return text, u.pattern.MatchString(text)
	}
	days, err := calendar.ParseDays(value, today)
	text = u.format(days.First)
	isOneWhole := text == u.format(days.Last) && text != u.format(days.First-1) && text != u.format(days.Last+1)
	return text, err == nil && isOneWhole
}

func timeFields() (fields Fields) {
	for i := range timeUnits {
		fields = append(fields, &Field{
			Name: timeUnits[i].name, Type: schemas.TextType, Kind: Time, unit: &timeUnits[i],
			text: func(row *Row) string { return row.timeText(i) },
		})
	}
	return fields
}
