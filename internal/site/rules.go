package site

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
)

// matchColumns say to what a row of groups.csv or rates.csv applies.
var matchColumns = slices.Concat(query.TraitNames[:], dateColumns)

// rule is the match cells of a row.
type rule struct {
	calendar.Days
	line  int
	cells []matchCell
}

// matchCell is a pattern for the trait at a position. Its pieces are what lies around each *,
// so phys-* has "phys-" and "".
type matchCell struct {
	trait  int
	pieces []string
}

// fits is false for NULL, which is no text: so "reservation *" means any reservation.
func (c matchCell) fits(text string) bool {
	last := len(c.pieces) - 1
	if last == 0 || text == "" {
		return last == 0 && text == c.pieces[0]
	}
	text, found := strings.CutPrefix(text, c.pieces[0])
	for i := 1; i < last && found; i++ {
		_, text, found = strings.Cut(text, c.pieces[i])
	}
	return found && strings.HasSuffix(text, c.pieces[last])
}

func (r *rule) fits(traits *query.Traits) bool {
	for _, cell := range r.cells {
		if !cell.fits(traits[cell.trait]) {
			return false
		}
	}
	return true
}

// rules finds the first row that matches.
type rules struct {
	all   []rule
	index index
	// columns are the match columns that any row uses.
	columns []string
	// path and text are those of the whole file.
	path string
	text []byte
}

func (s *sheet) readRules() (*rules, error) {
	allDays, err := s.readDays()
	if err != nil {
		return nil, err
	}
	rs := &rules{path: s.path, text: s.text}
	for i, r := range s.rows {
		next := rule{Days: allDays[i], line: r.line}
		var patterns query.Traits
		for trait, name := range query.TraitNames {
			patterns[trait] = s.cell(r, name)
			if patterns[trait] == "" {
				continue
			}
			if name == "outcome" {
				patterns[trait] = query.PlainName(patterns[trait])
			}
			cell := matchCell{trait, strings.Split(patterns[trait], "*")}
			if name == "outcome" && !slices.ContainsFunc(query.Outcomes, cell.fits) {
				return nil, s.errorf(r.line, "there is no outcome %q; there are %s", s.cell(r, name), strings.Join(query.Outcomes, ", "))
			}
			next.cells = append(next.cells, cell)
		}
		if earlier := rs.hiding(&patterns, next.Days); earlier >= 0 {
			return nil, s.errorf(r.line, "this row can never match, since line %d comes first and takes all that it would; "+
				"move it above that line, or set them apart by from and to or by another of %s",
				s.rows[earlier].line, strings.Join(query.TraitNames[:], ", "))
		}
		rs.add(next)
	}
	return rs, nil
}

func (rs *rules) add(next rule) {
	rs.index.add(len(rs.all), next.cells...)
	rs.all = append(rs.all, next)
	for _, cell := range next.cells {
		if name := query.TraitNames[cell.trait]; !slices.Contains(rs.columns, name) {
			rs.columns = append(rs.columns, name)
		}
	}
}

// first returns the position of the first row that matches, or -1.
func (rs *rules) first(traits *query.Traits, day calendar.Day) int {
	first := len(rs.all)
	for positions := range rs.index.candidates(traits) {
		for _, position := range positions {
			if position >= first {
				break
			}
			if rule := &rs.all[position]; rule.Holds(day) && rule.fits(traits) {
				first = position
			}
		}
	}
	if first == len(rs.all) {
		return -1
	}
	return first
}

// hiding returns one of the rows that between them match all that a new row would, or
// -1. A pattern matches all that another does if it fits that one's own text, as ph* fits "phys*".
func (rs *rules) hiding(patterns *query.Traits, wanted calendar.Days) int {
	var wider []int
	for positions := range rs.index.candidates(patterns) {
		for _, position := range positions {
			if rs.all[position].fits(patterns) {
				wider = append(wider, position)
			}
		}
	}
	slices.SortFunc(wider, func(a, b int) int { return cmp.Compare(rs.all[a].First, rs.all[b].First) })
	for _, position := range wider {
		if rule := &rs.all[position]; rule.Holds(wanted.First) {
			if rule.Last >= wanted.Last {
				return position
			}
			wanted.First = rule.Last + 1
		}
	}
	return -1
}
