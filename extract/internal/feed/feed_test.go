package feed

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/record"
)

// lines lists the number, length and end of each line, and the rejects.
type lines struct {
	record.Discard
	found []string
}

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
		err := Job{Parser: &got, Sink: &got}.Parse(t.Context(), SourceOf("a\n"+strings.Repeat("x", length)+"\nbc"))
		if want := []string{"1 1 2", second, fmt.Sprint(3, 2, length+5)}; err != nil || !slices.Equal(got.found, want) {
			t.Errorf("got %q and %v, want %q", got.found, err, want)
		}
	}
}

type failing struct{ err error }

func (f failing) ReadAt([]byte, int64) (int, error) { return 0, f.err }

func TestAReadErrorIsNotAnEnd(t *testing.T) {
	var got lines
	failure := errors.New("stale file handle")
	err := Job{Parser: &got, Sink: &got}.Parse(t.Context(), NewSource(failing{failure}, []byte(strings.Repeat("half", HeadBytes/4))))
	if !errors.Is(err, failure) || len(got.found) > 0 {
		t.Error(got.found, err)
	}
}

type panicking struct{}

func (panicking) Parse(*record.Block, *record.Output) error { panic("out of range") }

func TestAPanicFailsOnlyItsLog(t *testing.T) {
	job := Job{Parser: panicking{}, Sink: new(lines)}
	format := &record.Format{Detect: func(string, string, record.Options) bool { panic("out of range") }}
	_, detectErr := NewFormats(format).Detect(record.Options{Head: "a\n"})
	for _, err := range []error{detectErr, job.Parse(t.Context(), SourceOf("a\n"))} {
		if !errors.Is(err, ErrBug) || !strings.Contains(err.Error(), "out of range") {
			t.Error(err)
		}
	}
}

func TestTheEarliestClaimWins(t *testing.T) {
	claiming := func(word string) *record.Format {
		return &record.Format{Name: word, Detect: func(line, _ string, _ record.Options) bool { return line == word }}
	}
	got, err := NewFormats(claiming("a"), claiming("b")).Detect(record.Options{Head: "title\n\n  b \na\n"})
	if err != nil || got.Name != "b" {
		t.Errorf("the format is %v, error %v", got, err)
	}
}
