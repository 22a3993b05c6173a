package condorjson

import (
	"errors"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

const samplePath = "testdata/events-23.json"

func event(members string) string {
	return `{"Cluster": 7, "EventTime": "2026-12-25T11:33:03Z", ` + members + "}\n"
}

var release = event(`"Proc": 0, "EventTypeNumber": 13`)

func TestSuite(t *testing.T) {
	formattest.Run(t, Format, release+release, formattest.File(t, samplePath))
}

func TestGolden(t *testing.T) { formattest.Golden(t, Format, samplePath) }

func FuzzParse(f *testing.F) {
	formattest.Fuzz(f, Format, release+release, formattest.File(f, samplePath))
}

func BenchmarkParse(b *testing.B) { formattest.Benchmark(b, Format, formattest.File(b, samplePath)) }

func TestEvents(t *testing.T) {
	for members, want := range map[string]map[string]string{
		`"EventTypeNumber": 35`: {"job_id": "7.-1", "step_id": "NULL"},
		`"EventTypeNumber": 4, "Checkpointed": false, "TerminatedNormally": false, "TerminatedAndRequeued": false`: {
			"event_type": "evict", "checkpointed": "NULL", "exit_signal": "NULL"},
		`"EventTypeNumber": 4, "TerminatedBySignal": 9, "TerminatedNormally": false, "TerminatedAndRequeued": true`: {
			"event_type": "requeue", "exit_signal": "9"},
		`"EventTypeNumber": 5, "ReturnValue": 0, "TerminatedNormally": true, "SentBytes": 12.0, "RequestMemory": "\/Expr(x + 1)\/"`: {
			"state": "completed", "output_bytes": "12", "request_memory_bytes": "NULL", "attrs.RequestMemory": "x + 1"},
		`"EventTypeNumber": 0, "LogNotes": "DAG Node: fit", "StructuredNotes": {"JobBatchName": "a \"b\""}`: {
			"dag_node": "fit", "job_name": `a "b"`},
		`"EventTypeNumber": 40, "Type": 6`: {"event_subtype": "output_finished"},
	} {
		events, rejects, err := formattest.Parse(t, Format, event(members), nil, 0)
		if err != nil || len(events) != 1 {
			t.Fatal(members, rejects, err)
		}
		formattest.Want(t, events[0], want)
	}
}

func TestRecordsWithoutCodeIDOrTime(t *testing.T) {
	text := release + event(`"Proc": 0`) + event(`"EventTypeNumber": 1, "Proc": "x"`) + `{"Cluster": 7, "EventTypeNumber": 1}` +
		event(`"EventTypeNumber": 8, "Info": "Global JobLog: ctime=1"`)
	if events, rejects, err := formattest.Parse(t, Format, text, nil, 0); err != nil || len(events) != 1 || len(rejects) != 3 {
		t.Error(len(events), rejects, err)
	}
}

func TestAScriptIsNotALog(t *testing.T) {
	_, _, err := formattest.Parse(t, Format, `if event["EventTypeNumber"] == 5: print(event["EventTime"])`, nil, 0)
	if !errors.Is(err, formattest.ErrNotDetected) {
		t.Error(err)
	}
}
