package columnar

import (
	"fmt"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/joblake/joblake/schemas"
)

// leaves returns the Parquet columns that store column, or nil if the file
// lacks it. Read as the wrong type, their bits would make other values.
func (r *Reader) leaves(column schemas.Column) ([]*parquet.Column, error) {
	stored := r.file.Root().Column(column.Name)
	if stored == nil {
		return nil, nil
	}
	var leaves []*parquet.Column
	for _, path := range leafPaths(column) {
		leaf := descend(stored, path[1:])
		if leaf == nil || !hasLevelsOf(column, stored, leaf) || !hasTypeOf(column, leaf.Type()) {
			return nil, fmt.Errorf("it is stored as %s, and should be %s", stored.Type(), column.Type)
		}
		leaves = append(leaves, leaf)
	}
	return leaves, nil
}

// descend returns the leaf at a path below from, or nil.
func descend(from *parquet.Column, path []string) *parquet.Column {
	for _, name := range path {
		from = from.Column(name)
		if from == nil {
			return nil
		}
	}
	if !from.Leaf() {
		return nil
	}
	return from
}

func hasLevelsOf(column schemas.Column, stored, leaf *parquet.Column) bool {
	if column.Type == schemas.ListType || column.Type == schemas.MapType {
		return stored.Optional() && leaf.MaxRepetitionLevel() == 1
	}
	return leaf.MaxRepetitionLevel() == 0
}

func hasTypeOf(column schemas.Column, stored parquet.Type) bool {
	physical := stored.PhysicalType()
	if physical == nil || *physical != physicalType(column.Type) {
		return false
	}
	var logical format.LogicalTypeValue
	if annotation := stored.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case nil, *format.StringType:
		return column.Type != schemas.TimeType
	case *format.IntType:
		return column.Type == schemas.IntType && logical.IsSigned
	case *format.TimestampType:
		_, isMicroseconds := logical.Unit.Value.(*format.MicroSeconds)
		return column.Type == schemas.TimeType && isMicroseconds
	default:
		return false
	}
}
