package site

import (
	"iter"
	"slices"

	"github.com/joblake/joblake/internal/query"
)

// index finds, among thousands of rows, the few that may fit some traits. Each row is filed
// under one text that whatever it fits must have: phys-* under "phys-" at the start, and ada
// under "ada" as the whole. So a search takes a look-up for each length of such texts, and
// not a comparison for each row.
type index struct {
	shelves []*shelf
	// others are the rows without such a text, whose cells are all * or empty.
	others []int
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
	if best.rows == nil {
		best.rows = map[string][]int{}
		x.shelves = append(x.shelves, best)
	}
	best.rows[bestText] = append(best.rows[bestText], row)
}

// shelfAt returns an empty shelf, which is not yet part of the index, if there is none.
func (x *index) shelfAt(at place) *shelf {
	if i := slices.IndexFunc(x.shelves, func(s *shelf) bool { return s.place == at }); i >= 0 {
		return x.shelves[i]
	}
	return &shelf{place: at}
}

// candidates yields lists, each in order, that hold all rows which may fit traits. A list can
// come more than once.
func (x *index) candidates(traits *query.Traits) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for _, shelf := range x.shelves {
			value := traits[shelf.trait]
			// The text can start anywhere from first to last.
			first, last := 0, len(value)-shelf.length
			length := shelf.length
			switch shelf.anchor {
			case whole:
				last, length = 0, len(value)
			case atStart:
				last = min(last, 0)
			case atEnd:
				first = max(last, 0)
			case inside:
			}
			for start := first; start <= last; start++ {
				if rows := shelf.rows[value[start:start+length]]; rows != nil && !yield(rows) {
					return
				}
			}
		}
		yield(x.others)
	}
}
