package jsonstream

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/record"
)

// lister lists the id of each object, and "!" for each reject.
type lister struct {
	Scanner
	record.Discard
	found, reasons []string
}

func (l *lister) Parse(block *record.Block, out *record.Output) error {
	for object, _, ok := l.Next(block, out); ok; object, _, ok = l.Next(block, out) {
		l.found = append(l.found, gjson.Get(object, "id").Raw)
	}
	return nil
}

func (l *lister) Reject(_ int64, reason, _ string) {
	l.found, l.reasons = append(l.found, "!"), append(l.reasons, reason)
}

// list also checks that the size of blocks makes no difference.
func list(t *testing.T, key, text string) *lister {
	t.Helper()
	var first *lister
	for _, blockBytes := range []int{len(text) + 1, 1 + len(text)/1000, 5 + len(text)/1000} {
		l := &lister{Scanner: Scanner{Key: key}}
		if err := (feed.Job{Parser: l, Sink: l, BlockBytes: blockBytes}).Parse(t.Context(), feed.SourceOf(text)); err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = l
		} else if !slices.Equal(l.found, first.found) {
			t.Fatalf("blocks of %d bytes give %v, and one block %v", blockBytes, l.found, first.found)
		}
	}
	return first
}

func TestScanner(t *testing.T) {
	for name, test := range map[string]struct{ key, text, want string }{
		"series of objects":  {"", `{"id":1}{"id":2}` + "\n" + `{"id":3, "a":[{"id":9}]}`, "1 2 3"},
		"arrays":             {"", "[\n{\"id\":1}\n,\n{\"id\":2}\n]\n[{\"id\":3}]", "1 2 3"},
		"prose":              {"", "[INFO] {\"id\":9}\n{not json}\n{\"id\":1}\nThat's \"all", "1"},
		"brackets in text":   {"", `{"id":1,"a":"}\"{[\\"}{"id":2}`, "1 2"},
		"invalid":            {"", "{\"id\":1,}\n{\"id\":2}", "! 2"},
		"cut tail":           {"", `{"id":1}{"id":2,"a":`, "1 !"},
		"other key order":    {"", "{\n  \"a\": \"x{\n  \"id\": 2\n}", "! 2"},
		"documents":          {"jobs", `title {"meta":{"id":9},"jobs":[{"id":1},{"id":2}],"errors":[{"id":9}]} {"jobs" : [{"id":3}]}`, "1 2 3"},
		"no jobs":            {"jobs", `{"jobs":[]}{"nodes":[{"id":9}]}`, ""},
		"key in text":        {"jobs", `{"jobs":[{"id":1,"a":"\"jobs\":[{}"},{"id":2,"jobs":4}]}`, "1 2"},
		"broken element":     {"jobs", `{"jobs":[{"id":1,"steps":[{"n":1}},{"id":2}]}`, "! 2"},
		"cut between":        {"jobs", `{"jobs":[{"id":1},{"meta":{},"jobs":[{"id":2}]}`, "1 2"},
		"cut, then prose":    {"jobs", "{\"jobs\":[{\"id\":1},\nMonday\n{\"jobs\":[{\"id\":2}]}", "1 2"},
		"lost opening brace": {"jobs", `{"jobs":[{"id":1},"id":2},{"id":3}]}`, "1 ! 3"},
	} {
		if got := strings.Join(list(t, test.key, test.text).found, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestACutCostsNoLaterObject(t *testing.T) {
	for key, text := range map[string]string{
		"":     "{\n  \"id\": 1,\n  \"a\": [\n    {\n      \"b\": \"x\"\n    }\n  ]\n}\n",
		"jobs": `{"meta":{"v":[1]},"jobs":[{"id":1,"a":[{"b":"x"}]}]}`,
	} {
		for cut := range len(text) {
			found := list(t, key, text[:cut]+strings.Replace(text, "1,", "2,", 1)+strings.Replace(text, "1,", "3,", 1)).found
			if !strings.HasSuffix(strings.Join(found, " "), "2 3") {
				t.Errorf("cut after %q: %v", text[:cut], found)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	for limit, value := range map[string]string{
		"limit of 64":     strings.Repeat("[", 1e5),
		"limit of 16 MiB": `"` + strings.Repeat("x", record.MaxBytes) + `"`,
	} {
		l := list(t, "jobs", `{"jobs":[{"id":1,"a":`+value+`},{"id":2}]}`)
		if !slices.Equal(l.found, []string{"!", "2"}) || !strings.Contains(l.reasons[0], limit) {
			t.Errorf("found %v because %v", l.found, l.reasons)
		}
	}
}

func FuzzScanner(f *testing.F) {
	f.Add(`{"jobs":[{"id":1,"a":[{"b":"\""}]},{"id":2}]}` + "\n{\n  \"id\": 3\n}\n")
	f.Fuzz(func(t *testing.T, text string) {
		list(t, "", text)
		list(t, "jobs", text)
	})
}
