package notation

import (
	"reflect"
	"slices"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestALineGivesTheEventThatAParserWould(t *testing.T) {
	seven, at := schemas.IntOf(7), schemas.Unix(1_700_000_060)
	for line, want := range map[string]schemas.Event{
		`event 7.0 60 012 reason="via condor_hold" memory=2G`: {
			Scheduler: "htcondor", RecordKind: "event", JobID: "7.0", JobNumber: seven, EventTime: at,
			EventCode: "012", EventType: "hold", State: "held", Reason: "via condor_hold", MemoryBytes: schemas.IntOf(2_147_483_648),
		},
		"sacct 7_1(9)/batch 60 FAILED start=-1d": {
			Scheduler: "slurm", RecordKind: "sacct", JobID: "7_1", JobNumber: seven, EventTime: at,
			RawJobID: "9", RawJobNumber: schemas.IntOf(9), StepID: "batch",
			EventCode: "FAILED", EventType: "accounting", State: "failed", StartTime: schemas.Unix(1_699_913_600),
		},
		"controller 7 60 start": {
			Scheduler: "slurm", RecordKind: "controller", JobID: "7", JobNumber: seven, EventTime: at,
			RawJobID: "7", RawJobNumber: seven,
			EventCode: "RUNNING", EventType: "start", EventSubtype: "start", State: "running", StartTime: at,
		},
		"pbs_accounting 7 60 E": {
			Scheduler: "pbs", RecordKind: "pbs_accounting", JobID: "7", JobNumber: seven, EventTime: at,
			EventCode: "E", EventType: "end", State: "completed", EndTime: at,
		},
	} {
		if got := Event(line); !reflect.DeepEqual(got, &want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", line, *got, want)
		}
	}
}

// The epoch is 22:13:20 UTC.
func TestATimeOfTheRepeatedHourHasTwoReadings(t *testing.T) {
	e := Event("event 7.0 40? 001 order=second")
	want := []string{"event_time=2023-11-14T22:14:00Z against_order", "event_time=2023-11-14T23:14:00Z"}
	if !slices.Equal(e.TimeReadings, want) || e.EventTime.String() != "2023-11-14T23:14:00Z" {
		t.Errorf("the event is at %v, with the readings %q", e.EventTime, e.TimeReadings)
	}
	// The start cannot be in the second hour and the end in the first.
	if got := Event("jobcomp 7 90? COMPLETED start=40? end=90?").TimeReadings; len(got) != 3 {
		t.Errorf("got the readings %q, want 3", got)
	}
}

func TestAMistakeInALinePanics(t *testing.T) {
	for _, line := range []string{"event 7.0 soon 001", "event 7.0 0 001 colour=red"} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%q was read", line)
				}
			}()
			Event(line)
		}()
	}
}
