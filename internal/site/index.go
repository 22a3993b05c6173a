package site

import (
	"iter"
	"slices"
	"strings"
	"sync"
)

// index finds, among thousands of rows, the few that may fit some traits. Each row is filed
// under one text that whatever it fits must have: phys-* under "phys-" at the start, and ada
// under "ada" as the whole. So a search takes a look-up for each length of such texts, and
// not a comparison for each row.
type index struct {
	// traits has an entry for each value of a [subject], up to the last that any row is filed under.
	traits []*shelves
	// others are the rows without such a text, whose cells are all * or empty.
	others []int
}

// shelves holds the rows that are filed under the texts of one trait.
type shelves struct {
	all []*shelf
	// found remembers the rows of each value that has been searched for, since a million jobs
	// have only thousands. Workers share it.
	found sync.Map
}

// shelf holds the rows whose texts have one place, by that text.
type shelf struct {
	place
	rows map[string][]int
}

// place says where in which trait a text stands. A whole text has no length.
type place struct {
	trait  int
	anchor anchor
	length int
}

type anchor int

const (
	whole anchor = iota
	atStart
	atEnd
	inside
)

// texts yields those that whatever the cell fits must have.
func (c matchCell) texts() iter.Seq2[place, string] {
	return func(yield func(place, string) bool) {
		for i, piece := range c.pieces {
			at := place{c.trait, inside, len(piece)}
			switch {
			case len(c.pieces) == 1:
				at = place{c.trait, whole, 0}
			case i == 0:
				at.anchor = atStart
			case i == len(c.pieces)-1:
				at.anchor = atEnd
			}
			if piece != "" && !yield(at, piece) {
				return
			}
		}
	}
}

// add files a row under that of its texts which has the fewest rows so far, since all rows may
// share one, such as the name of the cluster. Rows must come in order.
func (x *index) add(row int, cells ...matchCell) {
	var best *shelf
	var bestText string
	for _, cell := range cells {
		for at, text := range cell.texts() {
			if next := x.shelfAt(at); best == nil || len(next.rows[text]) < len(best.rows[bestText]) {
				best, bestText = next, text
			}
		}
	}
	if best == nil {
		x.others = append(x.others, row)
		return
	}
	ofTrait := x.traits[best.trait]
	if best.rows == nil {
		best.rows = map[string][]int{}
		ofTrait.all = append(ofTrait.all, best)
	}
	best.rows[bestText] = append(best.rows[bestText], row)
	ofTrait.found.Clear()
}

// shelfAt returns an empty shelf, which is not yet part of the index, if there is none.
func (x *index) shelfAt(at place) *shelf {
	for len(x.traits) <= at.trait {
		x.traits = append(x.traits, new(shelves))
	}
	for _, shelf := range x.traits[at.trait].all {
		if shelf.place == at {
			return shelf
		}
	}
	return &shelf{place: at}
}

// candidates yields lists, each in order, that hold all rows which may fit a subject. No row comes twice.
func (x *index) candidates(s subject) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for trait, shelves := range x.traits {
			if len(shelves.all) > 0 && !yield(shelves.rowsFor(s.value(trait))) {
				return
			}
		}
		yield(x.others)
	}
}

// rowsFor returns, in order, the rows that are filed under a text of one value.
func (s *shelves) rowsFor(value string) (rows []int) {
	if len(s.all) == 1 && s.all[0].anchor == whole {
		return s.all[0].rows[value]
	}
	if known, isKnown := s.found.Load(value); isKnown {
		return known.([]int)
	}
	for _, shelf := range s.all {
		for text := range shelf.textsIn(value) {
			rows = append(rows, shelf.rows[text]...)
		}
	}
	slices.Sort(rows)
	rows = slices.Compact(rows)
	s.found.Store(strings.Clone(value), rows)
	return rows
}

// textsIn yields what a value has in the place.
func (p place) textsIn(value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		switch {
		case p.anchor == whole:
			yield(value)
		case len(value) < p.length:
		case p.anchor == atStart:
			yield(value[:p.length])
		case p.anchor == atEnd:
			yield(value[len(value)-p.length:])
		default:
			for start := range len(value) - p.length + 1 {
				if !yield(value[start : start+p.length]) {
					return
				}
			}
		}
	}
}
