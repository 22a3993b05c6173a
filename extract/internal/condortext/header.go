package condortext

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/condorevent"
)

// header is an event's first line: "005 (490.000.000) 2024-05-14 09:00:00 Job terminated."
type header struct {
	code  condorevent.Code
	id    condorevent.ID
	stamp clock.Stamp
	text  string
}

// progress is how much of a header a line has.
type progress int

const (
	noHeader progress = iota
	hasCode
	hasID
	hasTime
)

const codeLength = len("005 ")

func (h *header) parse(line string) progress {
	if len(line) < len("005 (490") || line[4] != '(' || !isCode(line) {
		return noHeader
	}
	h.code = condorevent.Code(int(line[0]-'0')*100 + int(line[1]-'0')*10 + int(line[2]-'0'))
	rest, ok := line[codeLength+1:], true
	h.id.Cluster, rest, ok = cutNumber(rest, '.', ok)
	h.id.Proc, rest, ok = cutNumber(rest, '.', ok)
	h.id.Subproc, rest, ok = cutNumber(rest, ')', ok)
	if !ok {
		// HTCondor pads an id to three places, unlike "100 (5%) of the jobs".
		if isDigit(line[6]) && isDigit(line[7]) {
			return hasCode
		}
		return noHeader
	}
	h.stamp, rest, ok = clock.Cut(skipBlanks(rest))
	if !ok {
		return hasID
	}
	h.text = skipBlanks(rest)
	return hasTime
}

// isEvent is for a parsed header, and false for that of the global log itself.
func (h *header) isEvent() bool { return !condorevent.IsLogHeader(h.code, h.text) }

// findHeader returns where in line a whole header starts, or -1. It need not be
// the line's start: a writer that dies in mid-line is followed by the next event.
func findHeader(line string) int {
	for at := codeLength; at < len(line); at++ {
		next := strings.IndexByte(line[at:], '(')
		if next < 0 {
			break
		}
		at += next
		if isCode(line[at-codeLength:]) && new(header).parse(line[at-codeLength:]) == hasTime {
			return at - codeLength
		}
	}
	return -1
}

// findLastHeader is like findHeader, but passes over a header at the line's start.
func findLastHeader(line string) int {
	last := -1
	for from := strings.IndexByte(line, '(') + 1; ; from = last + codeLength {
		at := findHeader(line[from:])
		if at < 0 {
			return last
		}
		last = from + at
	}
}

func isCode(text string) bool {
	return isDigit(text[2]) && text[3] == ' ' && isDigit(text[1]) && isDigit(text[0])
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// cutNumber reads a number and the byte that ends it, if all was ok so far.
func cutNumber(text string, end byte, ok bool) (int64, string, bool) {
	const maxDigits = 18
	text, negative := strings.CutPrefix(text, "-")
	number, length := int64(0), 0
	for ; length < len(text) && isDigit(text[length]); length++ {
		number = number*10 + int64(text[length]-'0')
	}
	if !ok || length == 0 || length > maxDigits || length == len(text) || text[length] != end {
		return 0, "", false
	}
	if negative {
		number = -number
	}
	return number, text[length+1:], true
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func skipBlanks(text string) string {
	at := 0
	for at < len(text) && isBlank(text[at]) {
		at++
	}
	return text[at:]
}

// cutWord splits text at its first blanks.
func cutWord(text string) (word, rest string) {
	length := 0
	for length < len(text) && !isBlank(text[length]) {
		length++
	}
	return text[:length], skipBlanks(text[length:])
}

// between returns what text has between a prefix and a suffix.
func between(text, prefix, suffix string) (string, bool) {
	text, hasPrefix := strings.CutPrefix(text, prefix)
	text, hasSuffix := strings.CutSuffix(text, suffix)
	return text, hasPrefix && hasSuffix
}
