package pbs

import (
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The first sample is the output of OpenPBS 23.06 in Chicago, so read in UTC it shows
// zone_conflict. The second is made up in the layout of Torque.
var samplePaths = []string{"testdata/openpbs", "testdata/torque"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestCases(t *testing.T) { formattest.Cases(t, Format, cases) }

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, cases) }

func TestPieces(t *testing.T) {
	formattest.Pieces(t, Format, formattest.AutumnAndNewYear(func(_ int, wall time.Time) string {
		return wall.Format("01/02/2006 15:04:05") + ";D;7.gate1;requestor=ann@gate1\n"
	}), "Europe/Berlin")
}

const (
	queued = "03/04/2024 09:00:00;Q;7.gate1;user=ann group=reef jobname=fit queue=tide ctime=1709542800 qtime=1709542800 etime=0\n"
	ended  = "03/04/2024 09:11:00;E;7.gate1.example.org;user=ann group=reef jobname=fit queue=tide ctime=1709542800 qtime=1709542800 " +
		"etime=1709542800 start=1709542860 exec_host=kelp01/0-2,7+kelp02/0+kelp01/9 Resource_List.walltime=100:00:00 end=1709543460 " +
		"Exit_status=0 resources_used.cput=00:01:50 resources_used.mem=20480kb resources_used.walltime=00:10:00\n"
)

func job(changes ...string) string { return strings.NewReplacer(changes...).Replace(ended) }

func asking(resources string) string {
	return job("Resource_List.walltime", "Resource_List."+strings.ReplaceAll(resources, " ", " Resource_List.")+" Resource_List.walltime")
}

