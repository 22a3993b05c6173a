package query

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// Figure is a column of an [Answer] that follows from a group's sum.
type Figure[Sum any] struct {
	Name string
	// Type is an int or a float if there is a Number, and text if there is a Text.
	Type   schemas.Type
	Number func(*Sum) schemas.Float
	Text   func(*Sum) string
}

// Answer is a table with a row for each group. It makes a row only when that is written, so a
// million take little more memory than their sums.
type Answer[Sum any] struct {
	// Fields are those that the rows are grouped by, and then the figures. They cannot be read from a [Row].
	Fields Fields
	Groups []Group[Sum]

	by      Fields
	figures []Figure[Sum]
}

// NewAnswer returns an answer that has no groups yet.
func NewAnswer[Sum any](by Fields, figures []Figure[Sum]) (*Answer[Sum], error) {
	a := &Answer[Sum]{by: by, figures: figures}
	for _, field := range by {
		column := *field
		if column.Type == schemas.ListType {
			column.Type = schemas.TextType // A group has one item.
		}
		a.Fields = append(a.Fields, &column)
	}
	for _, figure := range figures {
		if by.exactly(figure.Name) != nil {
			return nil, AskErrorf("the label %s has the name of a figure; rename it", figure.Name)
		}
		a.Fields = append(a.Fields, &Field{Name: figure.Name, Type: figure.Type, isNumbered: true})
	}
	return a, nil
}

// Value returns what a group has in one of the answer's fields, as [Field.Value] would.
func (a *Answer[Sum]) Value(group Group[Sum], field *Field) any {
	at := slices.Index(a.Fields, field)
	if at < len(a.by) {
		return field.valueOfKey(group.Text(at))
	}
	figure := &a.figures[at-len(a.by)]
	if figure.Text != nil {
		return textValue(figure.Text(group.Sum))
	}
	number := figure.Number(group.Sum)
	if figure.Type == schemas.IntType {
		return known(int64(number.Value()), number.Valid())
	}
	return known(number.Value(), number.Valid())
}

// SortBy puts first the groups that are largest in one of the answer's fields, and last those
// with NULL. Equal ones keep their order.
func (a *Answer[Sum]) SortBy(field *Field) {
	var compare func(x, y Group[Sum]) int
	switch at := slices.Index(a.Fields, field); {
	case at < len(a.by):
		compare = func(x, y Group[Sum]) int { return field.largestFirst(x.Text(at), y.Text(at)) }
	case field.Type == schemas.TextType:
		of := a.figures[at-len(a.by)].Text
		compare = func(x, y Group[Sum]) int { return field.largestFirst(of(x.Sum), of(y.Sum)) }
	default:
		of := a.figures[at-len(a.by)].Number
		compare = func(x, y Group[Sum]) int { return largestFirst(of(x.Sum), of(y.Sum)) }
	}
	slices.SortStableFunc(a.Groups, compare)
}

func largestFirst(a, b schemas.Float) int {
	return cmp.Or(trueFirst(a.Valid(), b.Valid()), cmp.Compare(b.Value(), a.Value()))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
