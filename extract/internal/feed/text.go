package feed

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// decode returns bytes as parsers see them: without a byte order mark, in UTF-8 if the
// mark says UTF-16, with "\n" for every line end, and with a space for a no-break space.
// The text is put in buffer, which may be nil, and must not change while the text is in use.
func decode(buffer, raw []byte) string {
	// There is no error, since the decoders replace what is invalid.
	decoded, _, _ := transform.Append(unicode.BOMOverride(transform.Nop), buffer[:0], raw)
	text := string(schemas.Borrow(decoded))
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	return endLinesAtHoles(record.PlainSpaces(text))
}

// endLinesAtHoles deals with the NUL bytes that NFS leaves where it lost a write. The next
// record follows them directly, so several NULs end their line. One of them stays, so that
// a cut value is not taken as whole: "size=12\0\0\0\0next" becomes "size=12\0\nnext".
// NULs at the start of a line are dropped.
func endLinesAtHoles(text string) string {
	var mended strings.Builder
	for {
		before, after, found := strings.Cut(text, "\x00")
		if !found && mended.Len() == 0 {
			return text
		}
		mended.WriteString(before)
		text = strings.TrimLeft(after, "\x00")
		switch {
		case !found:
			return mended.String()
		case before == "" || strings.HasSuffix(before, "\n"):
		case len(text) < len(after):
			mended.WriteString("\x00\n")
		default:
			mended.WriteByte(0)
		}
	}
}

// withoutCutCharacter drops what the bytes after text may turn into something else: the
// first byte of a no-break space, and the U+FFFD that stands for half a UTF-16 pair.
func withoutCutCharacter(text string) string {
	if whole, isCut := strings.CutSuffix(text, "\xc2"); isCut {
		return whole
	}
	return strings.TrimSuffix(text, "\ufffd")
}
