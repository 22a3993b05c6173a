package feed

import (
	"strings"
	"testing"
	"testing/iotest"
)

func TestNoBreakSpaces(t *testing.T) {
	// ~ stands for a no-break space.
	hard := strings.NewReplacer("~", "\u00a0")
	for text, want := range map[string]string{
		"~ ~Owner = \"a~b\"~\n":         "   Owner = \"a~b\" \n",
		"7|my~job|2024-03-04~09:05:00":  "7|my~job|2024-03-04 09:05:00",
		"\tJob~was~held.\nmy~job ©\xc2": "\tJob was held.\nmy~job ©\xc2",
		"Cpus~~:~1\nClusterId~=~7\n~":   "Cpus  : 1\nClusterId = 7\n ",
	} {
		text, want = hard.Replace(text), hard.Replace(want)
		bytewise, err := newDecoder(iotest.OneByteReader(strings.NewReader(text))).extend("", len(text)+1)
		if got := Text([]byte(text)); got != want || bytewise != want || err != nil {
			t.Errorf("got %q, and byte by byte %q, want %q; error %v", got, bytewise, want, err)
		}
	}
}
