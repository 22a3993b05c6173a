package query

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/schemas"
)

// Group is the rows that are equal in some fields, with what they add up to.
type Group[Sum any] struct {
	// Values holds each field as [Field.Value] gives it. For a list it is one item.
	Values []any
	Sum    Sum
}

// Groups sorts rows into groups. NULL is a value like any other, and a row counts
// under each item of a list. Each goroutine needs its own.
type Groups[T, Sum any] struct {
	by    Fields[T]
	byKey map[string]*Group[Sum]

	// Of the row in hand:
	key   []byte
	items []string
}

// NewGroups returns groups by the given fields. With none, all rows are one group.
func NewGroups[T, Sum any](by Fields[T]) *Groups[T, Sum] {
	return &Groups[T, Sum]{by: by, byKey: map[string]*Group[Sum]{}, items: make([]string, len(by))}
}

// Of yields the sum of each group that row belongs to.
func (g *Groups[T, Sum]) Of(row *Row[T]) iter.Seq[*Sum] {
	return func(yield func(*Sum) bool) { g.choose(row, 0, yield) }
}

// choose goes through the values of the fields from the given one on.
func (g *Groups[T, Sum]) choose(row *Row[T], first int, yield func(*Sum) bool) bool {
	for i := first; i < len(g.by); i++ {
		if g.by[i].Type != schemas.ListType {
			g.items[i] = g.by[i].Text(row)
			continue
		}
		g.items[i] = ""
		items := slices.Compact(slices.Sorted(slices.Values(g.by[i].items(row))))
		for _, item := range items {
			g.items[i] = item
			if !g.choose(row, i+1, yield) {
				return false
			}
		}
		if len(items) > 0 {
			return true
		}
	}
	return yield(&g.find(row).Sum)
}

func (g *Groups[T, Sum]) find(row *Row[T]) *Group[Sum] {
	g.key = g.key[:0]
	for _, item := range g.items {
		g.key = append(binary.AppendUvarint(g.key, uint64(len(item))), item...)
	}
	group := g.byKey[string(g.key)]
	if group != nil {
		return group
	}
	group = &Group[Sum]{Values: make([]any, len(g.by))}
	for i := range g.by {
		if fieldType := g.by[i].Type; fieldType == schemas.TextType || fieldType == schemas.ListType {
			// A row's text shares its memory with thousands of other rows.
			group.Values[i] = known(strings.Clone(g.items[i]), g.items[i] != "")
		} else {
			group.Values[i] = g.by[i].Value(row)
		}
	}
	g.byKey[string(g.key)] = group
	return group
}

// Merge adds the groups of other, which must not be used again. add gets the zero
// Sum for a group that is new to g.
func (g *Groups[T, Sum]) Merge(other *Groups[T, Sum], add func(sum, part *Sum)) {
	for key, part := range other.byKey {
		group := g.byKey[key]
		if group == nil {
			group = &Group[Sum]{Values: part.Values}
			g.byKey[key] = group
		}
		add(&group.Sum, &part.Sum)
	}
}

// Sorted returns the groups in the order of their values.
func (g *Groups[T, Sum]) Sorted() []*Group[Sum] {
	groups := make([]*Group[Sum], 0, len(g.byKey))
	for _, group := range g.byKey {
		groups = append(groups, group)
	}
	slices.SortFunc(groups, func(a, b *Group[Sum]) int { return slices.CompareFunc(a.Values, b.Values, CompareValues) })
	return groups
}

// CompareValues orders two values of one field, with NULL last.
func CompareValues(a, b any) int {
	if a == nil || b == nil {
		return compareBools(a == nil, b == nil)
	}
	switch a := a.(type) {
	case string:
		return cmp.Compare(a, b.(string))
	case int64:
		return cmp.Compare(a, b.(int64))
	case float64:
		return cmp.Compare(a, b.(float64))
	case bool:
		return compareBools(a, b.(bool))
	case time.Time:
		return a.Compare(b.(time.Time))
	default:
		return slices.Compare(a.([]string), b.([]string))
	}
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}
