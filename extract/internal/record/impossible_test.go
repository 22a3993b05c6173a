package record

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/schemas"
)

func TestDropImpossible(t *testing.T) {
	const submitted, day = 1_700_000_000, 86400
	possible := schemas.Event{
		SubmitTime: schemas.Unix(submitted), StartTime: schemas.Unix(submitted - day), AllocCPUs: schemas.IntOf(4294967293),
	}
	DropImpossible(&possible)
	if possible.Doubts != nil || possible.Attrs != nil {
		t.Errorf("values at the limits got the doubts %v and attrs %v", possible.Doubts, possible.Attrs)
	}

	event := schemas.Event{
		SubmitTime: schemas.Unix(submitted), StartTime: schemas.Unix(1), EventTime: schemas.Unix(submitted + 1),
		ElapsedSeconds: schemas.FloatOf(submitted), RequestCPUs: schemas.IntOf(4294967294), AllocCPUs: schemas.IntOf(4),
	}
	DropImpossible(&event)
	if event.StartTime.Valid() || event.ElapsedSeconds.Valid() || event.RequestCPUs.Valid() || event.AllocCPUs.Value() != 4 {
		t.Errorf("got start %v, elapsed %v, CPUs %v and %v", event.StartTime, event.ElapsedSeconds, event.RequestCPUs, event.AllocCPUs)
	}
	want := []schemas.Attr{
		{Key: "request_cpus", Value: "4294967294"}, {Key: "start_time", Value: "1"}, {Key: "elapsed_seconds", Value: "1700000000"},
	}
	if diff := cmp.Diff(want, event.Attrs) + cmp.Diff([]string{"impossible_value"}, event.Doubts); diff != "" {
		t.Error(diff)
	}
}
