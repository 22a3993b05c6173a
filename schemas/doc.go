// Package schemas declares the lake's tables: their row types, the
// vocabularies of their columns, and each column's type and description.
//
// A column is one tagged field of a row type. The Parquet schema, "etl schema",
// the DuckDB comments and docs/tables.md all derive from that field.
//
// The zero value of every field is NULL: an empty string, a nil list, or a zero
// [Int], [Float], [Time] or [Bool]. So cmp.Or picks the first known value.
package schemas
