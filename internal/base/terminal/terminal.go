// Package terminal keeps text from logs harmless on a screen.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Printable returns text without the characters that a terminal would obey
// rather than show. Tabs and line ends become spaces, so that words stay apart.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case isObeyed(r):
			return -1
		default:
			return r
		}
	}, text)
}

// PrintableJSON escapes the characters that JSON allows as they are, but that a
// terminal would obey.
func PrintableJSON(encoded string) string {
	var escaped strings.Builder
	for _, r := range encoded {
		if r > '~' && isObeyed(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func isObeyed(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// IsTerminal reports whether w is a screen, and not a file or a pipe.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
