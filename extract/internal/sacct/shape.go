package sacct

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// shape is what a column's values look like. sacct escapes nothing, so shapes
// are all that tells a delimiter from the same text within a value.
type shape uint8

const (
	// These take one field, except that "CANCELLED by 5002" holds blanks.
	shapeWord  shape = iota
	shapeEmpty       // after the last delimiter of sacct -p
	shapeID
	shapeTime
	shapeState
	shapeExit
	shapeDuration
	shapeQuantity

	// These hold commas.
	shapeList
	shapeGRES
	shapeNodes
	shapeTRES

	// These hold any delimiter.
	shapeConstraints

	// These hold newlines too.
	shapeName
	shapePath
	shapeProse
)

func (s shape) isList() bool     { return s >= shapeList && s <= shapeTRES }
func (s shape) isFreeText() bool { return s >= shapeName }

// spans reports whether a value may hold the delimiter.
func (s shape) spans(delimiter string) bool {
	return s >= shapeConstraints || s.isList() && delimiter == "," ||
		(s == shapeState || s == shapeNodes) && delimiter == " "
}

// holds reports whether text can be a whole value.
func (s shape) holds(text string) bool {
	text = record.Trim(text)
	if slurm.IsAbsent(text) {
		return s != shapeID && (s != shapeEmpty || text == "")
	}
	if !s.isFreeText() && strings.Contains(text, "\n") {
		return false
	}
	switch s {
	case shapeEmpty:
		return false
	case shapeID, shapeTime, shapeExit:
		return s.isProvenBy(text)
	case shapeState:
		word, _, _ := strings.Cut(text, " ")
		return slurm.IsState(text) || len(word) > 1 && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
	case shapeDuration:
		return s.isProvenBy(text) || slurm.IsNoLimit(text)
	case shapeQuantity:
		return slurm.CountDigits(text) > 0 && !strings.ContainsAny(text, ":= ") || slurm.IsNoLimit(text)
	case shapeWord, shapeList, shapeNodes:
		return !strings.Contains(text, "=") && !isStamp(text) && strings.Count(text, "[") == strings.Count(text, "]")
	case shapeGRES, shapeTRES:
		return s.continuesWith(text)
	case shapePath:
		return text[0] == '/'
	}
	return true
}

// isProvenBy reports whether text has a spelling that only this shape has.
func (s shape) isProvenBy(text string) bool {
	switch s {
	case shapeID:
		_, _, ok := slurm.SplitID(text)
		return ok
	case shapeTime:
		return slurm.IsTime(text)
	case shapeState:
		return len(text) > len("OOM") && slurm.IsState(text)
	case shapeExit:
		_, _, ok := slurm.ParseExit(text)
		return ok
	case shapeDuration:
		return slurm.ParseDuration(text).Valid()
	}
	return false
}

// startsWith reports whether text can be the first of a value's several fields.
func (s shape) startsWith(text string) bool {
	switch s {
	case shapePath:
		return strings.HasPrefix(record.Trim(text), "/")
	case shapeState:
		return text == "CANCELLED"
	case shapeNodes:
		return s.continuesWith(text) && text[0]-'0' > 9
	}
	return s.continuesWith(text)
}

// continuesWith reports whether text can be a later one of them.
func (s shape) continuesWith(text string) bool {
	if s.isFreeText() {
		// Otherwise a name could swallow the join of two rows.
		return !isStamp(record.Trim(text))
	}
	if text == "" || strings.ContainsAny(text, " \n") {
		return false
	}
	hasValue := strings.Contains(text, "=")
	switch s {
	case shapeState:
		return text == "by" || slurm.IsNumber(text)
	case shapeTRES:
		return hasValue
	case shapeGRES, shapeList:
		return !hasValue && text[0]-'0' > 9
	case shapeNodes:
		return !hasValue && !strings.Contains(text, ":")
	}
	return true
}

// isStamp reports whether text is a time, and could not be a mere number.
func isStamp(text string) bool { return strings.Contains(text, ":") && slurm.IsTime(text) }
