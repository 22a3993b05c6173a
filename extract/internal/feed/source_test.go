package feed

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestDecoding(t *testing.T) {
	for content, want := range map[string]string{
		"a\r\nb\rc\n\r\n":                "a\nb\nc\n\n",
		"\xef\xbb\xbfa\xff":              "a\xff",
		"\xff\xfea\x00\r\x00\n\x00":      "a\n",
		"\xfe\xff\x00\xe9\x00\xa0\x00\n": "é \n",
		"\x00\x00a\n\x00\x00\x00b":       "a\nb",
		"size=12\x00\x00\x00\x00next":    "size=12\x00\nnext",
		"a\x00b":                         "a\x00b",
		"\u00a0Owner = \"a\u00a0b\" ©":   " Owner = \"a b\" ©",
	} {
		if got := SourceOf(content).Head(); got != want {
			t.Errorf("%q gave %q, want %q", content, got, want)
		}
	}
}

// A lake remembers offsets in the text of a log that is still being written.
func TestTextOnlyGrowsAsAFileDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		content := make([]byte, 20)
		for i := range content {
			content[i] = "a\r\n\x00"[random.IntN(4)]
		}
		whole, start := decode(nil, content), decode(nil, content[:random.IntN(20)])
		if !strings.HasPrefix(whole, start) {
			t.Fatalf("%q gave %q, and its start %q", content, whole, start)
		}
	}
}

func readText(t *testing.T, source *Source) string {
	t.Helper()
	cursor := source.newCursor(WholeLog)
	defer cursor.close()
	var whole strings.Builder
	for kept := ""; !cursor.isDone(); {
		text, err := cursor.extend(len(kept), 2*rangeBytes)
		if err != nil || !strings.HasPrefix(text, kept) {
			t.Fatalf("the kept text was lost, or the error is %v", err)
		}
		whole.WriteString(text[len(kept):])
		// Now and then, more is kept than a lead holds.
		kept = text[len(text)-min(len(text), whole.Len()%(2*leadBytes)):]
	}
	return whole.String()
}

func TestACharacterMayLieAcrossTwoRanges(t *testing.T) {
	const awkward, plain = "a\r\n\u00a0b🙂\ufffd\x00\x00\x00c\r", "a\n b🙂\ufffd\x00\nc\n"
	var shared sync.WaitGroup
	defer shared.Wait()
	for name, encode := range map[string]func(string) (string, error){
		"UTF-8":    unicode.UTF8BOM.NewEncoder().String,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	} {
		// Each shift has the ranges end at other places in awkward.
		const repeats = HeadBytes/len(awkward) + 100
		for shift := range len(awkward) {
			title := strings.Repeat("x", shift)
			content, err := encode(title + strings.Repeat(awkward, repeats))
			if err != nil {
				t.Fatal(err)
			}
			source, want := SourceOf(content), title+strings.Repeat(plain, repeats)
			source.Share = shared.Go
			if readText(t, source) != want {
				t.Errorf("%s, shifted by %d, gave another text", name, shift)
			}
			if tail, err := source.Tail(int64(len(content))); err != nil || len(tail) < HeadBytes/3 || !strings.HasSuffix(want, tail) {
				t.Errorf("%s, shifted by %d, has a wrong tail of %d bytes; error %v", name, shift, len(tail), err)
			}
		}
	}
}

func TestALogMayEndWithARange(t *testing.T) {
	for _, sizeBytes := range []int{HeadBytes - 1, HeadBytes, HeadBytes + 1, HeadBytes + rangeBytes, HeadBytes + 2*rangeBytes} {
		content := strings.Repeat("x", sizeBytes-1) + "\xc2"
		source := SourceOf(content)
		var hashed strings.Builder
		source.HashInto(&hashed)
		for pass := range 2 {
			if readText(t, source) != content || hashed.String() != content {
				t.Errorf("pass %d over %d bytes gave another text, or hashed %d", pass, sizeBytes, hashed.Len())
			}
		}
	}
}
