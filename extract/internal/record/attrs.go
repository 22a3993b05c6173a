package record

import (
	"strings"
	"unicode/utf8"

	"github.com/joblake/joblake/schemas"
)

// keySet finds repeated keys without a map, since nearly no record has any.
// Each slot holds the position of an attr plus one.
type keySet [512]uint8

// mayRepeat is true if a key repeats, or could once invalid UTF-8 is cleaned.
func (s *keySet) mayRepeat(attrs []schemas.Attr) bool {
	if len(attrs) < 2 {
		return false
	}
	if len(attrs) >= 255 {
		return true
	}
	*s = keySet{}
	for i := range attrs {
		key := attrs[i].Key
		if key == "" || !utf8.ValidString(key) {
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
		key := strings.ToValidUTF8(attr.Key, string(utf8.RuneError))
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
