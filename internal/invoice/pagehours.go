package invoice

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/site"
)

// hoursTable is a page's hours by account and user.
type hoursTable struct {
	Headings   []string
	Accounts   []accountRows
	Totals     []string
	HasUnknown bool
}

type accountRows struct {
	Name   string
	Users  []userRow
	Totals []string
}

type userRow struct {
	Name  string
	Hours []string
}

// newHoursTable takes users in the order of accounts. It has core hours, GPU hours if there are
// any, and whatever else the lines bill.
func newHoursTable(users []userHours, lines []Line) *hoursTable {
	if len(users) == 0 {
		return nil
	}
	table := new(hoursTable)
	var shown []string
	for _, resource := range site.Resources {
		isBilled := slices.ContainsFunc(lines, func(line Line) bool { return line.Resource == resource })
		if isBilled || resource == "core_hour" || resource == "gpu_hour" && !sumOf(users, resource).Decimal.IsZero() {
			shown, table.Headings = append(shown, resource), append(table.Headings, resourceNames[resource])
		}
	}
	cells := func(users []userHours) (texts []string) {
		for _, resource := range shown {
			if sum := sumOf(users, resource); sum.Valid {
				texts = append(texts, twoPlaces(sum.Decimal))
			} else {
				texts, table.HasUnknown = append(texts, words.Unknown), true
			}
		}
		return texts
	}
	table.Totals = cells(users)
	for len(users) > 0 {
		account, count := accountRows{Name: cmp.Or(users[0].Account, words.Unknown)}, 0
		for ; count < len(users) && users[count].Account == users[0].Account; count++ {
			account.Users = append(account.Users, userRow{cmp.Or(users[count].User, words.Unknown), cells(users[count : count+1])})
		}
		account.Totals = cells(users[:count])
		table.Accounts, users = append(table.Accounts, account), users[count:]
	}
	return table
}

// sumOf is not valid if the logs state the hours of none of the users.
func sumOf(users []userHours, resource string) (sum decimal.NullDecimal) {
	for _, user := range users {
		if hours, isKnown := user.Hours[resource]; isKnown {
			sum = decimal.NewNullDecimal(sum.Decimal.Add(hours))
		}
	}
	return sum
}
