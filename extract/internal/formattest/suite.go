package formattest

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Run checks what every format promises. Each sample is the text of a whole log
// that has events and no rejects when it is read in UTC.
func Run(t *testing.T, format record.Format, samples ...string) {
	t.Run("empty", func(t *testing.T) { checkEmpty(t, format) })
	for i, sample := range samples {
		t.Run(fmt.Sprint("sample ", i+1), func(t *testing.T) {
			s := suite{usual(format), sample, usual(format).read(t, sample)}
			if s.whole.err != nil || len(s.whole.events) == 0 || len(s.whole.rejects) > 0 {
				t.Fatalf("%d events, rejects %v, error %v", len(s.whole.events), s.whole.rejects, s.whole.err)
			}
			checkSound(t, s.whole)
			t.Run("blocks", s.checkBlocks)
			t.Run("pieces", s.checkPieces)
			t.Run("cut", s.checkCuts)
			t.Run("invalid UTF-8", s.checkInvalidBytes)
			t.Run("saved forms", s.checkSavedForms)
			if i == 0 {
				t.Run("long line", s.checkLongLine)
			}
		})
	}
}

func checkEmpty(t *testing.T, format record.Format) {
	for _, text := range []string{"", "\n\n", "Nothing to see here.\n"} {
		how := usual(format)
		if got := how.read(t, text); got.err == nil {
			t.Errorf("the format claims %q", text)
		}
		how.force = true
		if got := how.read(t, text); len(got.events) > 0 {
			t.Errorf("%q gave %d events", text, len(got.events))
		}
	}
}

type suite struct {
	how    reading
	sample string
	whole  *result
}

func (s suite) checkBlocks(t *testing.T) {
	how := s.how
	for _, how.split = range []bool{false, true} {
		for _, how.blockBytes = range []int{1, 7, 64, 333, 1000, 4096} {
			checkSame(t, s.whole, how.read(t, s.sample))
		}
	}
	how.blockBytes = 333
	for _, end := range s.whole.ends[:min(len(s.whole.ends), 3)] {
		how.checkSkipped(t, s.sample, s.whole, end)
	}
}

// places returns every offset in a small sample. Of a large one, it returns as many
// as budgetBytes allows if the sample is read once for each.
func (s suite) places(seed rand.Source, budgetBytes int) []int {
	all := rand.New(seed).Perm(len(s.sample))
	return all[:min(len(all), budgetBytes/len(all)+1)]
}

// checkCuts reads the log as it is being written. What is not provisional must
// stand as it does in the whole log.
func (s suite) checkCuts(t *testing.T) {
	const budgetBytes = 8 << 20
	for _, cut := range s.places(rand.NewPCG(1, 2), budgetBytes) {
		got := s.how.read(t, s.sample[:cut])
		settled := slices.IndexFunc(got.events, func(event schemas.Event) bool { return event.SourceProvisional.Value() })
		if settled < 0 {
			settled = len(got.events)
		}
		if got.err != nil || settled == 0 {
			continue
		}
		want := s.whole.events[:min(settled, len(s.whole.events))]
		if !reflect.DeepEqual(want, got.events[:settled]) {
			t.Fatalf("cut after %q (-want +got):\n%s", s.sample[max(0, cut-60):cut],
				cmp.Diff(describeAll(want), describeAll(got.events[:settled])))
		}
	}
}

// checkInvalidBytes spoils one byte at a time, which may be in a line above the
// record that it ends up in.
func (s suite) checkInvalidBytes(t *testing.T) {
	const budgetBytes = 2 << 20
	for _, at := range s.places(rand.NewPCG(3, 4), budgetBytes) {
		checkSound(t, s.how.read(t, s.sample[:at]+"\xff"+s.sample[at+1:]))
	}
}

func (s suite) checkSavedForms(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s.sample)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(s.sample, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(s.sample, "\n", "\r"),
		"BOM":             "\ufeff" + s.sample,
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"title":           "Journal de la t\xe2che\n\n" + s.sample,
		"indented":        "    " + strings.ReplaceAll(strings.TrimSuffix(s.sample, "\n"), "\n", "\n    ") + "\n",
		"trailing blanks": strings.ReplaceAll(s.sample, "\n", "  \n") + "\n\n",
		"no last newline": strings.TrimRight(s.sample, "\n"),
		"NUL bytes first": strings.Repeat("\x00", 5000) + s.sample,
	} {
		t.Run(name, func(t *testing.T) {
			got := s.how.read(t, text)
			if got.err != nil || len(got.rejects) > 0 {
				t.Fatalf("rejects %v, error %v", got.rejects, got.err)
			}
			checkRows(t, s.whole.events, got.events, "source_line", "source_provisional")
		})
	}
}

// checkLongLine wants the log after the line to be read in full. The line may
// take with it the record before it, if nothing else marks that one's end.
func (s suite) checkLongLine(t *testing.T) {
	text := s.sample + strings.Repeat("x", record.MaxBytes+1) + "\n" + s.sample
	got := s.how.read(t, text)
	if got.err != nil || len(got.events) < 2*len(s.whole.events)-1 || len(got.events) > 2*len(s.whole.events) {
		t.Fatalf("%d events from twice %d, error %v", len(got.events), len(s.whole.events), got.err)
	}
	if len(got.rejects) > 1 || len(got.rejects) == 1 && got.rejects[0].Reason != record.TooLong {
		t.Errorf("%d rejects, the first because %s", len(got.rejects), got.rejects[0].Reason)
	}
}

func checkRows(t *testing.T, want, got []schemas.Event, leaveOut ...string) {
	t.Helper()
	if reflect.DeepEqual(want, got) {
		return
	}
	if diff := cmp.Diff(describeAll(want, leaveOut...), describeAll(got, leaveOut...)); diff != "" {
		t.Fatalf("events (-want +got):\n%s", diff)
	}
}
