package gridenginetext

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The first sample is the output of Grid Engine 8.1.9. The second is made up in the layouts of other releases.
var samplePaths = []string{"testdata/sge8", "testdata/releases"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestCases(t *testing.T) { formattest.Cases(t, Format, cases) }

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, cases) }

const killed = "tide.q:kelp01:reef:ann:fit:7:sge:0:1709542800:1709542860:1709542960:100:137:100:1:1:2048:0:0:0:0:0:0:0:0:0:0:0:0:0:0:" +
	"NONE:defaultdepartment:NONE:2:0:50.5:1.5:0.1:-q tide.q:0.0:NONE:52428800.000000:0:0\n"

func job(changes ...string) string { return strings.NewReplacer(changes...).Replace(killed) }

func asking(category string) string { return job("-q tide.q", category) }

var cases = map[string]formattest.Case{
	"killed": {Text: killed, Events: []row{{
		"job_id": "7", "state": "cancelled", "exit_signal": "9", "cpu_seconds": "50.5", "memory_bytes": "52428800",
		"max_rss_bytes": "2097152", "alloc_cpus": "2", "alloc_nodes": "1", "account": "NULL", "reservation": "NULL",
	}}},
	"Univa's fields": {
		Text: job(":0:0\n", ":3:0:NONE:bo@gate1:4096:0:gate1:/a\xffb:qsub -l h_rt=1\xff00\xff00\n", ":137:", ":143:", "1709542960", "1709542960250"),
		Events: []row{{
			"state": "cancelled", "cancelled_by": "bo", "memory_bytes": "4096", "reservation": "3", "work_dir": "/a:b",
			"command": "qsub -l h_rt=1:00:00", "end_time": "2024-03-04T09:02:40.25Z",
		}},
	},
	"limits": {
		Text: asking("-l h_vmem=25M") + asking("-l s_rt=100") + job(":100:137:", ":37:137:") + job(":100:137:", ":44:137:") +
			job(":100:137:", ":52:137:") + job(":137:", ":139:") + job(":100:137:", ":0:137:") + job(":100:137:", ":24:0:") + job(":100:137:", ":19:0:"),
		Events: []row{
			{"state": "out_of_memory"}, {"state": "timeout"}, {"state": "timeout"}, {"state": "timeout", "exit_signal": "9"},
			{"state": "out_of_memory"}, {"state": "failed", "exit_signal": "11"}, {"state": "failed", "exit_code": "137"},
			{"state": "pending", "checkpointed": "true"}, {"state": "failed", "exit_code": "NULL"},
		},
	},
	"requests": {
		Text: asking("-l gpu=2(tesla),h_vmem=4G,mem_free=500m -soft -l h_rt=900 -pe mpi* 2-8") +
			asking("-l gpu=true,h_rt=1:00:00,h_vmem=INFINITY -binding linear:1 -pe smp -4"),
		Events: []row{
			{"request_gpus": "2", "request_memory_bytes": "1000000000", "time_limit_seconds": "NULL", "request_cpus": "2"},
			{"gpus_uncounted": "true", "request_memory_bytes": "NULL", "time_limit_seconds": "3600", "request_cpus": "1", "memory_bytes": "52428800"},
		},
	},
	"limits with colons": {
		Text: asking("-l h_rt=01\xff30\xff00,h_vmem=2.000G") + asking("-l h_rt=2\xff00\xff00\xff05") + asking("-l h_rt=1\ufffd\ufffd30"),
		Events: []row{
			{"time_limit_seconds": "5400", "request_memory_bytes": "4294967296"}, {"time_limit_seconds": "172805"}, {"time_limit_seconds": "3630"},
		},
	},
	"a site's own resources": {
		Text: asking("-l gpu_card=2,gpu_type=a100,h_data=4G,h_vmem=8G") + asking("-l gpu_c=6.0,gpus=0.5,mem_req=1G") +
			asking("-l cuda=2,gpu=TRUE") + asking("-l cuda=11,gpu_mem=16G") + asking("-l num_gpus=3"),
		Events: []row{
			{"alloc_gpus": "2", "gpu_type": "a100", "request_memory_bytes": "8589934592"}, {"alloc_gpus": "1", "request_memory_bytes": "2147483648"},
			{"alloc_gpus": "2", "gpus_uncounted": "NULL"}, {"alloc_gpus": "NULL", "request_memory_bytes": "NULL"}, {"alloc_gpus": "3"},
		},
	},
	"a task of a parallel job in an array": {
		Text:   job("NONE:2:0", "mpi:2:3", "0.0:NONE", "0.0:1.kelp01"),
		Events: []row{{"job_id": "7.3", "step_id": "1.kelp01", "alloc_nodes": "NULL"}},
	},
	"records without a run": {
		Text: job("1709542860:1709542960:100", "0:0:26") + job("1709542800:1709542860:1709542960:100", "0:0:0:25") +
			job("1709542800:1709542860:1709542960:100", "0:0:0:9"),
		Events:  []row{{"state": "failed", "event_time": "2024-03-04T09:00:00Z", "cpu_seconds": "NULL", "exit_signal": "NULL", "alloc_cpus": "NULL"}},
		Rejects: []string{"forced requeue", "failed to start"},
	},
	"damage": {
		Text: killed + killed[:16] + "\n" + killed[30:] + killed[:len(killed)-3] + "\n" + killed[:60] + killed + killed[:len(killed)-30] + killed +
			killed[:len(killed)-1] + killed + job(":sge:", ":a:1:") + job(":fit:", ":fit:2:") + job(":1:1:", ":11:") + killed,
		Events:  []row{{"source_line": "1"}, {"source_line": "11"}},
		Rejects: []string{"fewer", "fewer", "cut short", "run together", "run together", "run together", "damaged", "colon", "damaged"},
	},
}
