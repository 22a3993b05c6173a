// Package interop tests a lake with the programs that people read it with.
//
// It is a module of its own because DuckDB needs cgo, and etl must not. The
// tests build etl from the folder above and run it as a user would.
package interop
