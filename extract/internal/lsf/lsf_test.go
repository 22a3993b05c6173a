package lsf

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The first sample is the output of Volclava 2.2. The second is made up in the layout of LSF 10.1.
var samplePaths = []string{"testdata/volclava", "testdata/lsf10"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestCases(t *testing.T) { formattest.Cases(t, Format, cases) }

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, cases) }

const (
	head = `"JOB_FINISH" "10.1" 1709542960 7 5101 33554450 4 1709542800 0 0 1709542860 "ann" "tide" "span[hosts=1]" "" "" "gate1" "tides" ` +
		`"" "" "fit.err" "1709542800.7" 0 2 "3*kelp01" "kelp02" 32 60.0 "fit" "./fit" 50.100000 4.200000 10240 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 ` +
		`"" "reef" 33280 4 "" "" 0 20480 0 "" "" ""`
	killed = head + ` "" 0 "" 14 "" -1 "" "" "" "" -1 "" "" 16  "" 1709542860 "" "" 1 1032 "0" 1 kelp01 10 0 27 2 0 600 0 10240 "select[type == any] " "" -1` + "\n"
	resize = `"JOB_RESIZE" "10.1" 1709542990 7 3 1709542860 5101 "ann" 1 1709542860 `
)

func job(changes ...string) string { return strings.NewReplacer(changes...).Replace(killed) }

func asking(request string) string { return job("span[hosts=1]", request) }

func given(effective string) string { return job("select[type == any] ", effective) }

// goingOn adds the fields from runTime on.
func goingOn(fields string) string {
	return job(`" "" -1`+"\n", `" "" -1 "" -1 0 "" 0 0 "" `+fields+"\n")
}

