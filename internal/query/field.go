package query

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// Kind says where a field's values come from.
type Kind int

// The kinds of field.
const (
	// Column is one of jobs or attempts, or follows from those.
	Column Kind = iota
	// Label is one of [Labels].
	Label
	// Time follows from the day of the usage.
	Time
)

// Field is what a NAME on the command line stands for: a column, a label, or a unit of time.
type Field struct {
	Name string
	Type schemas.Type
	Kind Kind

	// These must be read for it.
	jobColumns, attemptColumns []string
	// One of these gives its value. An Int, Float, Time or Bool has the same order as the
	// Int with its bits, so number gives that.
	text   func(*Row) string
	list   func(*Row) []string
	number func(*Row) schemas.Int

	// vocabulary holds all values, if they are few and fixed.
	vocabulary []string
	// unit is set for a day, a month and the like.
	unit *timeUnit
	// isNumbered says that texts are ordered by the numbers in them, so 7.9 is before 7.10.
	isNumbered bool
}

// Value returns the field of row as a string, int64, float64, bool, time.Time or
// []string. NULL is nil.
func (f *Field) Value(row *Row) any {
	switch {
	case f.text != nil:
		return textValue(f.text(row))
	case f.list != nil:
		list := f.list(row)
		return known(list, list != nil)
	default:
		return f.numberValue(f.number(row))
	}
}

// Text returns a text field of row, with "" for NULL.
func (f *Field) Text(row *Row) string { return f.text(row) }

func textValue(text string) any { return known(text, text != "") }

func (f *Field) numberValue(bits schemas.Int) any {
	switch {
	case !bits.Valid():
		return nil
	case f.Type == schemas.FloatType:
		return schemas.Float(bits).Value()
	case f.Type == schemas.TimeType:
		return schemas.Time(bits).Value()
	case f.Type == schemas.BoolType:
		return schemas.Bool(bits).Value()
	default:
		return bits.Value()
	}
}

func known[V any](value V, isKnown bool) any {
	if !isKnown {
		return nil
	}
	return value
}

// A key is a value as bytes, by which rows are grouped and sorted in little memory. That of
// NULL is empty, that of a text is the text, and that of a number is eight bytes in its order.

const signBit = 1 << 63

// appendKey appends the key of the field of row. That of a list has all its items.
func (f *Field) appendKey(key []byte, row *Row) []byte {
	switch {
	case f.text != nil:
		return append(key, f.text(row)...)
	case f.list != nil:
		return append(key, strings.Join(f.list(row), ",")...)
	}
	if number := f.number(row); number.Valid() {
		key = binary.BigEndian.AppendUint64(key, uint64(number.Value())^signBit)
	}
	return key
}

// valueOfKey is [Field.Value] for a key. For a list it gives text.
func (f *Field) valueOfKey(key string) any {
	if f.number == nil || key == "" {
		return textValue(key)
	}
	return f.numberValue(schemas.IntOf(int64(binary.BigEndian.Uint64([]byte(key)) ^ signBit)))
}

// smallestFirst orders two keys, with NULL last.
func (f *Field) smallestFirst(a, b string) int {
	switch {
	case a == "" || b == "":
		return cmp.Compare(len(b), len(a))
	case f.isNumbered:
		return compareNumbered(a, b)
	default:
		return strings.Compare(a, b)
	}
}

// largestFirst orders two keys, with NULL last.
func (f *Field) largestFirst(a, b string) int {
	if a == "" || b == "" {
		return f.smallestFirst(a, b)
	}
	return f.smallestFirst(b, a)
}

// compareNumbered orders texts such as 7.9 and 7.10 by the numbers in them.
func compareNumbered(a, b string) int {
	const digits = "0123456789"
	for restOfA, restOfB := a, b; restOfA != "" && restOfB != ""; restOfA, restOfB = restOfA[1:], restOfB[1:] {
		if order := cmp.Compare(schemas.LeadingNumber(restOfA).Value(), schemas.LeadingNumber(restOfB).Value()); order != 0 {
			return order
		}
		restOfA, restOfB = strings.TrimLeft(restOfA, digits), strings.TrimLeft(restOfB, digits)
		if restOfA == "" || restOfB == "" || restOfA[0] != restOfB[0] {
			return cmp.Or(cmp.Compare(restOfA, restOfB), cmp.Compare(a, b))
		}
	}
	return cmp.Compare(a, b)
}

// PlainName is a name as fields have it, so that "Cost Centre" is cost_centre.
func PlainName(name string) string { return strings.Join(strings.Fields(strings.ToLower(name)), "_") }

// aliases gives the columns that people also know by other words.
var aliases = map[string]string{"user": "user_name", "username": "user_name", "partition": "queue"}

// Unaliased returns the column that a plain name such as partition means, or else the name.
func Unaliased(name string) string { return cmp.Or(aliases[name], name) }

// Fields are all that can be named in one kind of question.
type Fields []*Field

// Find returns the field with a name, else the one that it is an alias or the short name of, else nil.
func (all Fields) Find(name string) *Field {
	name = PlainName(name)
	if field := cmp.Or(all.exactly(name), all.exactly(Unaliased(name))); field != nil {
		return field
	}
	if at := slices.IndexFunc(all, func(f *Field) bool { return f.ShortName() == name }); at >= 0 {
		return all[at]
	}
	return nil
}

// ShortName leaves out the unit of a duration or a size, for a table that shows "2d 14h" under
// wall. Amounts such as core_seconds are no durations, and keep theirs.
func (f *Field) ShortName() string {
	isAmount := slices.Contains([]string{"core_seconds", "gpu_seconds", "node_seconds", "billing_seconds"}, f.Name)
	if isAmount || f.Type != schemas.IntType && f.Type != schemas.FloatType {
		return f.Name
	}
	return strings.TrimSuffix(strings.TrimSuffix(f.Name, "_seconds"), "_bytes")
}

func (all Fields) exactly(name string) *Field {
	for _, field := range all {
		if field.Name == name {
			return field
		}
	}
	return nil
}

// Named returns the fields with the given names, in their order. An unknown name
// is an [AskError] that lists the others.
func (all Fields) Named(names ...string) (chosen Fields, _ error) {
	for _, name := range names {
		field := all.Find(name)
		if field == nil {
			return nil, all.lack(name)
		}
		if slices.Contains(chosen, field) {
			return nil, AskErrorf("%s is named twice", field.Name)
		}
		chosen = append(chosen, field)
	}
	return chosen, nil
}

func (all Fields) lack(name string) error {
	return AskErrorf("no column or label here is called %q; there are %s", name, strings.Join(all.names(), ", "))
}

func (all Fields) names() (names []string) {
	for _, field := range all {
		names = append(names, field.Name)
	}
	return names
}
