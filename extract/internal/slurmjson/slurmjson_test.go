package slurmjson

import (
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The samples are the output of Slurm 22.05, and two jobs of a poll of 26.05.
var samplePaths = []string{"testdata/sacct.json", "testdata/squeue.json", "testdata/scontrol-26.json"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestCases(t *testing.T) { formattest.Cases(t, Format, cases) }

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, cases) }

func TestTaskList(t *testing.T) {
	for bitmap, want := range map[string]string{"0x7C": "2-6", "0x21D": "0,2-4,9", "0xAAAA": "1-15:2", "0x15": "0,2,4", "1-3": "1-3"} {
		if got := taskList(bitmap); got != want {
			t.Errorf("%s is %q, want %q", bitmap, got, want)
		}
	}
}

func document(jobs string) string { return `{"jobs": [` + jobs + "]}\n" }

const (
	accountingTimes = `"nodes": "n1", "time": {"submission": 1709542800, "start": 1709543100, "end": 1709543700, "elapsed": 600}`
	queueTimes      = `"nodes": "n1", "submit_time": 1709542800, "start_time": {"set": true, "number": 1709543100}, "end_time": 1709543700`
	runningJob      = `{"job_id": 7, "job_state": ["RUNNING"], ` + queueTimes + `}`
)

var cases = map[string]formattest.Case{
	"accounting up to v0.0.39 hides the exit status": {
		Text: document(`{"job_id": 7, "state": {"current": "FAILED"}, "exit_code": {"status": "SUCCESS", "return_code": 0},
			"array": {"job_id": 0, "task_id": null}, ` + accountingTimes + `}`),
		Events: []row{{"job_id": "7", "record_kind": "sacct", "state": "failed", "exit_code": "NULL"}},
	},
	"reservation and key": {
		Text: document(`{"job_id": 7, "state": {"current": "FAILED"}, "reservation": {"id": 3, "name": "spring"},
			"wckey": {"wckey": "coral", "flags": ["ASSIGNED_DEFAULT"]}, ` + accountingTimes + `}`),
		Events: []row{{"reservation": "spring", "wckey": "coral"}},
	},
	"accounting from v0.0.40": {
		Text: document(`{"job_id": 9, "state": {"current": ["FAILED"]}, "array": {"job_id": 7, "task_id": {"set": true, "number": 0}},
			"exit_code": {"return_code": {"set": true, "number": 3}, "signal": {"id": {"set": false, "number": 0}}},
			"tres": {"allocated": [{"type": "mem", "count": 2}, {"type": "gres", "name": "gpu:t4", "count": 2}, {"type": "energy", "count": -2}]},
			"steps": [{"step": {"id": "9.batch"}, "state": ["FAILED"], "tasks": {"count": 2},
				"time": {"start": {"set": true, "number": 1709543100}, "total": {"seconds": 1, "microseconds": 1500000}},
				"tres": {"requested": {"max": [{"type": "mem", "count": 4096}], "total": [{"type": "mem", "count": 6000}]}}}],
			` + accountingTimes + `}`),
		Events: []row{
			{"job_id": "7_0", "exit_code": "3", "alloc_memory_bytes": "2097152", "alloc_gpus": "2", "gpu_type": "t4", "cpu_seconds": "2.5"},
			{"job_id": "7_0", "raw_job_id": "9", "step_id": "batch", "max_rss_bytes": "4096", "memory_bytes": "6000"},
		},
	},
	"the controller's wait status": {
		Text: document(`{"job_id": 7, "job_state": "FAILED", "exit_code": 768, `+queueTimes+`}`) +
			document(`{"job_id": 8, "job_state": "FAILED", "exit_code": {"set": true, "number": 11}, `+queueTimes+`}`),
		Events: []row{{"record_kind": "snapshot", "exit_code": "3"}, {"exit_signal": "11", "exit_code": "NULL"}},
	},
	"state flags": {
		Text: document(`{"job_id": 7, "job_state": ["PENDING", "COMPLETING"], ` + queueTimes + `},
			{"job_id": 8, "job_state": ["RUNNING", "CONFIGURING"], "time_limit": {"set": false, "infinite": true}, ` + queueTimes + `}`),
		Events: []row{
			{"state": "pending", "start_time": "NULL"},
			{"event_code": "CONFIGURING", "end_time": "NULL", "time_limit_seconds": "NULL"},
		},
	},
	"a broken job costs no other": {
		Text:   document(`{"job_id": 7, "job_state": FAILED}, {"job_id": 8, "job_state": "FAILED", ` + queueTimes + `}`),
		Events: []row{{"job_id": "8"}}, Rejects: []string{"not valid JSON"},
	},
	"each poll has its own time": {
		Text: `{"jobs": [` + runningJob + `], "last_update": {"set": true, "infinite": false, "number": 1709543400}}` + "\n" +
			document(runningJob) + `{"jobs": [` + runningJob + `,` + runningJob + `], "last_update": 1709543500}` +
			`{"jobs": [` + runningJob + `], "last_update": {"set": true, "number": 0}}`,
		Events: []row{
			{"event_time": "2024-03-04T09:10:00Z", "source_provisional": "false"},
			{"event_time": "2024-03-04T09:05:00Z", "source_provisional": "false"},
			{"event_time": "2024-03-04T09:11:40Z"}, {"event_time": "2024-03-04T09:11:40Z"},
			{"event_time": "2024-03-04T09:05:00Z", "source_provisional": "false"},
		},
	},
	"a poll that ends before its time": {
		Text:   `{"jobs": [` + runningJob + `], "last_update": 170954340`,
		Events: []row{{"event_time": "2024-03-04T09:05:00Z", "source_provisional": "true"}},
	},
	"a name is no time": {
		Text:   document(`{"name": "last_update", "comment": "\"last_update\": 1709543400, {}", ` + runningJob[1:]),
		Events: []row{{"event_time": "2024-03-04T09:05:00Z"}},
	},
	"the description is the reason": {
		Text: document(`{"job_id": 7, "job_state": ["PENDING"], "state_description": "prolog failed", "state_reason": "JobHeldAdmin", ` +
			queueTimes + `}, {"job_id": 8, "job_state": "PENDING", "state_description": "", "state_reason": "Priority", ` + queueTimes + `}`),
		Events: []row{
			{"state": "held", "reason": "prolog_failed", "attrs.state_reason": "JobHeldAdmin"}, {"state": "pending", "reason": "Priority"},
		},
	},
	"no jobs, as Slurm writes it": {Text: "{\n\"jobs\": [\n],\n" + `"meta": {"plugin": {"data_parser": "data_parser\/v0.0.40"}}}`},
	"no jobs, below the version":  {Text: `{"meta": {"plugin": {"type": "openapi\/dbv0.0.38"}},` + "\n\"jobs\": [\n]\n}\n"},
	"no jobs of another program":  {Text: `{"jobs": [], "docs": "openapi/jobs.yaml"}`, Error: formattest.ErrNotDetected.Error()},
	"a night without jobs":        {Text: `{"jobs": [], "meta": {"plugin": {"data_parser": "data_parser/v0.0.41"}}}`},
	"another program's jobs":      {Text: document(`{"job_id": 7, "status": "ok"}`), Error: formattest.ErrNotDetected.Error()},
}
