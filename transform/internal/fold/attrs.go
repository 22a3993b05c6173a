package fold

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// Attr returns the value of a key in e's attrs, in any case, or "".
func Attr(e *schemas.Event, key string) string {
	if at := attrIndex(e, key); at >= 0 {
		return e.Attrs[at].Value
	}
	return ""
}

// TakeAttr is [Attr], and takes the key out. It leaves the old list of attrs as it is.
func TakeAttr(e *schemas.Event, key string) string {
	at := attrIndex(e, key)
	if at < 0 {
		return ""
	}
	value := e.Attrs[at].Value
	e.Attrs = slices.Concat(e.Attrs[:at], e.Attrs[at+1:])
	return value
}

func attrIndex(e *schemas.Event, key string) int {
	return slices.IndexFunc(e.Attrs, func(attr schemas.Attr) bool {
		return len(attr.Key) == len(key) && strings.EqualFold(attr.Key, key)
	})
}
