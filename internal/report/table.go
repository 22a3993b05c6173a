package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

const (
	rankedRows     = 10
	secondsPerHour = 3600
	// unknown is the page's one word for what the logs or the site files do not say.
	unknown = "unknown"
)

// table has names in its first columns, and figures in the others.
type table struct {
	ID, Title, Note string
	// IsFolded hides it until its title is clicked.
	IsFolded bool
	names    int
	headings []string
	rows     [][]cell
}

func (t *table) isEmpty() bool { return t == nil || len(t.rows) == 0 }

// minorHeadings are those of the columns that a phone has no room for.
var minorHeadings = []string{
	"Node hours", "Billing hours", "Lost core hours", "State", "99% within", "Of all jobs", "Users affected", "Attempts", "Ends", "Awarded", "Used",
}

// Cells returns the headings and then the rows, without the columns that have nothing to say.
func (t *table) Cells() [][]cell {
	shown := make([][]cell, 1+len(t.rows))
	for column, heading := range t.headings {
		isBlank := !slices.ContainsFunc(t.rows, func(row []cell) bool { return !row[column].isBlank() })
		if isBlank && column > 0 {
			continue
		}
		for i := range shown {
			next := cell{Text: heading}
			if i > 0 {
				next = t.rows[i-1][column]
			}
			next.isName, next.isMinor = column < t.names, slices.Contains(minorHeadings, heading)
			shown[i] = append(shown[i], next)
		}
	}
	return shown
}

// cell is a value as people read it and, if it is a known figure, in full.
type cell struct {
	Text  string
	Exact schemas.Float
	// Link is the name of a file beside the page.
	Link  string
	IsBad bool
	// BarPercent, if known, is drawn before the text.
	BarPercent schemas.Float

	isName, isMinor bool
}

func (c cell) isBlank() bool { return c.Text == "" || c.Text == unknown || c.Text == "0" }

// Class returns the cell's classes in the page's style.
func (c cell) Class() string {
	var classes []string
	for _, class := range []struct {
		name string
		has  bool
	}{{"name", c.isName}, {"minor", c.isMinor}, {"bad", c.IsBad}, {"unknown", c.Text == unknown}} {
		if class.has {
			classes = append(classes, class.name)
		}
	}
	return strings.Join(classes, " ")
}

func text(value string) cell { return figure(terminal.Printable(value), schemas.Float{}) }

func figure(shown string, exact schemas.Float) cell {
	if shown == words.Unknown {
		shown = ""
	}
	return cell{Text: cmp.Or(shown, unknown), Exact: exact}
}

func count(n int64) cell { return figure(words.Comma(n), schemas.FloatOf(float64(n))) }

func hours(seconds schemas.Float) cell {
	return figure(words.Hours(seconds), query.Scaled(seconds, 1.0/secondsPerHour))
}

// amount has fewer decimals as it grows, as hours do.
func amount(value float64) string { return words.Hours(schemas.FloatOf(value * secondsPerHour)) }

func duration(seconds schemas.Float) cell { return figure(words.Duration(seconds), seconds) }

func percent(ratio schemas.Float) cell { return figure(words.Percent(ratio), ratio) }

// shareBar is a percentage with a bar, which is full at 100%.
func shareBar(ratio schemas.Float) cell {
	c := percent(ratio)
	if ratio.Valid() {
		c.BarPercent = schemas.FloatOf(math.Round(100 * min(max(ratio.Value(), 0), 1)))
	}
	return c
}

func money(amount schemas.Float) cell { return figure(words.TwoPlaces(amount), amount) }

// roundMoney drops the cents of an amount that would be too wide for a headline.
func roundMoney(amount schemas.Float) cell {
	if amount.Value() < 1e4 {
		return money(amount)
	}
	return figure(words.Comma(int64(math.Round(amount.Value()))), amount)
}

// inCurrency gives "Charge, EUR".
func (r *Report) inCurrency(label string) string {
	if r.Currency == "" {
		return label
	}
	return label + ", " + text(r.Currency).Text
}

// label names the cluster only where there is more than one.
func (r *Report) label(n named) cell {
	if len(r.Clusters) > 1 && n.cluster != "" {
		return text(cmp.Or(n.name, unknown) + " (" + r.withoutUserNames(n.cluster) + ")")
	}
	return text(n.name)
}

// topOf adds to a note how much of a long list is shown.
func topOf(all int, note string) string {
	if all <= rankedRows {
		return note
	}
	return strings.TrimSpace(fmt.Sprintf("The first %d of %s. %s", rankedRows, words.Comma(all), note))
}
