package feed

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

func TestText(t *testing.T) {
	for content, want := range map[string]string{
		"a\r\nb\rc\n\r\n":             "a\nb\nc\n\n",
		"\xef\xbb\xbfa\xff":           "a\xff",
		"\xff\xfea\x00\r\x00\n\x00":   "a\n",
		"\xfe\xff\x00\xe9\x00\n":      "é\n",
		"a\n\x00\x00\x00b":            "a\nb",
		"size=12\x00\x00\x00\x00next": "size=12\x00\nnext",
		"a\x00b":                      "a\x00b",
	} {
		if got := Text([]byte(content)); got != want {
			t.Errorf("%q gave %q, want %q", content, got, want)
		}
	}
}

func TestTextOnlyGrowsAsAFileDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		content := make([]byte, 20)
		for i := range content {
			content[i] = "a\r\n\x00"[random.IntN(4)]
		}
		whole := Text(content)
		bytewise, err := newDecoder(iotest.OneByteReader(strings.NewReader(string(content)))).extend("", 99)
		if err != nil || bytewise != whole || !strings.HasPrefix(whole, Text(content[:random.IntN(20)])) {
			t.Fatalf("%q gave %q, and a byte at a time %q", content, whole, bytewise)
		}
	}
}

// lines lists the number, length and end of each line, and the rejects.
type lines struct{ found []string }

func (l *lines) Parse(block *record.Block, _ *record.Output) error {
	for {
		number := block.Line
		line, ok := block.NextLine()
		if !ok {
			return nil
		}
		l.found = append(l.found, fmt.Sprint(number, len(line), block.Offset+int64(block.At)))
	}
}

func (l *lines) Event(*schemas.Event, int64) {}

func (l *lines) Reject(line int64, reason, _ string) {
	l.found = append(l.found, fmt.Sprint(line, " ", reason))
}

func TestLineLimit(t *testing.T) {
	for length, second := range map[int]string{
		record.MaxBytes:     fmt.Sprint(2, record.MaxBytes, record.MaxBytes+3),
		record.MaxBytes + 1: "2 " + record.TooLong,
		record.MaxBytes * 3: "2 " + record.TooLong,
	} {
		var got lines
		err := Job{Parser: &got, Sink: &got}.Parse(t.Context(), strings.NewReader("a\n"+strings.Repeat("x", length)+"\nbc"))
		if want := []string{"1 1 2", second, fmt.Sprint(3, 2, length+5)}; err != nil || !slices.Equal(got.found, want) {
			t.Errorf("got %q and %v, want %q", got.found, err, want)
		}
	}
}

func TestAReadErrorIsNotAnEnd(t *testing.T) {
	var got lines
	failure := errors.New("stale file handle")
	err := Job{Parser: &got, Sink: &got}.Parse(t.Context(), io.MultiReader(strings.NewReader("half"), iotest.ErrReader(failure)))
	if !errors.Is(err, failure) || len(got.found) > 0 {
		t.Error(got.found, err)
	}
}

type panicking struct{}

func (panicking) Parse(*record.Block, *record.Output) error { panic("out of range") }

func TestAPanicFailsOnlyItsLog(t *testing.T) {
	job := Job{Parser: panicking{}, Sink: new(lines)}
	format := &record.Format{Detect: func(string, string, record.Options) bool { panic("out of range") }}
	_, detectErr := Detect([]*record.Format{format}, record.Options{Head: "a\n"})
	for _, err := range []error{detectErr, job.ParseText("a\n"), job.Parse(t.Context(), strings.NewReader("a\n"))} {
		if !errors.Is(err, ErrBug) || !strings.Contains(err.Error(), "out of range") {
			t.Error(err)
		}
	}
}

func TestTheEarliestClaimWins(t *testing.T) {
	claiming := func(word string) *record.Format {
		return &record.Format{Name: word, Detect: func(line, _ string, _ record.Options) bool { return line == word }}
	}
	got, err := Detect([]*record.Format{claiming("a"), claiming("b")}, record.Options{Head: "title\n\n  b \na\n"})
	if err != nil || got.Name != "b" {
		t.Errorf("the format is %v, error %v", got, err)
	}
}
