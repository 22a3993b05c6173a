package sacctmgr

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The collected samples are from Slurm 22.05, and the others from 26.05.
func TestEventSamples(t *testing.T) {
	formattest.Samples(t, Events, "testdata/event-tres.txt", "testdata/event.txt", "testdata/event-collected.txt")
}

func TestReservationSamples(t *testing.T) {
	formattest.Samples(t, Reservations, "testdata/reservation-flags.txt", "testdata/reservation.txt", "testdata/reservation-collected.txt")
}

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Events, formattest.File(b, "testdata/event-tres.txt"))
}

func TestEventCases(t *testing.T) { formattest.Cases(t, Events, eventCases) }

func TestReservationCases(t *testing.T) { formattest.Cases(t, Reservations, reservationCases) }

func FuzzParseEvents(f *testing.F) { formattest.FuzzCases(f, Events, eventCases) }

func FuzzParseReservations(f *testing.F) { formattest.FuzzCases(f, Reservations, reservationCases) }

const (
	eventHeader = "Cluster|NodeName|TimeStart|TimeEnd|State|StateRaw|TRES|Reason|User\n"
	down        = "lagoon|kelp1|2025-03-01T08:00:00|2025-03-01T09:30:00|DOWN|1|cpu=32,gres/gpu:a100=4,gres/gpu=4|fan|root(0)\n"
	size        = "lagoon||2025-01-01T00:00:00|Unknown||0|cpu=196,node=7|Cluster Registered TRES|\n"

	collectedEvents = "# etl collect: sacctmgr show event of lagoon from 2025-03-01T00:00:00Z to 2025-03-02T00:00:00Z at 2025-03-02T04:00:00Z\n" +
		"Cluster|NodeName|TimeStart|TimeEnd|State|StateRaw|TRES|Reason\n"
)

func changed(text string, changes ...string) string {
	return strings.NewReplacer(changes...).Replace(text)
}

var eventCases = map[string]formattest.Case{
	"a size and a node": {Text: eventHeader + size + down, Zone: "Europe/Berlin", Events: []row{
		{"attrs.kind": "size", "attrs.cpus": "196", "attrs.nodes": "7", "attrs.end_time": "NULL", "attrs.reason": "NULL"},
		{
			"attrs.kind": "down", "attrs.name": "kelp1", "attrs.state": "DOWN", "attrs.reason": "fan", "attrs.cpus": "32", "attrs.gpus": "4",
			"attrs.start_time": "2025-03-01T07:00:00Z", "attrs.end_time": "2025-03-01T08:30:00Z", "attrs.slurm_cluster": "lagoon",
		},
	}},
	"with -p, and an old release's headings": {
		Text:   "Cluster|Node Name|Time Start|Time End|State|Reason|User|\nlagoon|kelp1|2025-03-01T08:00:00|Unknown|DRAIN|fan|root(0)|\n",
		Events: []row{{"attrs.state": "DRAIN", "attrs.reason": "fan", "attrs.cpus": "NULL"}},
	},
	"any text as a reason": {
		Text:   eventHeader + changed(down, "fan", "bad|fan") + changed(down, "fan", "two\nlines|here") + changed(down, "fan", "") + size,
		Events: []row{{"attrs.reason": "bad|fan"}, {"attrs.reason": "two\nlines|here"}, {"attrs.reason": "NULL"}, {"source_line": "6"}},
	},
	"a collected reason that looks like a row": {
		Text:   collectedEvents + `lagoon|kelp1|1740816000|Unknown|DOWN|1|cpu=32|a\nlagoon\x7ckelp2\x7c1740816000` + "\n# etl collect: end, rows 1\n",
		Events: []row{{"attrs.reason": "a\nlagoon|kelp2|1740816000", "attrs.seen_time": "2025-03-02T04:00:00Z", "attrs.utc_offset_seconds": "NULL"}},
	},
	"maintenance shows in the raw state": {
		Text:   eventHeader + changed(down, "DOWN|1", "DRAIN|33282"),
		Events: []row{{"attrs.state": "DRAIN$"}},
	},
	"the controller was down": {
		Text:   eventHeader + changed(size, "||0|", "||1|", "Cluster Registered TRES", "slurmctld disconnect"),
		Events: []row{{"attrs.kind": "down", "attrs.name": "NULL", "attrs.cpus": "196"}},
	},
	"the repeated hour": {
		Text: eventHeader + changed(down, "2025-03-01T08:00", "2025-10-26T02:50", "2025-03-01T09:30", "2025-10-26T02:10"), Zone: "Europe/Berlin",
		Events: []row{{"attrs.start_time": "2025-10-26T00:50:00Z", "attrs.end_time": "2025-10-26T01:10:00Z"}},
	},
	"damage costs no good row": {
		Text: eventHeader + down[:30] + "\n" + size + down[:70] + down + changed(down, "T09", "T07") +
			changed(down, "cpu=32", "cpu=99999999999999") + down,
		Events:  []row{{"attrs.kind": "size"}, {"source_line": "7"}},
		Rejects: []string{"torn", "torn", "ends before it starts", "cannot be true"},
	},
	"a collected row that is cut short": {
		Text:    collectedEvents + "lagoon|kelp1|1740816000|Unknown|DOWN|1|cpu=3",
		Rejects: []string{"torn"},
	},
}

const (
	reservationHeader = "Cluster|Name|Flags|NodeName|TRES|TimeStart|TimeEnd\n"
	course            = "lagoon|course|MAINT,SPEC_NODES|kelp[1-2]|cpu=64|2025-03-01T08:00:00|2025-03-01T10:00:00\n"

	collectedReservations = "# etl collect: sacctmgr show reservation of lagoon from 2025-03-01T00:00:00Z to 2025-03-01T09:00:00Z at 2025-03-01T09:00:00Z\n" +
		"Cluster|ID|TimeStart|TimeEnd|Flags|NodeName|TRES|Name|Comment\n"
)

var reservationCases = map[string]formattest.Case{
	"by hand, the end may be a plan": {Text: reservationHeader + course, Events: []row{{
		"attrs.kind": "reservation", "attrs.name": "course", "attrs.state": "MAINT,SPEC_NODES", "attrs.cpus": "64",
		"attrs.hosts": "[kelp[1-2]]", "attrs.end_time": "2025-03-01T10:00:00Z", "attrs.end_is_final": "false",
	}}},
	"collected, an end counts once it has passed": {
		Text: collectedReservations + "lagoon|1|1740816000|1740817800||kelp1|cpu=32|over|\nlagoon|2|1740816000|1740823200||kelp2|cpu=32|lasts|why\n",
		Events: []row{
			{"attrs.end_time": "2025-03-01T08:30:00Z", "attrs.end_is_final": "true"},
			{"attrs.end_time": "NULL", "attrs.reason": "why"},
		},
	},
	"licenses alone": {
		Text:   reservationHeader + changed(course, "kelp[1-2]|cpu=64", "|license/matlab=2"),
		Events: []row{{"attrs.cpus": "NULL", "attrs.hosts": "NULL"}},
	},
	"one that ended while the controller was down": {
		Text:   reservationHeader + changed(course, "T10:00:00", "T07:59:57") + course,
		Events: []row{{"source_line": "3"}},
	},
	"a count that may be cut short": {
		Text:    "Name|TimeStart|TimeEnd|TRES\ncourse|2025-03-01T08:00:00|2025-03-01T10:00:00|cpu=6",
		Rejects: []string{"without a newline"},
	},
}
