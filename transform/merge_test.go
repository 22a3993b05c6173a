package transform

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/notation"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func TestSequenceOrdersASecond(t *testing.T) {
	var previous schemas.Int
	for _, code := range []string{
		"000", "040 event_subtype=input_started", "040 event_subtype=input_finished", "001", "028 event_subtype=001", "006", "010", "011",
		"040 event_subtype=output_started", "040 event_subtype=output_finished", "021", "022", "024", "007", "004", "012", "013",
		"015", "005", "009", "016",
	} {
		sequence := sequence(notation.Event("event 7.0 0 "+code), 0)
		if previous.Valid() && sequence.Value() <= previous.Value() {
			t.Errorf("%s has event_seq %v, after %v", code, sequence, previous)
		}
		previous = sequence
	}
	if got := sequence(notation.Event("event 7.0 0 001"), 2).Value(); got != 8_000_002 {
		t.Errorf("the third 001 has event_seq %d", got)
	}
	if row := notation.Event("sacct 7 0 RUNNING"); sequence(row, 0) != sequence(row, 5) {
		t.Error("a sacct row's place counts")
	}
}

func TestCompareRecords(t *testing.T) {
	var ascending []*schemas.Event
	for line := range strings.Lines(strings.TrimSpace(`
		event 9.0 50 005
		event 9.1 0 000
		sacct 9 0 RUNNING
		sacct 9/0 0 RUNNING
		snapshot 9 0 RUNNING
		sacct 9 0 COMPLETED
		sacct 9 0 FAILED
		sacct 9 1 PENDING
		event 10.0 0 040 event_subtype=a
		event 10.0 0 040 event_subtype=b`)) {
		ascending = append(ascending, notation.Event(line))
	}
	for i, a := range ascending {
		for _, b := range ascending[i+1:] {
			if compareRecords(a, b) >= 0 || compareRecords(b, a) <= 0 {
				t.Errorf("%v should come before %v", schemas.Events.Values(a), schemas.Events.Values(b))
			}
		}
	}
	if compareRecords(notation.Event("event 7.0 5 001"), notation.Event("event 7.0 5.9 001 host=a")) != 0 {
		t.Error("a fraction or a value changes the identity")
	}
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ name, kept, other, want, copies string }{
		{"field by field", "5 005 cpu=3 host=a source_id=x", "5.25 005 cpu=2 memory=7 source_id=y", "5.25 005 cpu=3 host=a memory=7 source_id=x", "[y]"},
		{"the same log", "5 005 source_id=x", "5 005 source_id=x", "5 005 source_id=x", "[]"},
		{"a damaged copy", "5 005 state=unknown", "5 005", "5 005", "[]"},
		{"an exact copy", "5 005 utc_offset=3600 source_year_from=mtime", "5 005", "5 005", "[]"},
		{"a given year", "5 005 utc_offset=0 source_year_from=mtime", "5 005 utc_offset=0 source_year_from=flag", "5 005 utc_offset=0 source_year_from=flag", "[]"},
		{"a start in another season", "5 005 start=-4000 utc_offset=0", "5 005 start=-7600", "5 005 start=-7600 doubts=zone_conflict", "[]"},
		{"provisional yields", "5 005 cpu=9 source_id=x source_provisional=true", "5 005 cpu=1 source_id=y", "5 005 cpu=1 source_id=y", "[]"},
		{"provisional adds nothing", "5 005 source_id=x", "5 005 cpu=9 source_id=y source_provisional=true", "5 005 source_id=x", "[]"},
		{"the longer provisional", "5 005 host=z source_id=x source_provisional=true", "5 005 host=ab source_id=y source_provisional=true", "5 005 host=ab source_id=y source_provisional=true", "[]"},
		{"a cut number", "5 005 cpu=25 source_provisional=true", "5 005 cpu=256 source_provisional=true", "5 005 cpu=256 source_provisional=true", "[]"},
		{"equal provisionals", "5 005 source_id=x source_provisional=true", "5 005 source_id=y source_provisional=true", "5 005 source_id=x source_provisional=true", "[y]"},
	} {
		kept := notation.Event("event 7.0 " + c.kept)
		mergeInto(kept, notation.Event("event 7.0 "+c.other))
		copies := fmt.Sprint(kept.SourceCopies)
		kept.SourceCopies = nil
		if !reflect.DeepEqual(kept, notation.Event("event 7.0 "+c.want)) || copies != c.copies {
			t.Errorf("%s: got %v with copies %s", c.name, schemas.Events.Values(kept), copies)
		}
	}
}

func TestMergeAttrsAndSources(t *testing.T) {
	kept := schemas.Event{SourceID: "m", SourceCopies: []string{"p"}, Attrs: []schemas.Attr{{Key: "b", Value: "1"}, {Key: "a", Value: "9"}}}
	mergeInto(&kept, &schemas.Event{
		SourceID: "z", SourceCopies: []string{"a", "m", "p"},
		Attrs: []schemas.Attr{{Key: "c", Value: "3"}, {Key: "a", Value: "2"}, {Key: "b", Value: "4"}},
	})
	if got, want := fmt.Sprint(kept.Attrs, kept.SourceCopies), "[{b 4} {a 9} {c 3}] [a p z]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMergeIgnoresOrderGroupingAndRepeats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	merged := func(a, b *schemas.Event) *schemas.Event {
		result := *a
		result.Attrs = slices.Clone(a.Attrs)
		mergeInto(&result, b)
		return &result
	}
	for range 2000 {
		var copies [3]*schemas.Event
		for i := range copies {
			copies[i] = notation.Event("event 7.0 " + pick(random, "5", "5.25", "5.5") + " 005" +
				pick(random, "", " cpu=1", " cpu=2") + pick(random, "", " host=b", " host=aa") +
				pick(random, "", " utc_offset=0", " utc_offset=3600") + pick(random, "", " source_year_from=flag", " source_year_from=mtime") +
				pick(random, "", " state=unknown", " state=failed", " state=") + pick(random, "", " source_provisional=true"))
			for _, key := range random.Perm(3)[:random.IntN(4)] {
				copies[i].Attrs = append(copies[i].Attrs, schemas.Attr{Key: fmt.Sprint(key), Value: pick(random, "x", "y")})
			}
		}
		a, b, c := copies[0], copies[1], copies[2]
		want := packContent(merged(merged(a, b), c))
		for _, got := range []*schemas.Event{merged(a, merged(b, c)), merged(merged(c, a), b), merged(merged(merged(b, a), c), merged(a, a))} {
			if packContent(got) != want {
				t.Fatalf("the order of merging matters for %+v, %+v and %+v", a, b, c)
			}
		}
	}
}

func TestSupersedes(t *testing.T) {
	const whole = "sacct 7 5 COMPLETED"
	for cut, want := range map[string]bool{
		"sacct 7 5 COMPL source_provisional=true":     true,
		"sacct 7 5 COMPL":                             false,
		"sacct 7 5 COMPLETED source_provisional=true": false,
		"sacct 7 5 RUNN source_provisional=true":      false,
		"sacct 7 6 COMPL source_provisional=true":     false,
		"sacct 7/0 5 COMPL source_provisional=true":   false,
		"jobcomp 7 5 COMPL source_provisional=true":   false,
	} {
		if got := supersedes(notation.Event(whole), notation.Event(cut)); got != want {
			t.Errorf("supersedes(%s, %s) = %v", whole, cut, got)
		}
	}
}
