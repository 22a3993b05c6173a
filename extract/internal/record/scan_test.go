package record

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAppendFieldsEqualsSplit(t *testing.T) {
	const alphabet = "||a}\x00\xfc\x80"
	random := rand.New(rand.NewPCG(1, 2))
	for length := range 300 {
		text := make([]byte, length)
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		for _, delimiter := range []string{"|", "\x00", "\xfc"} {
			if got, want := AppendFields(nil, string(text), delimiter[0]), strings.Split(string(text), delimiter); !slices.Equal(got, want) {
				t.Fatalf("%q at %q gave %q", text, delimiter, got)
			}
		}
	}
}

func TestIsASCIISeesEveryByte(t *testing.T) {
	clean := strings.Repeat("\x7f", 70)
	for at := range len(clean) {
		if !isASCII(clean[:at]) || isASCII(clean[:at]+"\x80"+clean[at+1:]) {
			t.Errorf("wrong at byte %d", at)
		}
	}
}
