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

// Outline is a [record.Parser] that finds what each document says below its records, which
// comes too late for a parser that reads one record at a time. In {"jobs": […],
// "last_update": 1709543000}, the time of every job is the last member.
type Outline struct {
	// Key names the array that holds the records, and TrailerKey a short member below it.
	Key, TrailerKey string

	documents []Document
	// openBraces is that of the last document. It counts those in strings too, which as a rule come in pairs.
	openBraces int
}

// At returns the document of the record at an offset in the log.
func (o *Outline) At(offset int64) Document {
	next := sort.Search(len(o.documents), func(i int) bool { return o.documents[i].offset > offset })
	if next == 0 {
		return Document{}
	}
	found := o.documents[next-1]
	found.IsUnfinished = next == len(o.documents) && o.openBraces > 0
	return found
}

// Parse implements [record.Parser], and gives no events. It searches rather than parses,
// which is safe for keys, since a string cannot hold a bare quote.
func (o *Outline) Parse(block *record.Block, _ *record.Output) error {
	text, end := block.Text, len(block.Text)
	if !block.Closed {
		end -= maxTrailerBytes
	}
	for block.At < end {
		next := indexKey(text, block.At, end, o.Key)
		if len(o.documents) > 0 {
			o.readPart(text, block.At, next)
		}
		if next < end && arrayStart(memberAt(text, next), o.Key) > 0 {
			o.documents, o.openBraces = append(o.documents, Document{offset: block.Offset + int64(next)}), 1
		}
		block.At = min(next+1, end)
	}
	return nil
}

// readPart reads text[from:to], which is of the last document or follows it.
func (o *Outline) readPart(text string, from, to int) {
	o.openBraces += strings.Count(text[from:to], "{") - strings.Count(text[from:to], "}")
	for at := indexKey(text, from, to, o.TrailerKey); at < to; at = indexKey(text, at+1, to, o.TrailerKey) {
		member := memberAt(text, at)
		value := gjson.Get("{"+member, o.TrailerKey)
		// A number that ends the text may have more digits to come.
		if gjson.Valid(value.Raw) && !strings.HasSuffix(member, value.Raw) {
			o.documents[len(o.documents)-1].Trailer = value
		}
	}
}

// indexKey returns where key, with its quotes and a colon, first starts in text[from:to], or else to.
func indexKey(text string, from, to int, key string) int {
	// A search that starts with a quote stops at every string.
	sought := key + `"`
	for ; from < to; from++ {
		at := strings.Index(text[from+1:min(len(text), to+len(sought))], sought)
		if at < 0 {
			break
		}
		from += at
		after := memberAt(text, from+1)[len(sought):]
		if text[from] == '"' && strings.HasPrefix(strings.TrimLeft(after, " \t\n"), ":") {
			return from
		}
	}
	return to
}

func memberAt(text string, at int) string { return text[at:min(len(text), at+maxTrailerBytes)] }
