package transform

import (
	"testing"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/notation"
)

// The first release gave 001 the rank 1.
func TestAnEarlierRankIsTheSameEvent(t *testing.T) {
	stored, read := notation.Event("event 7.0 0 001"), notation.Event("event 7.0 0 001")
	stored.EventSeq, read.EventSeq = schemas.IntOf(1_000_000), sequence(read, 0)
	var merger Merger
	merged, outcome := merger.Merge([]Copy{
		{Row: schemas.Row(schemas.Events.Pack(nil, stored))},
		{Row: schemas.Row(schemas.Events.Pack(nil, read)), Pass: 1},
	})
	if len(merged) != 1 || outcome.Added != 0 || merged[0].Event.EventSeq != read.EventSeq {
		t.Errorf("%d events, %+v", len(merged), outcome)
	}

	stored.EventSeq = schemas.IntOf(1_000_002)
	Complete(stored)
	if stored.EventSeq != sequence(stored, 2) {
		t.Errorf("the third 001 has event_seq %v", stored.EventSeq)
	}
}
