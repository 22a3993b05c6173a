package jsonstream

import (
	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/record"
)

// Text returns the text of a JSON string. An escaped no-break space is a space, as a bare one is.
func Text(value gjson.Result) string {
	if hasEscapes := len(value.Raw) > len(value.Str)+len(`""`); hasEscapes {
		return record.PlainSpaces(value.Str)
	}
	return value.Str
}
