package policy

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/joblake/joblake/schemas"
)

// Boundary says where a name must begin and end to count as mentioned in a text.
type Boundary bool

const (
	// WholeWord finds ada in "ada_1" and "ada.smith", but not in "adam".
	WholeWord Boundary = false
	// WholeName finds ada in "/home/ada/x" and "by ada.", but in nothing that could be another login.
	WholeName Boundary = true
)

// isBefore reports whether a name may end where rest begins.
func (b Boundary) isBefore(rest string) bool {
	next, sizeBytes := utf8.DecodeRuneInString(rest)
	if b == WholeName && isJoiner(next) {
		next, _ = utf8.DecodeRuneInString(rest[sizeBytes:])
	}
	return !isLetterOrDigit(next)
}

// isAfter reports whether a name may begin where start ends.
func (b Boundary) isAfter(start string) bool {
	last, sizeBytes := utf8.DecodeLastRuneInString(start)
	if b == WholeName && isJoiner(last) {
		last, _ = utf8.DecodeLastRuneInString(start[:len(start)-sizeBytes])
	}
	return !isLetterOrDigit(last)
}

func isJoiner(r rune) bool { return r == '.' || r == '_' || r == '-' }

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// canFind reports whether a name can be told from other text. In free text, a short uid
// cannot be told from any other figure.
func (b Boundary) canFind(name string) bool {
	const minDigits = 6
	return b == WholeWord || len(name) >= minDigits || strings.Trim(name, "0123456789") != ""
}

// Mentions reports whether text mentions name.
func Mentions(text, name string, boundary Boundary) bool {
	for at := 0; boundary.canFind(name); at++ {
		offset := strings.Index(text[at:], name)
		if offset < 0 {
			return false
		}
		at += offset
		if boundary.isAfter(text[:at]) && boundary.isBefore(text[at+len(name):]) {
			return true
		}
	}
	return false
}

// replace puts pseudonyms in the place of the names of the chosen users.
func (e *Eraser) replace(text string, boundary Boundary, isChosen func(*User) bool) string {
	var replaced []byte
	copiedBytes := 0
	for at := range text {
		if at < copiedBytes || !boundary.isAfter(text[:at]) {
			continue
		}
		if user := e.mentionedAt(text[at:], boundary); user != nil && isChosen(user) {
			replaced = append(append(replaced, text[copiedBytes:at]...), user.Pseudonym...)
			copiedBytes = at + user.NameBytes
		}
	}
	if replaced == nil {
		return text
	}
	return string(replaced) + text[copiedBytes:]
}

// mentionedAt returns the user with the longest name that rest begins with, or nil.
func (e *Eraser) mentionedAt(rest string, boundary Boundary) (found *User) {
	if schemas.IsPseudonym(rest) {
		return nil // Even if a user was called "forgotten".
	}
	for _, length := range e.lengths {
		if length > len(rest) || !boundary.isBefore(rest[length:]) || !boundary.canFind(rest[:length]) {
			continue
		}
		if user := e.userNamed(rest[:length]); user != nil && (found == nil || length > found.NameBytes) {
			found = user
		}
	}
	return found
}

// Text returns a path or a message with the pseudonym in the place of each forgotten name.
func (e *Eraser) Text(message string) string {
	if len(e.Users) == 0 {
		return message
	}
	return e.replace(message, WholeWord, func(*User) bool { return true })
}