var cases = map[string]formattest.Case{
	"killed by its owner": {Text: killed, Events: []row{{
		"job_id": "7", "state": "cancelled", "reason": "TERM_OWNER", "cancelled_by": "ann", "exit_code": "NULL", "exit_signal": "2",
		"host": "kelp01,kelp02", "alloc_cpus": "4", "alloc_nodes": "2", "cpu_seconds": "54.3", "memory_bytes": "20971520",
		"max_rss_bytes": "10485760", "time_limit_seconds": "600", "account": "reef", "stderr_path": "fit.err",
	}}},
	"a tail goes as far as it fits": {
		Text: head + "\n" + job(`"" 0 "" 14`, `"" 0"" 14`) + killed[:strings.Index(killed, " 600 ")+3] + "\n",
		Events: []row{
			{"state": "failed", "exit_code": "130", "memory_bytes": "20971520"}, {"state": "failed"},
			{"state": "cancelled", "time_limit_seconds": "NULL"},
		},
	},
	"outcomes": {
		Text: job(" 14 ", " 13 ") + job(" 14 ", " 7 ") + job(" 14 ", " 99 ", "33280", "139") + job(" 32 ", " 192 ", "33280", "0") +
			job("0 0 1709542860", "0 0 0", " 14 ", " 0 "),
		Events: []row{
			{"state": "cancelled", "checkpointed": "true", "cancelled_by": "NULL"}, {"state": "failed", "exit_signal": "2", "exit_code": "NULL"},
			{"state": "failed", "exit_signal": "11"}, {"state": "completed", "exit_code": "0"},
			{"state": "cancelled", "host": "NULL", "cpu_seconds": "NULL", "exit_signal": "NULL", "memory_bytes": "NULL"},
		},
	},
	"requests": {
		Text: asking("select[mem>9] rusage[licence=1:mem=1.5GB/host, ngpus_physical=2.00]") + asking("rusage[mem=300||mem=900]") +
			asking("rusage[mem=6291456]") + job("any] ", "any] rusage[mem=9:ngpus_physical=4.00] "),
		Events: []row{
			{"request_memory_bytes": "3221225472", "alloc_gpus": "4"}, {"request_memory_bytes": "314572800", "request_gpus": "NULL"},
			{"request_memory_bytes": "NULL"}, {"request_memory_bytes": "9437184", "alloc_gpus": "8"},
		},
	},
	"free text changes no other value": {
		Text:   job(`"fit" "./fit"`, `"JOB_FINISH" "1 "" ""a\"`, `"reef"`, `""" 0 """`),
		Events: []row{{"job_name": "JOB_FINISH", "command": `1 " "a\`, "account": `" 0 "`, "exit_signal": "2"}},
	},
	"other types": {
		Text:    `"EVENT_ADRSV_FINISH" "10.1" 1709542990 1709542000 2 5101 "ann#0"` + "\n" + job("JOB_FINISH", "JOB_NEW"),
		Rejects: []string{"not one of lsb.acct"},
	},
	"resizes": {
		Text: resize + `2 "3*kelp01" "kelp02" 1 "kelp02"` + "\n" + resize + `1709542990 1 "kelp01" 1 "kelp02" 1 "16*kelp01" 1 "16*kelp02"` + "\n" +
			resize + `2 "3*kelp01"` + "\n",
		Events: []row{
			{"job_id": "7[3]", "event_subtype": "resize", "start_time": "2024-03-04T09:01:00Z", "alloc_cpus": "4", "alloc_nodes": "2"},
			{"alloc_cpus": "16", "host": "kelp01"},
		},
		Rejects: []string{"cut short"},
	},
	"amounts for each host or task": {
		Text: given("rusage[ngpus_physical=2.00/host]") + given("rusage[mem=4096.00/task:ngpus_physical=1.00/task]") +
			given("rusage[mem=4096.00/job:ngpus_physical=3.00/job]") + job("span[hosts=1]", "rusage[mem=1GB]", "any] ", "any] rusage[mem=1.00/task] ") +
			given("1*{rusage[mem=1024]} + 3*{rusage[mem=1024/task:ngpus_physical=4]}") +
			job("0 0 1709542860", "0 0 0", "span[hosts=1]", "rusage[ngpus_physical=2/host] span[ptile=1]"),
		Events: []row{
			{"request_gpus": "4", "alloc_gpus": "4"}, {"request_memory_bytes": "17179869184", "alloc_gpus": "4"},
			{"request_memory_bytes": "4294967296", "alloc_gpus": "3"}, {"request_memory_bytes": "4294967296"},
			{"request_memory_bytes": "4294967296", "alloc_gpus": "4"}, {"request_gpus": "8", "alloc_gpus": "NULL"},
		},
	},
	"bare values among the options of the submission": {
		Text: job(`1 1032 "0"`, `3 1036 1 1038 "lab" 1032 0`), Events: []row{{"time_limit_seconds": "600"}},
	},
	"run time and slots": {
		Text: goingOn(`40 "tides" 1 "183" 1 "" 0.0 0.00 0.00 0.00 0.00 2 "16*kelp01" "16*kelp02" -1`) + goingOn(`99 "tides" 0 ""`) +
			goingOn(`0 "tides" 0 "" 0.0 0.00 0.00 0.00 0.00 2 "16*kelp01" "16*ke`),
		Events: []row{
			{"elapsed_seconds": "40", "suspended_seconds": "60", "alloc_cpus": "32", "request_cpus": "4", "alloc_nodes": "2"},
			{"suspended_seconds": "NULL", "alloc_cpus": "4"}, {"suspended_seconds": "NULL", "alloc_cpus": "4"},
		},
	},
	"damage": {
		Text: job(" 0 2 ", " 02 ") + job(`"fit.err" `, `"fit.err"`) + job(`"gate1"`, `"gate1" ""`) + killed[:100] + killed + head + killed +
			killed[:5] + killed + killed[50:] + killed + strings.Split(head, " 20480")[0],
		Events:  []row{{"source_line": "8"}},
		Rejects: []string{"damaged", "damaged", "damaged", "run together", "run together", "run together", "lost its start", "cut short"},
	},
}
