package gridenginejson

import (
	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/jsonstream"
)

// These read a line in one pass. gjson takes one to check it and one for each level
// of its objects, which made the parser three times as slow. Each function returns
// the place just past what it has read, or broken.

const broken = -1

// readObject hands each member of the object at a place, and of those in it, to take.
func (r *reader) readObject(line string, at int, name string, depth int) int {
	const maxDepth = 8
	at = skipBlanks(line, at+1)
	if byteAt(line, at) == '}' {
		return at + 1
	}
	for depth < maxDepth {
		key, end := readString(line, at)
		at = skipBlanks(line, end)
		if byteAt(line, at) != ':' {
			return broken
		}
		at = skipBlanks(line, at+1)
		if byteAt(line, at) == '{' {
			end = r.readObject(line, at, key, depth+1)
		} else {
			var value string
			value, end = readValue(line, at)
			r.take(name, key, value)
		}
		at = skipBlanks(line, end)
		switch byteAt(line, at) {
		case '}':
			return at + 1
		case ',':
			at = skipBlanks(line, at+1)
		default:
			return broken
		}
	}
	return broken
}

// byteAt returns 0 outside the line.
func byteAt(line string, at int) byte {
	if uint(at) < uint(len(line)) {
		return line[at]
	}
	return 0
}

func skipBlanks(line string, at int) int {
	for byteAt(line, at) == ' ' {
		at++
	}
	return at
}

func readValue(line string, at int) (value string, end int) {
	switch first := byteAt(line, at); {
	case first == '"':
		return readString(line, at)
	case first-'0' <= 9 || first == '-':
		end = at + 1
		for isNumberByte(byteAt(line, end)) {
			end++
		}
		return line[at:end], end
	case first == '[' || first == 't' || first == 'f' || first == 'n':
		// Grid Engine itself writes none of these.
		other := gjson.Get("["+line[at:], "0")
		if gjson.Valid(other.Raw) {
			return other.String(), at + len(other.Raw)
		}
	}
	return "", broken
}

func isNumberByte(c byte) bool {
	return c-'0' <= 9 || c == '.' || c|0x20 == 'e' || c == '-' || c == '+'
}

func readString(line string, at int) (text string, end int) {
	if byteAt(line, at) != '"' {
		return "", broken
	}
	hasEscapes := false
	for end = at + 1; end < len(line); end++ {
		switch line[end] {
		case '\\':
			end, hasEscapes = end+1, true
		case '"':
			if hasEscapes {
				return jsonstream.Text(gjson.Parse(line[at : end+1])), end + 1
			}
			return line[at+1 : end], end + 1
		}
	}
	return "", broken
}
