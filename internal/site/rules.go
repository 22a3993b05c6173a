package site

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
)

// matchColumns say to what a row applies. Outside groups.csv, so do its labels.
var matchColumns = slices.Concat(query.TraitNames[:], dateColumns)

// subject is what rows are matched against. Its labels follow its traits, and may be nil.
type subject struct {
	traits *query.Traits
	labels []string
}

func (s subject) value(trait int) string {
	switch {
	case trait < len(s.traits):
		return s.traits[trait]
	case s.labels == nil:
		return ""
	default:
		return s.labels[trait-len(s.traits)]
	}
}

// rule is the match cells of a row.
type rule struct {
	calendar.Days
	line  int
	cells []matchCell
}

// matchCell is a pattern for the value at a position of a [subject]. Its pieces are what lies
// around each *, so phys-* has "phys-" and "".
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

func (c matchCell) isLabel() bool { return c.trait >= len(query.TraitNames) }

func (r *rule) fits(s subject) bool {
	for _, cell := range r.cells {
		if !cell.fits(s.value(cell.trait)) {
			return false
		}
	}
	return true
}

// rules finds the rows that match.
type rules struct {
	all   []rule
	index index
	// names are those of the values of a subject, and used those that any row has a cell for.
	names, used []string
	// groups is nil unless a row has a cell for a label.
	groups *Groups
	// path and text are those of the whole file.
	path string
	text []byte
}

// readRules reads the match cells of a file, which may also have the labels of groups.
// Those that are named like one of its other columns are not matched.
func (s *sheet) readRules(groups *Groups, ownColumns []string) (*rules, error) {
	allDays, err := s.readDays()
	if err != nil {
		return nil, err
	}
	rs := &rules{names: slices.Concat(query.TraitNames[:], groups.Names()), path: s.path, text: s.text}
	for i, r := range s.rows {
		next := rule{Days: allDays[i], line: r.line}
		for trait, name := range rs.names {
			pattern := s.cell(r, name)
			cell := matchCell{trait, strings.Split(pattern, "*")}
			switch {
			case pattern == "":
				continue
			case cell.isLabel():
				if slices.Contains(ownColumns, name) || slices.Contains(remarkColumns, name) {
					continue
				}
				rs.groups = groups
			case name == "outcome":
				cell.pieces = strings.Split(query.PlainName(pattern), "*")
				if !slices.ContainsFunc(query.Outcomes, cell.fits) {
					return nil, s.errorf(r.line, "there is no outcome %q; there are %s", pattern, strings.Join(query.Outcomes, ", "))
				}
			}
			next.cells = append(next.cells, cell)
		}
		rs.add(next)
	}
	return rs, nil
}

func (rs *rules) add(next rule) {
	rs.index.add(len(rs.all), next.cells...)
	rs.all = append(rs.all, next)
	for _, cell := range next.cells {
		if name := rs.names[cell.trait]; !slices.Contains(rs.used, name) {
			rs.used = append(rs.used, name)
		}
	}
}

// Columns returns those of the lake that decide which rows match.
func (rs *rules) Columns() []string {
	if rs.groups == nil {
		return rs.used
	}
	isLabel := func(name string) bool { return !slices.Contains(query.TraitNames[:], name) }
	return slices.DeleteFunc(slices.Concat(rs.used, rs.groups.used), isLabel)
}

func (rs *rules) subjectOf(traits *query.Traits, day calendar.Day) subject {
	if rs.groups == nil {
		return subject{traits: traits}
	}
	return subject{traits, rs.groups.Of(traits, day)}
}

// first returns the position of the first row that matches, or -1.
func (rs *rules) first(traits *query.Traits, day calendar.Day) int {
	first, s := len(rs.all), rs.subjectOf(traits, day)
	for positions := range rs.index.candidates(s) {
		for _, position := range positions {
			if position >= first {
				break
			}
			if rule := &rs.all[position]; rule.Holds(day) && rule.fits(s) {
				first = position
			}
		}
	}
	if first == len(rs.all) {
		return -1
	}
	return first
}

// fitting returns the positions of all rows that fit, on whatever days they hold.
func (rs *rules) fitting(s subject) (found []int) {
	for positions := range rs.index.candidates(s) {
		for _, position := range positions {
			if rs.all[position].fits(s) {
				found = append(found, position)
			}
		}
	}
	return found
}

// refuseHiddenRows is for the files in which only the first row that matches counts.
func (s *sheet) refuseHiddenRows(rs *rules) error {
	for position, r := range rs.all {
		if earlier := rs.hiding(position); earlier >= 0 {
			return s.errorf(r.line, "this row can never match, since line %d comes first and takes all that it would; "+
				"move it above that line, or set them apart by from and to or by another of %s",
				rs.all[earlier].line, strings.Join(query.TraitNames[:], ", "))
		}
	}
	return nil
}

// hiding returns one of the earlier rows that between them match all that a row would, or
// -1. A pattern matches all that another does if it fits that one's own text, as ph* fits "phys*".
func (rs *rules) hiding(row int) int {
	patterns := make([]string, len(rs.names))
	for _, cell := range rs.all[row].cells {
		patterns[cell.trait] = cell.String()
	}
	wider := rs.fitting(subject{(*query.Traits)(patterns), patterns[len(query.TraitNames):]})
	wider = slices.DeleteFunc(wider, func(position int) bool { return position >= row })
	slices.SortFunc(wider, func(a, b int) int { return cmp.Compare(rs.all[a].First, rs.all[b].First) })
	wanted := rs.all[row].Days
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
