package classad

import (
	"iter"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
)

// Record is an ad and its place in a log.
type Record struct {
	// Ad is valid until the reader is called again.
	Ad    Ad
	Start record.Position
	// Banner is the "***" line that follows an ad in a history file.
	Banner string
	// Provisional says that nothing marks the ad's end.
	Provisional bool
}

// Reader cuts one form of text into ads.
type Reader interface {
	// Next returns the next ad and leaves block just past it. It rejects broken
	// ads to out. When ok is false the block is used up, as far as a
	// [record.Parser] must use it.
	Next(block *record.Block, out *record.Output) (found Record, ok bool)
	// Cuts yields places in the text that the reader is to read next, last first,
	// at which another reader can take over, each with a maker of that reader.
	Cuts(text string) iter.Seq2[int, func() Reader]
}

// FirstMention reports whether line is the first in the head to hold name. An
// ad's attributes come in any order, so no one line tells its format; this
// picks the one line at which Detect reads the whole head. rest is as in Detect.
func FirstMention(name, line, rest, head string) bool {
	return strings.Contains(line, name) && strings.LastIndex(head[:len(head)-len(rest)], name) < 0
}

// MayBeMarkup reports whether a line, which is not empty, starts as one of JSON or XML does.
func MayBeMarkup(line string) bool {
	return line[0] == '"' || line[0] == '{' || line[0] == '<' || strings.HasPrefix(line, "[{")
}

// Finds reports whether reader finds an ad in head for which wanted is true.
func Finds(reader Reader, head string, wanted func(Ad) bool) bool {
	block, out := record.Block{Text: head, Closed: true, Last: true}, record.NewOutput(record.Discard{})
	for found, ok := reader.Next(&block, out); ok; found, ok = reader.Next(&block, out) {
		if wanted(found.Ad) {
			return true
		}
	}
	return false
}
