package schemas

import (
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
	for packed, at := Row(t.Pack(nil, row)), 0; at < len(packed); {
		column := t.Columns[packed.Column(at)]
		values[column.Name], at = valueAt(packed, at, column.Type)
	}
	return values
}

func valueAt(row Row, at int, columnType Type) (value any, next int) {
	if row.IsNumber(at) {
		number, next := row.Number(at)
		switch columnType {
		case FloatType:
			return number.Float(), next
		case TimeType:
			return Time(number).Value(), next
		case BoolType:
			return Bool(number).Value(), next
		default:
			return number.Int(), next
		}
	}
	text, next := row.Text(at)
	switch columnType {
	case ListType:
		return Items(text).list(), next
	case MapType:
		attrs := map[string]string{}
		for _, attr := range Entries(text).attrs() {
			attrs[attr.Key] = attr.Value
		}
		return attrs, next
	default:
		return text, next
	}
}
