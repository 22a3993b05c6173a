package record

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// Attr returns the value of a key in an event's attrs, or "".
func Attr(event *schemas.Event, key string) string {
	for _, attr := range event.Attrs {
		if attr.Key == key {
			return attr.Value
		}
	}
	return ""
}

// TakeAttr is [Attr], and takes the key out.
func TakeAttr(event *schemas.Event, key string) string {
	value := Attr(event, key)
	if value != "" {
		event.Attrs = slices.DeleteFunc(event.Attrs, func(attr schemas.Attr) bool { return attr.Key == key })
	}
	return value
}

// keySet finds repeated keys without a map, since nearly no record has any.
// Each slot holds the position of an attr plus one.
type keySet [512]uint8

// repeats is true if a key repeats, and to be safe also for an empty key or 255 keys and more.
func (s *keySet) repeats(attrs []schemas.Attr) bool {
	const fewAttrs = 8
	if len(attrs) <= fewAttrs {
		for i := range attrs {
			for j := range i {
				if attrs[i].Key == attrs[j].Key {
					return true
				}
			}
		}
		return false
	}
	if len(attrs) >= 255 {
		return true
	}
	*s = keySet{}
	for i := range attrs {
		key := attrs[i].Key
		if key == "" {
			return true
		}
		slot := len(key)*37 + int(key[0])*11 + int(key[len(key)/2])*5 + int(key[len(key)-1])
		for ; s[slot%len(s)] != 0; slot++ {
			if attrs[s[slot%len(s)]-1].Key == key {
				return true
			}
		}
		s[slot%len(s)] = uint8(i + 1)
	}
	return false
}

// joinRepeats makes keys unique, as Parquet readers need them to be.
func joinRepeats(attrs []schemas.Attr) []schemas.Attr {
	values := make(map[string][]string, len(attrs))
	unique := attrs[:0]
	for _, attr := range attrs {
		key := attr.Key
		if values[key] == nil {
			unique = append(unique, schemas.Attr{Key: key})
		}
		values[key] = append(values[key], attr.Value)
	}
	for i := range unique {
		unique[i].Value = strings.Join(values[unique[i].Key], "\n")
	}
	return unique
}
