package record

import (
	"iter"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// Trim returns text without the blanks and tabs around it.
func Trim(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	for n := len(text); n > 0 && (text[n-1] == ' ' || text[n-1] == '\t'); n-- {
		text = text[:n-1]
	}
	return text
}

// IndentBytes measures the blanks and tabs that line starts with.
func IndentBytes(line string) int {
	indent := 0
	for indent < len(line) && (line[indent] == ' ' || line[indent] == '\t') {
		indent++
	}
	return indent
}

// PlainSpaces returns text with a space for each no-break space. A log's text has none,
// so a parser needs this only for what an escape such as \u00a0 or &#160; has given.
func PlainSpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

// Lasting returns text as valid UTF-8. A parser must pass through it whatever it
// remembers for the events of later records, because [Output.Emit] cleans nothing
// for a record that is all ASCII.
func Lasting(text string) string { return schemas.CleanText(text) }

// LinesFromEnd yields the whole lines of text, last first, each with its start.
func LinesFromEnd(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for end := strings.LastIndexByte(text, '\n'); end >= 0; {
			start := strings.LastIndexByte(text[:end], '\n') + 1
			if !yield(start, text[start:end]) {
				return
			}
			end = start - 1
		}
	}
}
