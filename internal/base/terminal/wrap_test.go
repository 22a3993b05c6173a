package terminal

import (
	"strings"
	"testing"
)

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "",
		"fits in 10":           "fits in 10",
		"just one more":        "just one|more",
		"a  b       c":         "a  b|c",
		"one\n\n  two":         "one||  two",
		"see /a/long/path now": "see|/a/long/path|now",
		"東京 大阪 京都":             "東京 大阪|京都",
	} {
		if got := strings.Join(Wrap(text, 10), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
