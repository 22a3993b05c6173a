// Package classad reads HTCondor's ClassAds from their long, JSON and XML forms
// into one shape, so that copies of an ad in different forms agree.
package classad

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
)

// Attribute is one entry of an ad.
type Attribute struct {
	Name string
	// Value is a string without its quotes, or else the value as ClassAd
	// syntax spells it. It is empty for undefined.
	Value    string
	IsString bool
}

// Ad is a list of attributes. Their names are not case-sensitive.
type Ad []Attribute

// Index returns the place of the last attribute with this name, or -1.
func (ad Ad) Index(name string) int {
	for i := len(ad) - 1; i >= 0; i-- {
		if len(ad[i].Name) == len(name) && strings.EqualFold(ad[i].Name, name) {
			return i
		}
	}
	return -1
}

// Get returns the value of an attribute, or "".
func (ad Ad) Get(name string) string {
	if i := ad.Index(name); i >= 0 {
		return ad[i].Value
	}
	return ""
}

// ParseLine reads `Name = value`.
func ParseLine(line string) (Attribute, bool) {
	length := nameLength(line)
	value, ok := strings.CutPrefix(record.Trim(line[length:]), "=")
	if length == 0 || !ok || strings.HasPrefix(value, "=") {
		return Attribute{}, false
	}
	return literal(line[:length], record.Trim(value)), true
}

func nameLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c|0x20-'a' >= 26 && c != '_' && (i == 0 || c-'0' > 9 && c != '.') {
			return i
		}
	}
	return len(text)
}

// literal reads a value in ClassAd syntax. In the long form only a quote is
// escaped, so that the backslashes of a Windows path stand as they are.
func literal(name, value string) Attribute {
	if len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"' {
		switch text := value[1 : len(value)-1]; {
		case strings.IndexByte(text, '"') < 0:
			return Attribute{name, text, true}
		case strings.Count(text, `"`) == strings.Count(text, `\"`):
			return Attribute{name, strings.ReplaceAll(text, `\"`, `"`), true}
		}
	}
	if len(value) == len("undefined") && strings.EqualFold(value, "undefined") {
		return Attribute{Name: name}
	}
	return Attribute{Name: name, Value: shortNumber(value)}
}

// shortNumber spells 2.0 and 2.000000000000000E+00 as 2, as the text log does.
func shortNumber(text string) string {
	if text == "" || text[0]-'0' > 9 && text[0] != '-' || strings.IndexByte(text, '.') < 0 {
		return text
	}
	number, ok := parseNumber(text)
	if !ok || math.Abs(number) >= 1e15 || number != 0 && math.Abs(number) < 1e-9 {
		return text
	}
	if whole, ok := strings.CutSuffix(text, ".0"); ok {
		return whole
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// parseNumber refuses what strconv takes beyond decimal numbers.
func parseNumber(text string) (float64, bool) {
	for i := range len(text) {
		if c := text[i]; c-'0' > 9 && c != '.' && c != '-' && c != '+' && c|0x20 != 'e' {
			return 0, false
		}
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// Fields returns the attributes of a nested ad: `[ a = 1; b = "x" ]`.
func Fields(nested string) iter.Seq[Attribute] {
	return func(yield func(Attribute) bool) {
		rest := strings.TrimSuffix(strings.TrimPrefix(nested, "["), "]")
		for rest != "" {
			length := fieldLength(rest)
			if field, ok := ParseLine(record.Trim(rest[:length])); ok && !yield(field) {
				return
			}
			rest = rest[min(length+1, len(rest)):]
		}
	}
}

func fieldLength(text string) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == ';' && depth == 0:
			return i
		}
	}
	return len(text)
}

// source returns the value in ClassAd syntax.
func (a Attribute) source() string {
	switch {
	case a.IsString:
		return `"` + strings.ReplaceAll(a.Value, `"`, `\"`) + `"`
	case a.Value == "":
		return "undefined"
	}
	return a.Value
}

// nested spells the attributes as the long form does an ad inside an ad.
func (ad Ad) nested() string {
	fields := make([]string, len(ad))
	for i, attribute := range ad {
		fields[i] = attribute.Name + " = " + attribute.source()
	}
	return "[ " + strings.Join(fields, "; ") + " ]"
}

// list spells the values as the long form does a list.
func (ad Ad) list() string {
	items := make([]string, len(ad))
	for i, attribute := range ad {
		items[i] = attribute.source()
	}
	return "{ " + strings.Join(items, ",") + " }"
}
