package classad

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/jsonstream"
	"github.com/joblake/joblake/extract/internal/record"
)

// JSONReader reads objects that follow each other or stand in arrays.
type JSONReader struct {
	scanner jsonstream.Scanner
	ad      Ad
}

// Next implements [Reader].
func (r *JSONReader) Next(block *record.Block, out *record.Output) (Record, bool) {
	object, start, ok := r.scanner.Next(block, out)
	if !ok {
		return Record{}, false
	}
	r.ad = appendMembers(r.ad[:0], gjson.Parse(object))
	return Record{Ad: r.ad, Start: start}, true
}

func appendMembers(ad Ad, container gjson.Result) Ad {
	container.ForEach(func(key, value gjson.Result) bool {
		ad = append(ad, fromJSON(key.Str, value))
		return true
	})
	return ad
}

func fromJSON(name string, value gjson.Result) Attribute {
	const expressionStart, expressionEnd = "/Expr(", ")/"
	switch {
	case value.Type == gjson.Null:
		return Attribute{Name: name}
	case value.IsObject():
		return Attribute{Name: name, Value: appendMembers(nil, value).nested()}
	case value.IsArray():
		return Attribute{Name: name, Value: appendMembers(nil, value).list()}
	case value.Type != gjson.String:
		return literal(name, value.Raw)
	case strings.HasPrefix(value.Str, expressionStart) && strings.HasSuffix(value.Str, expressionEnd):
		return literal(name, value.Str[len(expressionStart):len(value.Str)-len(expressionEnd)])
	default:
		return Attribute{name, jsonstream.Text(value), true}
	}
}
