package site

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
)

// AwardColumns are those of allocations.csv that hold awards: the hours of each of [Resources], and money.
var AwardColumns = [...]string{"core_hours", "gpu_hours", "node_hours", "billing_hours", "charge"}

var allocationsColumns = slices.Concat([]string{"name"}, AwardColumns[:], matchColumns)

// Allocations is allocations.csv. Usage counts against every row that it matches.
type Allocations struct {
	*rules
	Rows []Allocation
}

// Allocation is a row of allocations.csv.
type Allocation struct {
	Name string
	// Days has the last of [calendar.AllDays] if the row has no end.
	calendar.Days
	// Names holds its match cells and labels that have no pattern, by their columns.
	Names map[string]string
	// Awards holds one for each of [AwardColumns], which is not valid if its cell is empty.
	Awards [len(AwardColumns)]decimal.NullDecimal
}

func readAllocations(s *sheet, groups *Groups) (*Allocations, error) {
	if err := s.refuseOtherColumns(s.columns); err != nil {
		return nil, err
	}
	rs, err := s.readRules(groups, allocationsColumns)
	if err != nil {
		return nil, err
	}
	all, marks := &Allocations{rules: rs}, s.decimalMarks(AwardColumns[:])
	for i, r := range s.rows {
		next := Allocation{Name: s.cell(r, "name"), Days: rs.all[i].Days, Names: map[string]string{}}
		for _, cell := range rs.all[i].cells {
			if len(cell.pieces) == 1 {
				next.Names[rs.names[cell.trait]] = cell.pieces[0]
			}
		}
		if err := s.require(r, "name", "from"); err != nil {
			return nil, err
		}
		for at, column := range AwardColumns {
			if next.Awards[at], err = s.readAmount(r, column, marks); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(next.Awards[:], func(award decimal.NullDecimal) bool { return award.Valid }) {
			return nil, s.errorf(r.line, "the row awards nothing; give it any of %s", strings.Join(AwardColumns[:], ", "))
		}
		all.Rows = append(all.Rows, next)
	}
	return all, nil
}

// Names returns the match columns and the labels that any row has a cell for. Usage that is
// equal in these, and in its day, matches the same rows.
func (a *Allocations) Names() []string { return a.used }

// Of returns the positions of all rows that match.
func (a *Allocations) Of(traits *query.Traits, day calendar.Day) []int {
	return slices.DeleteFunc(a.fitting(a.subjectOf(traits, day)), func(row int) bool { return !a.Rows[row].Holds(day) })
}

// Mismatches is [Site.Mismatches] for this file. It also says of each row whether it has such a cell.
func (a *Allocations) Mismatches(seen *Seen, clusters []string, days calendar.Days) (found []string, isMistyped []bool) {
	found, cells := a.mismatches(seen, clusters, days)
	for _, r := range a.all {
		isMistyped = append(isMistyped, slices.ContainsFunc(r.cells, func(cell matchCell) bool { return cells[cell.key()] }))
	}
	return found, isMistyped
}
