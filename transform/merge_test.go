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
		{"a start in another season", "5 005 start=-4000 utc_offset=0", "5 005 start=-7600", `5 005 start=-7600 doubts=zone_conflict copy_times="start_time=1699992400,start_time=1699996000 local"`, "[]"},
		{"a start that only the local copy has", "5 005 start=0 utc_offset=0", "5 005", `5 005 start=0 copy_times="start_time=1700000000 local"`, "[]"},
		{"a start that only the exact copy has", "5 005 utc_offset=0", "5 005 start=0", "5 005 start=0", "[]"},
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

func TestMergeInTheAutumnHour(t *testing.T) {
	for name, c := range map[string]struct {
		copies []string
		want   string
	}{
		"an exact copy settles the hour": {[]string{"start=600?", "start=600"}, "start=600"},
		"one reading fits both":          {[]string{"start=600?", "start=4200?"}, "start=4200 utc_offset=7200"},
		"no reading fits both":           {[]string{"start=600?", "start=5000 utc_offset=7200"}, "start=5000 utc_offset=7200 doubts=ambiguous_time"},
		"a third copy contradicts":       {[]string{"start=600?", "start=4200", "start=5000"}, "start=5000 doubts=ambiguous_time"},
	} {
		for first := range c.copies {
			copies := slices.Concat(c.copies[first:], c.copies[:first])
			kept := notation.Event("event 7.0 9000 005 " + copies[0])
			for _, other := range copies[1:] {
				mergeInto(kept, notation.Event("event 7.0 9000 005 "+other))
			}
			if kept.CopyTimes = nil; !reflect.DeepEqual(kept, notation.Event("event 7.0 9000 005 "+c.want)) {
				t.Errorf("%s, in the order %q: got the start %v and doubts %v", name, copies, kept.StartTime, kept.Doubts)
			}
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

// A lake keeps only the merged event, so a copy that comes later meets that and not the others.
func TestMergeIgnoresOrderGroupingAndRepeats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	maybe := func(column string, values ...string) string {
		return pick(random, "", " "+column+"="+pick(random, values...))
	}
	zone := func() string { return maybe("utc_offset", "0", "3600") }
	for name, values := range map[string]func() string{
		"values": func() string {
			return maybe("cpu", "1", "2") + maybe("host", "b", "aa") + maybe("state", "unknown", "failed", "") + zone() +
				maybe("source_year_from", "flag", "mtime") + maybe("attrs.a", "x", "y") + maybe("attrs.b", "x", "y") +
				maybe("source_provisional", "true") + maybe("doubts", "impossible_value")
		},
		"conflicts": func() string {
			return maybe("user", "ann", "bob", "5001", "nobody", "forgotten-1") + maybe("account", "Physics", "chem", "physics", "zoo") +
				maybe("alloc_memory", "0", "2093796557", "2097152000", "4G")
		},
		"times": func() string {
			return maybe("submit", "0", "3600", "7200") + maybe("start", "7300", "7300.25", "7305", "10900") +
				maybe("eligible", "0", "3600") + maybe("suspended", "0", "3600") + zone()
		},
		// The job was submitted in the first of the repeated hours, and started in the second.
		"the autumn hour": func() string {
			return pick(random, maybe("submit", "3000")+maybe("start", "4200"), maybe("submit", "3000?")+maybe("start", "600?")+" utc_offset=7200")
		},
		"contradictions in the autumn hour": func() string {
			return pick(random,
				maybe("submit", "3000", "6600", "10")+maybe("start", "600", "4200", "5000")+maybe("end", "900", "4500")+maybe("eligible", "20", "3620")+zone(),
				maybe("submit", "3000?", "10?", "10")+" start="+pick(random, "600?", "1400?")+maybe("end", "900?", "2000?")+maybe("eligible", "20")+" utc_offset=7200")
		},
	} {
		for range 1000 {
			lines := make([]string, 4)
			for i := range lines {
				lines[i] = "sacct 7 " + pick(random, "20000", "20000.5") + " COMPLETED" + values()
			}
			want := mergeAtRandom(random, lines)
			shuffled := append(slices.Clone(lines), pick(random, lines...))
			random.Shuffle(len(shuffled), reflect.Swapper(shuffled))
			if got := mergeAtRandom(random, shuffled); packContent(got) != packContent(want) {
				t.Fatalf("%s: the order of merging matters for\n%s\n%+v\n%+v", name, strings.Join(lines, "\n"), got, want)
			}
		}
	}
}

// mergeAtRandom merges neighbours until one event is left.
func mergeAtRandom(random *rand.Rand, lines []string) *schemas.Event {
	if len(lines) == 1 {
		return notation.Event(lines[0])
	}
	cut := 1 + random.IntN(len(lines)-1)
	kept := mergeAtRandom(random, lines[:cut])
	mergeInto(kept, mergeAtRandom(random, lines[cut:]))
	return kept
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
