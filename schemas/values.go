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
	for rest := Row(t.Pack(nil, row)); rest != ""; {
		column := t.Columns[rest.Column()]
		values[column.Name], rest = cutValue(rest, column.Type)
	}
	return values
}

func cutValue(row Row, columnType Type) (any, Row) {
	if row.IsNumber() {
		switch number, rest := row.CutNumber(); columnType {
		case FloatType:
			return number.Float(), rest
		case TimeType:
			return Time(number).Value(), rest
		case BoolType:
			return Bool(number).Value(), rest
		default:
			return number.Int(), rest
		}
	}
	switch text, rest := row.CutText(); columnType {
	case ListType:
		return Items(text).list(), rest
	case MapType:
		attrs := map[string]string{}
		for _, attr := range Items(text).attrs() {
			attrs[attr.Key] = attr.Value
		}
		return attrs, rest
	default:
		return text, rest
	}
}
