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
	names []string
	// labels holds, for each row, a value for each name.
	labels [][]string
}

func readGroups(s *sheet) (*Groups, error) {
	g := new(Groups)
	for _, name := range s.header.cells {
		if name == "" || slices.Contains(matchColumns, name) {
			continue
		}
		if query.IsColumn(name) || strings.ContainsAny(name, ",=") {
			return nil, s.errorf(s.header.line, "a label cannot be called %q, as a column of the lake or with , or = in its name; "+
				"rename it, or match rows by one of %s", name, strings.Join(matchColumns, ", "))
		}
		g.names = append(g.names, name)
	}
	for _, r := range s.rows {
		labels := make([]string, len(g.names))
		for i, name := range g.names {
			labels[i] = s.cell(r, name)
		}
		g.labels = append(g.labels, labels)
	}
	var err error
	g.rules, err = s.readRules()
	return g, err
}

// Names returns the names of the labels.
func (g *Groups) Names() []string { return g.names }

// Columns returns the match columns that any row uses.
func (rs *rules) Columns() []string { return rs.columns }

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

// Payer returns the label payer of some usage, else its account, else its user.
func (s *Site) Payer(row *query.UsageRow) string {
	label := ""
	if s.Groups != nil {
		traits := query.TraitsOf(row.Cluster, row.Stored)
		if at, labels := slices.Index(s.Groups.names, payerLabel), s.Groups.Of(&traits, row.Day); at >= 0 && labels != nil {
			label = labels[at]
		}
	}
	return cmp.Or(label, row.Stored.Account, row.Stored.UserName)
}
