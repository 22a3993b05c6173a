// Package columnar turns packed rows into Parquet, and Parquet into structs or packed rows.
//
// Files are read through parquet-go's pages, without making a Value of each
// cell. They are written with its encodings and its metadata types, but not
// through its Writer, which spends time on every NULL: an event leaves about
// fifty of its ninety columns empty. BenchmarkEncode measures both routes.
//
// A leaf is a column as Parquet stores it. A map has two, its keys and its values,
// and any other column has one. A chunk is the pages of one leaf in one row group.
package columnar

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/joblake/joblake/schemas"
)

// DateType is a type of column that answers have, and the lake does not. Its cells
// count days from 1970.
const DateType schemas.Type = "DATE"

// Definition levels. Every column is optional; what a list or map holds is not.
const (
	levelPresent = 1 // a value, or an empty list or map
	levelItem    = 2
)

// schemaElements describes table as a Parquet schema. No element states a
// type_length, since Spark does not prune on numbers that have one.
func schemaElements(table *schemas.Table) []format.SchemaElement {
	elements := []format.SchemaElement{{Name: table.Name, NumChildren: thrift.New(int32(len(table.Columns)))}}
	for _, column := range table.Columns {
		switch column.Type {
		case schemas.ListType:
			list := group(column.Name, format.Optional, 1)
			list.ConvertedType, list.LogicalType.Value = thrift.New(deprecated.List), &format.ListType{}
			elements = append(elements, list, group("list", format.Repeated, 1),
				leaf("element", format.Required, schemas.TextType))
		case schemas.MapType:
			entries := group(column.Name, format.Optional, 1)
			entries.ConvertedType, entries.LogicalType.Value = thrift.New(deprecated.Map), &format.MapType{}
			elements = append(elements, entries, group("key_value", format.Repeated, 2),
				leaf("key", format.Required, schemas.TextType), leaf("value", format.Required, schemas.TextType))
		default:
			elements = append(elements, leaf(column.Name, format.Optional, column.Type))
		}
	}
	return elements
}

// leafPaths returns the paths of the Parquet columns that store column.
func leafPaths(column schemas.Column) [][]string {
	switch column.Type {
	case schemas.ListType:
		return [][]string{{column.Name, "list", "element"}}
	case schemas.MapType:
		return [][]string{{column.Name, "key_value", "key"}, {column.Name, "key_value", "value"}}
	default:
		return [][]string{{column.Name}}
	}
}

func group(name string, repetition format.FieldRepetitionType, children int32) format.SchemaElement {
	return format.SchemaElement{Name: name, RepetitionType: thrift.New(repetition), NumChildren: thrift.New(children)}
}

func leaf(name string, repetition format.FieldRepetitionType, columnType schemas.Type) format.SchemaElement {
	element := format.SchemaElement{Name: name, RepetitionType: thrift.New(repetition)}
	element.Type = thrift.New(physicalType(columnType))
	switch columnType {
	case schemas.TextType:
		element.ConvertedType, element.LogicalType.Value = thrift.New(deprecated.UTF8), &format.StringType{}
	case schemas.TimeType:
		element.ConvertedType = thrift.New(deprecated.TimestampMicros)
		micros := format.TimeUnit{Value: &format.MicroSeconds{}}
		element.LogicalType.Value = &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case DateType:
		element.ConvertedType, element.LogicalType.Value = thrift.New(deprecated.Date), &format.DateType{}
	default:
	}
	return element
}

func physicalType(columnType schemas.Type) format.Type {
	switch columnType {
	case schemas.IntType, schemas.TimeType:
		return format.Int64
	case schemas.FloatType:
		return format.Double
	case schemas.BoolType:
		return format.Boolean
	case DateType:
		return format.Int32
	default:
		return format.ByteArray
	}
}