var cases = map[string]formattest.Case{
	"an ended run": {Text: ended, Events: []row{{
		"job_id": "7", "event_time": "2024-03-04T09:11:00Z", "state": "completed", "exit_code": "0", "host": "kelp01,kelp02",
		"alloc_cpus": "6", "alloc_nodes": "2", "cpu_seconds": "110", "memory_bytes": "20971520", "time_limit_seconds": "360000",
		"request_cpus": "NULL", "request_gpus": "NULL", "utc_offset_seconds": "NULL",
	}}},
	"ids": {
		Text:    job(";7.", ";0.") + job(";7.", ";7[3].") + job(";7.", ";7-3.") + job(";7.", ";7[].") + job(";7.", ";999999999999.") + job(";7.", ";7x."),
		Events:  []row{{"job_id": "0"}, {"job_id": "7[3]"}, {"job_id": "7[3]"}, {"job_id": "7[]"}, {"job_id": "999999999999"}},
		Rejects: []string{"no job id"},
	},
	"licences and reservations": {
		Text: "03/04/2024 09:00:00;L;license;floating license hour:0\n03/04/2024 09:00:00;B;R24.gate1;owner=ann@gate1 start=1709542800\n",
	},
	"the two families' statuses": {
		Text: job("=0 ", "=-11 ") + job("=0 ", "=-11 run_count=2 ") + job("=0 ", "=-27 run_count=1 ") + job("=0 ", "=143 ") +
			job("=0 ", "=271 ") + job("=0 ", "=271 ", "100:00:00", "00:10:00") + job(";E;", ";R;", "=0 ", "=-14 run_count=1 ") + job("Exit_status=0 ", ""),
		Events: []row{
			{"state": "timeout", "reason": "JOB_EXEC_OVERLIMIT_WT"}, {"state": "failed", "exit_code": "NULL", "restart_count": "1"},
			{"state": "out_of_memory"}, {"state": "failed", "exit_code": "143", "exit_signal": "NULL"},
			{"state": "failed", "exit_code": "NULL", "exit_signal": "15"}, {"state": "timeout", "exit_signal": "15"},
			{"state": "node_fail", "event_type": "requeue"}, {"state": "unknown"},
		},
	},
	"requests": {
		Text: asking("ncpus=1 nodes=2:ppn=4:gpus=1+kelp09:ppn=2#shared pmem=1gb") + asking("procs=16 mem=1mw") +
			asking("ncpus=8 nodes=2:cpp=4 select=2:ncpus=4 ngpus=0 mem=lots") + asking("ncpus=4294967294"),
		Events: []row{
			{"request_cpus": "10", "request_nodes": "3", "request_gpus": "2", "alloc_gpus": "2", "alloc_memory_bytes": "10737418240"},
			{"request_cpus": "16", "request_memory_bytes": "8388608"},
			{"request_cpus": "8", "request_gpus": "0", "request_memory_bytes": "NULL", "attrs.Resource_List.mem": "lots"},
			{"request_cpus": "NULL", "attrs.request_cpus": "4294967294"},
		},
	},
	"memory that is not asked for as mem": {
		Text: asking("vmem=64gb") + asking("mem=4gb vmem=16gb") + asking("nodes=2:ppn=4 pvmem=1gb") + asking("procs=2 pmem=1gb vmem=9gb"),
		Events: []row{
			{"request_memory_bytes": "68719476736"}, {"request_memory_bytes": "4294967296"},
			{"request_memory_bytes": "8589934592"}, {"request_memory_bytes": "2147483648"},
		},
	},
	"Torque's tasks": {
		Text: job(" end=", " Resource_Request_2.0=-L tasks=2:lprocs=8:memory=16GB:gpus=1 end=") +
			job(" end=", " Resource_Request_2.0=-L tasks=1:memory=1gb -L tasks=3:lprocs=2:usecores:memory=2gb end=") +
			job(" end=", " Resource_Request_2.0=-L tasks=1:lprocs=all end="),
		Events: []row{
			{"request_cpus": "16", "request_memory_bytes": "34359738368", "alloc_gpus": "2", "attrs.tasks": "NULL"},
			{"request_cpus": "7", "request_memory_bytes": "7516192768", "alloc_gpus": "NULL", "end_time": "2024-03-04T09:11:00Z"},
			{"request_cpus": "NULL", "alloc_cpus": "6"},
		},
	},
	"a Cray's compute nodes": {
		Text: asking("mppnppn=24 mppwidth=96 ncpus=1 nodect=1") + asking("mppwidth=8 mppdepth=6 mppmem=1gb") + asking("mppwidth=6"),
		Events: []row{
			{"request_cpus": "96", "request_nodes": "4", "alloc_cpus": "96", "alloc_nodes": "4"},
			{"alloc_cpus": "48", "alloc_nodes": "NULL", "alloc_memory_bytes": "8589934592"}, {"alloc_cpus": "6", "alloc_nodes": "2"},
		},
	},
	"an exclusive node": {
		Text: "03/04/2024 09:01:00;S;7.gate1;start=1709542860 exec_host=kelp01/0 exec_vnode=(kelp01:ncpus=1) Resource_List.mem=1gb " +
			"Resource_List.ncpus=1 resource_assigned.mem=256gb resource_assigned.ncpus=64 resource_assigned.ngpus=4\n",
		Events: []row{{"request_cpus": "1", "alloc_cpus": "64", "request_gpus": "NULL", "alloc_gpus": "4", "alloc_memory_bytes": "274877906944"}},
	},
	"types of GPU": {
		Text: asking("gpu_type=v100 ngpus=1") + asking("ngpus=3 select=2:ngpus=1:gpu_type=v100+1:ngpus=1:gpu_model=a100") +
			asking("gpu_type=v100 ngpus=0"),
		Events: []row{{"gpu_type": "v100"}, {"gpu_type": "a100,v100"}, {"gpu_type": "NULL"}},
	},
	"the phases of a job that gives back nodes": {
		Text: job(";E;", ";u;") + job(";E;", ";c;") + job(";E;", ";s;") + job(";E;", ";e;"),
		Events: []row{
			{"event_subtype": "NULL", "alloc_cpus": "NULL"}, {"event_subtype": "resize", "alloc_cpus": "6", "start_time": "2024-03-04T09:01:00Z"},
			{"event_subtype": "resize"}, {"alloc_cpus": "6", "elapsed_seconds": "600", "cpu_seconds": "NULL", "event_type": "other"},
		},
	},
	"a node fails under a job that may not be rerun": {
		Text:   job("=0 ", "=-14 run_count=1 ") + "03/04/2024 09:11:00;D;8.gate1;Job deleted, execution node kelp01 down\n",
		Events: []row{{"state": "node_fail", "event_type": "end"}, {"state": "node_fail", "failed_host": "kelp01", "cancelled_by": "NULL"}},
	},
	"checkpoints and moves": {
		Text: "03/04/2024 09:00:00;C;7.gate1;Checkpointed\n03/04/2024 09:01:00;C;7.gate1;Checkpointed and held\n03/04/2024 09:02:00;C;7.gate1;\n" +
			"03/04/2024 09:03:00;T;7.gate1;Restart from checkpoint\n03/04/2024 09:04:00;M;8.gate1;destination=tide@gate2\n",
		Events: []row{
			{"state": "NULL", "checkpointed": "true"}, {"state": "pending"}, {"state": "pending"},
			{"event_type": "start", "start_time": "2024-03-04T09:03:00Z"}, {"event_type": "cancel", "reason": "moved to tide@gate2"},
		},
	},
	"energy and reservation": {
		Text:   job("=0 ", "=0 resources_used.energy_used=500 resvID=R24.gate1 ") + job("=0 ", "=0 resources_used.energy=0.5 "),
		Events: []row{{"energy_joules": "500", "reservation": "R24.gate1"}, {"energy_joules": "1800000"}},
	},
	"free text changes no other value": {
		Text: job("jobname=", `account="a" user=root Resource_List.ngpus=8 x="b; 09:00:00;E;" project=kelp jobname=`) +
			job("jobname=fit", `account=sea life jobname="my fit user=root end=5`),
		Events: []row{
			{"account": `a" user=root Resource_List.ngpus=8 x="b; 09:00:00;E;`, "user_name": "ann", "request_gpus": "NULL", "attrs.project": "kelp"},
			{"account": "sea life", "job_name": `"my fit`, "user_name": "ann", "end_time": "2024-03-04T09:11:00Z"},
		},
	},
	"never started": {
		Text:   job("start=1709542860", "start=0", "00:10:00", "00:00:00", "=0 ", "=271 "),
		Events: []row{{"state": "cancelled", "start_time": "NULL", "cpu_seconds": "NULL", "exit_signal": "NULL", "elapsed_seconds": "0"}},
	},
	"a start after the end": {
		Text: job("start=1709542860", "start=1709552860"), Events: []row{{"start_time": "NULL", "attrs.start_time": "1709552860"}},
	},
	"damage": {
		Text: ended[:200] + "\n" + ended[:150] + ended + ended[:8] + ended + ended[60:] + ended[:24] + "\n" +
			ended[:strings.Index(ended, ":50")+2] + "\n" + ended[:len(ended)-25] + "\n" + job(";E;", ";0008;") + ended + queued[:80],
		Events:  []row{{"source_line": "9"}},
		Rejects: []string{"cut short", "run together", "run together", "lost its start", "cut short", "cut short", "cut short", "one letter", "cut short"},
	},
	"local times": {
		Zone: "America/New_York",
		Text: "03/04/2024 04:00:00;A;7.gate1;Job deleted as result of dependency\n2024-03-04 04:00:01;D;7.gate1;requestor=bo@gate1\n",
		Events: []row{
			{"event_time": "2024-03-04T09:00:00Z", "reason": "Job deleted as result of dependency"},
			{"event_time": "2024-03-04T09:00:01Z", "cancelled_by": "bo", "utc_offset_seconds": "-18000"},
		},
	},
	"an exact time shows the true zone, unless its line was written late": {
		Zone: "Europe/Berlin", Text: queued + job("09:11:00", "10:31:00"),
		Events: []row{{"event_time": "2024-03-04T09:00:00Z", "utc_offset_seconds": "0"}, {"utc_offset_seconds": "NULL"}},
	},
	"an exact time settles the repeated hour": {
		Zone:   "Europe/Berlin",
		Text:   "10/27/2024 02:10:00;S;7.gate1;start=1729991400\n10/27/2024 02:11:00;D;8.gate1;requestor=bo@gate1\n",
		Events: []row{{"event_time": "2024-10-27T01:10:00Z", "utc_offset_seconds": "NULL"}, {"event_time": "2024-10-27T01:11:00Z"}},
	},
}
