package schemas

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// CleanText replaces invalid UTF-8 with U+FFFD. One such byte makes a whole
// file unreadable in DuckDB.
func CleanText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text, string(utf8.RuneError))
}

// Values returns row by column name, as string, int64, float64, bool,
// time.Time, []string or map[string]string. NULL is nil.
func (t *TableOf[T]) Values(row *T) map[string]any {
	values := make(map[string]any, len(t.Columns))
	for _, column := range t.Columns {
		values[column.Name] = nil
	}
	for cell, rest := (Cell{}), Row(t.Pack(nil, row)); rest != ""; {
		cell, rest = rest.Cut()
		column := t.Columns[cell.Column]
		values[column.Name] = cell.value(column.Type)
	}
	return values
}

func (c Cell) value(columnType Type) any {
	switch columnType {
	case IntType:
		return c.Int()
	case FloatType:
		return c.Float()
	case TimeType:
		return UnixMicro(c.Int()).Value()
	case BoolType:
		return c.Int() != 0
	case ListType:
		return slices.AppendSeq([]string{}, c.Items())
	case MapType:
		attrs := map[string]string{}
		for _, attr := range unpackAttrs(c.Text) {
			attrs[attr.Key] = attr.Value
		}
		return attrs
	default:
		return c.Text
	}
}
