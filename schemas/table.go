package schemas

import (
	"reflect"
	"slices"
	"strings"
)

// Type is a column's type, named as DuckDB shows it.
type Type string

// The types that a column can have.
const (
	TextType  Type = "VARCHAR"
	IntType   Type = "BIGINT"
	FloatType Type = "DOUBLE"
	TimeType  Type = "TIMESTAMPTZ"
	BoolType  Type = "BOOLEAN"
	ListType  Type = "VARCHAR[]"
	MapType   Type = "MAP(VARCHAR, VARCHAR)"
)

var columnTypes = map[reflect.Type]Type{
	reflect.TypeFor[string]():   TextType,
	reflect.TypeFor[Int]():      IntType,
	reflect.TypeFor[Float]():    FloatType,
	reflect.TypeFor[Time]():     TimeType,
	reflect.TypeFor[Bool]():     BoolType,
	reflect.TypeFor[[]string](): ListType,
	reflect.TypeFor[[]Attr]():   MapType,
}

// Column describes one column.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	Doc  string `json:"description"`

	// Unique says that the text seldom repeats from job to job, so a dictionary would not pay.
	Unique bool `json:"-"`
}

// Table describes one table.
type Table struct {
	Name string `json:"name"`
	Doc  string `json:"description"`
	// MonthKey names the month in the table's paths, if it has one. Like
	// cluster, it is not stored in the files.
	MonthKey string   `json:"month_key,omitempty"`
	Columns  []Column `json:"columns"`
}

// Tables returns the lake's tables.
func Tables() []*Table {
	return []*Table{Events.Table, Attempts.Table, Jobs.Table, Capacities.Table, Sources.Table, Rejects.Table, Commits.Table}
}

// Index returns the position of the named column, or -1.
func (t *Table) Index(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

// TableOf is a table whose rows have the Go type T.
type TableOf[T any] struct {
	*Table
	fields []field
}

func newTable[T any](name, monthKey, doc string) *TableOf[T] {
	table := &TableOf[T]{Table: &Table{Name: name, Doc: doc, MonthKey: monthKey}}
	for declared := range reflect.TypeFor[T]().Fields() {
		columnName, hint, _ := strings.Cut(declared.Tag.Get("column"), ",")
		column := Column{
			Name:   columnName,
			Type:   columnTypes[declared.Type],
			Doc:    declared.Tag.Get("doc"),
			Unique: hint == "unique",
		}
		if column.Type == "" || len(table.Columns) == maxColumns {
			panic("schemas: cannot store " + name + "." + columnName)
		}
		table.Columns = append(table.Columns, column)
		table.fields = append(table.fields, newField(column.Type, declared.Offset))
	}
	return table
}
