package jsonstream

import (
	"sort"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/record"
)

// maxTrailerBytes bounds the member that an Outline keeps, with its key and blanks.
const maxTrailerBytes = 512

// Document is what an [Outline] knows of one document.
type Document struct {
	// Trailer is the value of the member below the records, if there is one.
	Trailer gjson.Result
	// IsUnfinished says that the log ends within the document.
	IsUnfinished bool
	// offset is where its array of records starts in the log.
	offset int64
}

// Outline is a [record.Parser] that finds what each document says below its records,
// where it comes too late for a parser that reads one record at a time.
type Outline struct {
	// Key names the array that holds the records, and TrailerKey a short member below it.
	Key, TrailerKey string

	documents []Document
	// depth counts the open brackets of the last document.
	depth int
}

// At returns the document of the record at an offset in the log.
func (o *Outline) At(offset int64) Document {
	next := sort.Search(len(o.documents), func(i int) bool { return o.documents[i].offset > offset })
	if next == 0 {
		return Document{}
	}
	found := o.documents[next-1]
	found.IsUnfinished = next == len(o.documents) && o.depth > 0
	return found
}

// Parse implements [record.Parser], and gives no events.
func (o *Outline) Parse(block *record.Block, _ *record.Output) error {
	text := block.Text
	for at := block.At; at < len(text); at++ {
		// Half of the text is indentation.
		for strings.HasPrefix(text[at:], "    ") && at+4 < len(text) {
			at += 4
		}
		switch c := text[at]; {
		case c == '"':
			end := stringEnd(text, at)
			if !block.Closed && max(end, at+maxTrailerBytes) >= len(text) {
				block.At = at
				return nil
			}
			if length := end - at - 1; length == len(o.Key) || length == len(o.TrailerKey) {
				o.noteKey(text[at:min(len(text), at+maxTrailerBytes)], block.Offset+int64(at))
			}
			at = end
		case c <= ' ' || o.depth == 0:
		case c == '{' || c == '[':
			o.depth++
		case c == '}' || c == ']':
			o.depth--
		}
	}
	block.At = len(text)
	return nil
}

// noteKey looks at text that starts with a string.
func (o *Outline) noteKey(text string, offset int64) {
	if arrayStart(text, o.Key) > 0 {
		o.documents, o.depth = append(o.documents, Document{offset: offset}), 1
		return
	}
	if o.depth == 0 || !strings.HasPrefix(text[1:], o.TrailerKey) {
		return
	}
	value := gjson.Get("{"+text, o.TrailerKey)
	// A number that ends the text may have more digits to come.
	if last := &o.documents[len(o.documents)-1]; gjson.Valid(value.Raw) && !strings.HasSuffix(text, value.Raw) {
		last.Trailer = gjson.Parse(strings.Clone(value.Raw))
	}
}
