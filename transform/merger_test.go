package transform

import (
	"fmt"
	"slices"
	"testing"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/notation"
)

const inTheLake = 0

func packed(line string) schemas.Row {
	return schemas.Row(schemas.Events.Pack(nil, notation.Event(line)))
}

// copiesOf returns the events of one pass, with the sequence of a first place.
func copiesOf(pass uint64, lines ...string) (copies []Copy) {
	for i, line := range lines {
		event := notation.Event(fmt.Sprintf("%s source_line=%d", line, i+1))
		event.EventSeq = sequence(event, 0)
		copies = append(copies, Copy{Row: schemas.Row(schemas.Events.Pack(nil, event)), Pass: pass})
	}
	return copies
}

func TestMergerCountsEachEventOnce(t *testing.T) {
	const hold, row = "event 7.0 5 012", "sacct 7 5 COMPLETED"
	added := func(count int64) MergeOutcome { return MergeOutcome{Added: count, Changed: true, FoldChanged: true} }
	for name, c := range map[string]struct {
		copies  []Copy
		events  int
		outcome MergeOutcome
	}{
		"two logs of one event":       {slices.Concat(copiesOf(1, hold), copiesOf(2, hold)), 1, added(1)},
		"equal events in one log":     {copiesOf(1, hold, hold), 2, added(2)},
		"and a log with one of them":  {slices.Concat(copiesOf(1, hold), copiesOf(2, hold, hold)), 2, added(2)},
		"equal rows in one dump":      {copiesOf(1, row, row), 1, added(1)},
		"a record that the lake has":  {slices.Concat(copiesOf(1, row), copiesOf(inTheLake, row)), 1, MergeOutcome{}},
		"and a copy that says more":   {slices.Concat(copiesOf(1, row+" account=a"), copiesOf(inTheLake, row)), 1, added(0)},
		"a cut record, and now whole": {slices.Concat(copiesOf(inTheLake, "sacct 7 5 COMPL source_provisional=true"), copiesOf(1, row)), 1, added(0)},
	} {
		events, outcome := new(Merger).Merge(c.copies)
		if len(events) != c.events || outcome != c.outcome {
			t.Errorf("%s: %d events and %+v, want %d and %+v", name, len(events), outcome, c.events, c.outcome)
		}
	}
}

func TestRepeatsKeepsTheFirstLineOfADumpAndAllOfAnEventLog(t *testing.T) {
	dump := []schemas.Row{
		packed("sacct 7 5 COMPLETED source_line=3"), packed("sacct 7 5 COMPLETED source_line=2"),
		packed("sacct 7 5 COMPLETED account=a source_line=4"), packed("sacct 7 5 COMPLETED source_line=5"),
	}
	if got, want := Repeats(dump), []bool{true, false, false, true}; !slices.Equal(got, want) {
		t.Errorf("a dump's repeats are %v, want %v", got, want)
	}
	log := []schemas.Row{packed("event 7.0 5 012 source_line=1"), packed("event 7.0 5 012 source_line=2")}
	if got := Repeats(log); slices.Contains(got, true) {
		t.Errorf("an event log's repeats are %v, want none", got)
	}
}
