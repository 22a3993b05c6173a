package classad

import (
	"encoding/xml"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/joblake/joblake/extract/internal/record"
)

const (
	adStart, adEnd = "<c>", "</c>"
	maxXMLDepth    = 64
)

var (
	errTooDeep = errors.New("it is nested deeper than the limit of 64")
	errNotAnAd = errors.New("its elements are not those of a ClassAd")
)

// XMLReader reads <c> elements, with or without a prolog and a root.
type XMLReader struct{ ad Ad }

// Next implements [Reader].
func (r *XMLReader) Next(block *record.Block, out *record.Output) (Record, bool) {
	for {
		at := strings.Index(block.Rest(), adStart)
		if at < 0 {
			block.Advance(max(0, len(block.Rest())-len(adStart)))
			return Record{}, false
		}
		block.Advance(at)
		start, text := block.Position, block.Rest()
		length, whole := frameXML(text)
		if !whole && length == len(text) && !block.Closed {
			return Record{}, false
		}
		block.Advance(length)
		if !whole {
			out.Reject(block, start, "the XML record is cut off before its </c>")
		} else if err := r.decode(text[:length]); err != nil {
			out.Reject(block, start, "the XML record cannot be read: "+err.Error())
		} else {
			return Record{Ad: r.ad, Start: start}, true
		}
	}
}

// frameXML measures the ad that text starts with. A <c> where no value can stand
// is the start of the next record, and this one was cut off.
func frameXML(text string) (length int, whole bool) {
	// open holds the starts of the open elements, and closed that of the last closed.
	open := append(make([]int, 0, 4), 0)
	closed := 0
	inList := false
	for at := len(adStart); ; {
		next := strings.Index(text[at:], "c>")
		if next < 0 {
			return len(text), false
		}
		at += next + len("c>")
		if strings.HasSuffix(text[:at], adEnd) {
			open, closed = open[:len(open)-1], open[len(open)-1]
			if len(open) == 0 {
				return at, true
			}
			inList = inList && !strings.HasPrefix(strings.TrimLeft(text[at:], " \t\n"), "</l>")
		} else if before, ok := strings.CutSuffix(text[:at], adStart); ok {
			switch previous := strings.TrimRight(before, " \t\n"); {
			case strings.HasSuffix(previous, "<l>"):
				inList = true
			case strings.HasSuffix(previous, `">`):
			case !strings.HasSuffix(previous, adEnd):
				return len(before), false
			case !inList:
				// What looked like a value was already the next record.
				return closed, false
			}
			open = append(open, len(before))
		}
	}
}

func (r *XMLReader) decode(text string) error {
	decoder := xml.NewDecoder(strings.NewReader(strings.Map(legalInXML, text)))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	var err error
	r.ad, _, err = appendChildren(r.ad[:0], decoder, 1)
	return err
}

// legalInXML replaces what HTCondor copies from a job but XML forbids.
func legalInXML(r rune) rune {
	if r < ' ' && r != '\n' && r != '\t' || r == 0xFFFE || r == 0xFFFF {
		return utf8.RuneError
	}
	return r
}

// appendChildren reads to the end of the current element, and also returns its text.
func appendChildren(ad Ad, decoder *xml.Decoder, depth int) (Ad, string, error) {
	if depth > maxXMLDepth {
		return nil, "", errTooDeep
	}
	var text []byte
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case nil:
			return nil, "", err
		case xml.EndElement:
			return ad, record.PlainSpaces(string(text)), nil
		case xml.CharData:
			text = append(text, token...)
		case xml.StartElement:
			child, err := fromXML(token, decoder, depth+1)
			if err != nil {
				return nil, "", err
			}
			ad = append(ad, child)
		}
	}
}

func fromXML(element xml.StartElement, decoder *xml.Decoder, depth int) (Attribute, error) {
	children, text, err := appendChildren(nil, decoder, depth)
	if err != nil {
		return Attribute{}, err
	}
	switch kind := element.Name.Local; {
	case kind == "a" && len(element.Attr) > 0 && len(children) == 1:
		children[0].Name = element.Attr[0].Value
		return children[0], nil
	case kind == "c":
		return Attribute{Value: children.nested()}, nil
	case kind == "l":
		return Attribute{Value: children.list()}, nil
	case kind == "a" || len(children) > 0:
		return Attribute{}, errNotAnAd
	case kind == "s":
		return Attribute{Value: text, IsString: true}, nil
	case kind == "b" && len(element.Attr) > 0:
		return Attribute{Value: strconv.FormatBool(strings.HasPrefix(element.Attr[0].Value, "t"))}, nil
	case kind == "er":
		return Attribute{Value: "error"}, nil
	default:
		return literal("", strings.TrimSpace(text)), nil
	}
}
