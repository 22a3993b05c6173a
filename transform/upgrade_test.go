package transform

import (
	"reflect"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/notation"
)

// withAttrs reads an event, and attrs as "key=value key=value".
func withAttrs(line, attrs string) *schemas.Event {
	e := notation.Event(line)
	e.EventSeq, e.Attrs = Sequence(e, 0), []schemas.Attr{}
	for attr := range strings.FieldsSeq(attrs) {
		key, value, _ := strings.Cut(attr, "=")
		e.Attrs = append(e.Attrs, schemas.Attr{Key: key, Value: value})
	}
	return e
}

func TestFillFromAttrs(t *testing.T) {
	const parallel = "JobUniverse=11 MachineAttrCpus0=4 RemoteHosts=s1@b,s1@a,s2@a"
	for _, test := range []struct{ event, attrs, gains, keeps string }{
		{"event 7.0 0 040", "Host=<10.0.0.7:9618?noUDP&alias=n7>", "host=n7", "Host=<10.0.0.7:9618?noUDP&alias=n7>"},
		{"sacct 7 0 RUNNING", "Reservation=spring WCKey=*coral", "reservation=spring wckey=coral", ""},
		{"sacct 7 0 RUNNING", "reservation.name=0 wckey.wckey=*", "", ""},
		{"event 7.0 0 024", "StartdName=slot1@n7", "host=n7", "StartdName=slot1@n7"},
		{"event 7.0 0 005", "gpus=2 Requestgpus=1", "alloc_gpus=2 request_gpus=1", ""},
		{"event 7.0 0 001", "GLIDEIN_ResourceName=CE1 GLIDEIN_Site=Pier", "grid_site=Pier", "GLIDEIN_ResourceName=CE1"},
		{"job_ad 7.0 9 4 state=failed exit_code=3", "JobSuccessExitCode=3", "state=completed success_exit_code=3", ""},
		{"job_ad 7.0 9 3", "LastVacateTime=1700000005 LastHoldReason=full", "last_vacate=5 hold_reason=full", ""},
		{"job_ad 7.0 9 3 start=1", "LastJobStatus=4 CompletionDate=1700000009 ExitCode=0",
			"state=completed exit_code=0 end=9", "LastJobStatus=4 CompletionDate=1700000009"},
		{"job_ad 7.0 9 4 start=1 host=b request_cpus=4", "MinHosts=3 " + parallel,
			"host=a,b alloc_nodes=2 request_nodes=3 alloc_cpus=12", parallel},
	} {
		got, want := withAttrs(test.event, test.attrs), withAttrs(test.event+" "+test.gains, test.keeps)
		changed := FillFromAttrs(got)
		got.Attrs = append([]schemas.Attr{}, got.Attrs...)
		if !changed || !reflect.DeepEqual(got, want) {
			t.Errorf("%s with %s gives\n%+v, want\n%+v", test.event, test.attrs, got, want)
		}
		if FillFromAttrs(got) {
			t.Errorf("%s with %s changes again", test.event, test.attrs)
		}
	}
}

// The first release gave 001 the rank 1.
func TestAnEarlierRankIsTheSameEvent(t *testing.T) {
	stored, read := notation.Event("event 7.0 0 001"), notation.Event("event 7.0 0 001")
	stored.EventSeq, read.EventSeq = schemas.IntOf(1_000_000), Sequence(read, 0)
	var merger Merger
	merged, outcome := merger.Merge([]Copy{
		{Row: schemas.Row(schemas.Events.Pack(nil, stored))},
		{Row: schemas.Row(schemas.Events.Pack(nil, read)), Pass: 1},
	})
	if len(merged) != 1 || outcome.Added != 0 || merged[0].Event.EventSeq != read.EventSeq {
		t.Errorf("%d events, %+v", len(merged), outcome)
	}

	stored.EventSeq = schemas.IntOf(1_000_002)
	if !FillFromAttrs(stored) || stored.EventSeq != Sequence(stored, 2) {
		t.Errorf("the third 001 has event_seq %v", stored.EventSeq)
	}
}
