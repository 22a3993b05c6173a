// Package invoice prices a month's usage, and closes the month.
//
// A closed invoice never changes. Whatever its month later turns out to cost more
// or less is a line of the first open one. So from the first closed month on, the
// closed invoices and the next add up to the lake's charges, less the credits.
package invoice

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/schemas"
)

// The decimal places of a line.
const (
	hourPlaces   = 6
	amountPlaces = 2
)

// Item is what a line bills. Payer and Name are "" if unknown.
type Item struct {
	UsageMonth calendar.Month `json:"usage_month"`
	Payer      string         `json:"payer"`
	Name       string         `json:"name"`
	Resource   string         `json:"resource"`
	// Price has no trailing zeros, so that equal prices are equal texts.
	Price string `json:"price"`
}

// Cost is how much of an item there is. Amount is rounded from the exact hours.
type Cost struct {
	Hours  decimal.Decimal `json:"hours"`
	Amount decimal.Decimal `json:"amount"`
}

// Line is a line of an invoice.
type Line struct {
	Item
	Cost
}

// costs adds up lines.
type costs map[Item]Cost

func (c costs) add(line Line) {
	sum := c[line.Item]
	c[line.Item] = Cost{sum.Hours.Add(line.Hours), sum.Amount.Add(line.Amount)}
}

func (c costs) subtract(other costs) {
	for item, cost := range other {
		c.add(Line{item, Cost{cost.Hours.Neg(), cost.Amount.Neg()}})
	}
}

// lines returns those that are not zero, by payer, and for each the newest month first.
func (c costs) lines() (lines []Line) {
	for _, item := range slices.SortedFunc(maps.Keys(c), func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Payer, b.Payer), cmp.Compare(b.UsageMonth, a.UsageMonth), cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Price, b.Price))
	}) {
		if cost := c[item]; !cost.Hours.IsZero() || !cost.Amount.IsZero() {
			lines = append(lines, Line{item, cost})
		}
	}
	return lines
}

// Total returns the sum of the amounts of lines.
func Total(lines []Line) (total decimal.Decimal) {
	for _, line := range lines {
		total = total.Add(line.Amount)
	}
	return total
}

// ByPayer yields each payer with their lines, which must be in the order of payers.
func ByPayer(lines []Line) iter.Seq2[string, []Line] {
	return func(yield func(string, []Line) bool) {
		for rest := lines; len(rest) > 0; {
			own := linesOf(rest, rest[0].Payer)
			if !yield(rest[0].Payer, own) {
				return
			}
			rest = rest[len(own):]
		}
	}
}

// linesOf returns those of one payer. The lines must be in the order of payers.
func linesOf(lines []Line, payer string) []Line {
	first := sort.Search(len(lines), func(i int) bool { return lines[i].Payer >= payer })
	end := sort.Search(len(lines), func(i int) bool { return lines[i].Payer > payer })
	return lines[first:end]
}

func sortByPayer(lines []Line) {
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(a.Payer, b.Payer) })
}

// Invoice is one month's lines.
type Invoice struct {
	Month calendar.Month
	Zone  *time.Location
	// Lines are in the order of payers.
	Lines []Line
	Letterhead
	// Path is where it is stored, or "" while the month is open.
	Path string

	// Warnings say why an open month's lines may be wrong, and Guards why it may be too
	// early to close it. Notes say what else to know.
	Warnings, Guards, Notes []string

	// details is nil for a closed month that has none.
	details *details
}

// Columns are those of a closed invoice's file, in order. They are a released format:
// a new column may only be added at the end.
var Columns = []tabular.Column{
	{Name: "month", Type: schemas.TextType},
	{Name: "timezone", Type: schemas.TextType},
	{Name: "payer", Type: schemas.TextType},
	{Name: "usage_month", Type: schemas.TextType},
	{Name: "name", Type: schemas.TextType},
	{Name: "resource", Type: schemas.TextType},
	{Name: "hours", Type: schemas.FloatType},
	{Name: "price", Type: schemas.FloatType},
	{Name: "amount", Type: schemas.FloatType},
}

// Rows returns the lines as values of [Columns].
func (in *Invoice) Rows() (rows [][]any) {
	text := func(text string) any {
		if text == "" {
			return nil
		}
		return text
	}
	for _, line := range in.Lines {
		rows = append(rows, []any{
			in.Month.String(), in.Zone.String(), text(line.Payer), line.UsageMonth.String(), text(line.Name), text(line.Resource),
			json.Number(line.Hours.String()), json.Number(line.Price), json.Number(line.Amount.StringFixed(amountPlaces)),
		})
	}
	return rows
}
