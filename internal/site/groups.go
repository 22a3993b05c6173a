package site

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
)

// payerLabel says who gets the invoice.
const payerLabel = "payer"

var groupsColumns = slices.Concat(matchColumns, []string{payerLabel})

// Groups is groups.csv: the labels of users, accounts and the like.
type Groups struct {
	*rules
	labelNames []string
	// labels holds, for each row, a value for each name.
	labels [][]string
}

func readGroups(s *sheet) (*Groups, error) {
	g := new(Groups)
	keepALabel(s)
	for _, name := range s.header.cells {
		if !isLabel(name) {
			continue
		}
		if query.IsReserved(name) || strings.ContainsAny(name, ",=") {
			return nil, s.errorf(s.header.line, "a label cannot be called %q, as a column of the lake or with , or = in its name; "+
				"rename it, or match rows by one of %s", name, strings.Join(matchColumns, ", "))
		}
		g.labelNames = append(g.labelNames, name)
	}
	for _, r := range s.rows {
		labels := make([]string, len(g.labelNames))
		for i, name := range g.labelNames {
			labels[i] = s.cell(r, name)
		}
		g.labels = append(g.labels, labels)
	}
	var err error
	if g.rules, err = s.readRules(nil, nil); err != nil {
		return nil, err
	}
	return g, s.refuseHiddenRows(g.rules)
}

func isLabel(column string) bool { return column != "" && !slices.Contains(matchColumns, column) }

// keepALabel takes the last alias for a label if there is no other, as in the header
// "account,partition". A file of match columns alone would say nothing.
func keepALabel(s *sheet) {
	for i, typed := range slices.Backward(s.typedNames) {
		if !slices.ContainsFunc(s.header.cells, isLabel) {
			s.header.cells[i] = typed
		}
	}
}

// Names returns the names of the labels. Nil has none.
func (g *Groups) Names() []string {
	if g == nil {
		return nil
	}
	return g.labelNames
}

// Values returns the set of those that a label has in the rows that hold on any of some days. Nil has none.
func (g *Groups) Values(label string, days calendar.Days) map[string]bool {
	values := map[string]bool{}
	if at := slices.Index(g.Names(), label); at >= 0 {
		for row, labels := range g.labels {
			if labels[at] != "" && g.all[row].Overlap(days).Count() > 0 {
				values[labels[at]] = true
			}
		}
	}
	return values
}

// Of returns the labels of the first row that matches, or nil.
func (g *Groups) Of(traits *query.Traits, day calendar.Day) []string {
	if first := g.first(traits, day); first >= 0 {
		return g.labels[first]
	}
	return nil
}

// PayerColumns returns those that [Site.Payer] needs.
func (s *Site) PayerColumns() []string {
	columns := []string{"account", "user_name"}
	if s.Groups != nil {
		columns = append(columns, s.Groups.Columns()...)
	}
	return columns
}

// Payer returns the label payer of some usage, else its account, else its user. lacksLabel
// says that groups.csv names payers, but none for this usage.
func (s *Site) Payer(row *query.Row) (payer string, lacksLabel bool) {
	at := slices.Index(s.Groups.Names(), payerLabel)
	if at >= 0 {
		if labels := s.Groups.Of(row.Traits(), row.Day); labels != nil && labels[at] != "" {
			return labels[at], false
		}
	}
	return cmp.Or(row.Attempt.Account, row.Attempt.UserName), at >= 0
}

// LabelledPayers returns the set of those that groups.csv names.
func (s *Site) LabelledPayers() map[string]bool { return s.Groups.Values(payerLabel, calendar.AllDays) }
