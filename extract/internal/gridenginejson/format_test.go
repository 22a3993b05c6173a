package gridenginejson

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The sample is runs of Grid Engine 8.1.9, rewritten in the layout of release 9.1.
var samplePaths = []string{"testdata/accounting.jsonl"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestCases(t *testing.T) { formattest.Cases(t, Format, cases) }

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, cases) }

const deleted = `{"job_number":7,"task_number":3,"start_time":1709542860000000,"end_time":1709542960500000,"owner":"ann","group":"reef",` +
	`"account":"sge","qname":"tide.q","hostname":"kelp01","slots":2,"arid":5,"job_name":"fit","submission_time":1709542800000000,` +
	`"category":"-scope global -hard -l h_rt=600 -scope master -hard -l h_vmem=1G","failed":37,"exit_status":137,"deleted_by":"bo@gate1",` +
	`"usage":{"rusage":{"ru_wallclock":100,"ru_maxrss":2048},"eusage":{"cpu":5.05e1,"maxvmem":52428800.0,"maxrss":4096.0}}}` + "\n"

func job(changes ...string) string { return strings.NewReplacer(changes...).Replace(deleted) }

var cases = map[string]formattest.Case{
	"deleted": {Text: deleted, Events: []row{{
		"job_id": "7.3", "end_time": "2024-03-04T09:02:40.5Z", "state": "cancelled", "cancelled_by": "bo", "exit_signal": "9",
		"cpu_seconds": "50.5", "memory_bytes": "4096", "reservation": "5", "time_limit_seconds": "600", "request_memory_bytes": "NULL",
	}}},
	"killed by a daemon": {
		Text: job("bo@gate1", "execd@kelp01", ":37,", ":100,") + job("bo@gate1", "execd@kelp01", "h_rt=600", "h_rss=1M") +
			job("bo@gate1", "qmaster@gate1") + job("h_rt=600", "h_rss=1M") + job("h_rt=600", "h_cpu=25"),
		Events: []row{
			{"state": "timeout", "cancelled_by": "NULL"}, {"state": "out_of_memory"}, {"state": "timeout"},
			{"state": "cancelled", "cancelled_by": "bo"}, {"state": "timeout"},
		},
	},
	"before 9.0.6": {Text: job("eusage", "usage"), Events: []row{{"cpu_seconds": "50.5"}}},
	"a site's own usage, and keys to come": {
		Text:   job(`0}}}`, `0}, "gpu": {"cpu": 9, "cards": [0, 1]}}, "shared": true, "note": null}`),
		Events: []row{{"cpu_seconds": "50.5", "attrs.gpu.cpu": "9", "attrs.gpu.cards": "[0, 1]", "attrs.shared": "true", "attrs.note": "NULL"}},
	},
	"free text changes no other value": {
		Text: job(`"fit"`, `"\",\"slots\":9,\"\u00e9\\"`), Events: []row{{"job_name": `","slots":9,"é\`, "alloc_cpus": "2"}},
	},
	"the reporting file": {Text: job(`{"job`, `{"time":1709542960500000,"type":"acct","job`), Error: "does not claim"},
	"damage": {
		Text:    deleted[:90] + "\n" + deleted[:90] + deleted + deleted[90:] + job(`"failed":37,`, "") + deleted + deleted[:len(deleted)-2],
		Events:  []row{{"source_line": "5"}},
		Rejects: []string{"cut short", "run together", "lost its start", "damaged", "cut short"},
	},
}
