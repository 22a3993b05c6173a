package jsonstream

import "strings"

// maxDepth is also the width of the word that holds the stack of brackets.
const maxDepth = 64

type framing int

const (
	whole framing = iota
	unfinished
	broken
	tooDeep
	// document is an object that turned out to hold the array of records.
	document
)

// frame measures the object that text starts with. It checks only as much
// grammar as it takes to notice that a cut object is followed by the next one.
func frame(text, key string) (length int, result framing) {
	var (
		inArray  uint64 // one bit per open bracket, the innermost lowest
		depth    int
		previous byte = ':'
	)
	for at := 0; at < len(text); at++ {
		c := text[at]
		switch c {
		case ' ', '\t', '\n':
			continue
		case '"':
			if length := arrayStart(text[at:], key); length > 0 && depth == 1 {
				return at + length, document
			} else if length > 0 {
				return at, broken
			}
			at = stringEnd(text, at)
			if at < len(text) && text[at] != '"' {
				return at, broken
			}
		case '{', '[':
			if previous != ':' && (inArray&1 == 0 || previous != '[' && previous != ',') {
				return at, broken
			}
			depth++
			if depth > maxDepth {
				return at, tooDeep
			}
			inArray <<= 1
			if c == '[' {
				inArray |= 1
			}
		case '}', ']':
			if (c == ']') != (inArray&1 == 1) {
				return at, broken
			}
			inArray, depth = inArray>>1, depth-1
			if depth == 0 {
				return at + 1, whole
			}
		case '\\':
			return at, broken
		}
		previous = c
	}
	return len(text), unfinished
}

// stringEnd returns the index of the quote that closes the string at open, of
// the line end that breaks it, or else the length of text.
func stringEnd(text string, open int) int {
	for at := open + 1; at < len(text); at++ {
		switch text[at] {
		case '"', '\n':
			return at
		case '\\':
			at++
		}
	}
	return len(text)
}

// arrayStart measures the `"key": [` that text starts with, or returns 0.
func arrayStart(text, key string) int {
	at := len(key) + 2
	if key == "" || len(text) < at || text[0] != '"' || text[at-1] != '"' || !strings.HasPrefix(text[1:], key) {
		return 0
	}
	for _, want := range []byte{':', '['} {
		at = skipSpace(text, at)
		if at == len(text) || text[at] != want {
			return 0
		}
		at++
	}
	return at
}

func skipSpace(text string, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\n' || text[at] == '\t') {
		at++
	}
	return at
}
