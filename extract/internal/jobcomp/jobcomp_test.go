package jobcomp

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The samples are the output of Slurm 22.05.
var samplePaths = []string{"testdata/jobcomp.txt"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestCases(t *testing.T) { formattest.Cases(t, Format, cases) }

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, cases) }

const (
	oldest = "JobId=7 UserId=ann(5101) GroupId=domain users(510) Name=fit JobState=FAILED Partition=tide TimeLimit=120 " +
		"StartTime=2024-10-27T02:05:00 EndTime=2024-10-27T02:35:00 NodeList=kelp01 NodeCnt=1 ProcCnt=4 WorkDir=/home/ann"
	failed = oldest + " ReservationName= Tres=cpu=2,mem=8G,node=1 Account=reef QOS=normal WcKey= Cluster=lagoon " +
		"SubmitTime=2024-10-27T01:00:00 EligibleTime=unknown DerivedExitCode=0:0 ExitCode=143:0 \n"
	site = "JobId=7 UserId=ann(5101) Name=fit JobState=FAILED Partition=tide TimeLimit=120 " +
		"StartTime=2024-10-27T01:05:00 EndTime=2024-10-27T01:35:00 NodeList=kelp[01-02] NodeCnt=2 Procs=48\n"
)

func job(changes ...string) string { return strings.NewReplacer(changes...).Replace(failed) }

var cases = map[string]formattest.Case{
	"Tres is the request": {Text: failed, Events: []row{{
		"request_cpus": "2", "alloc_cpus": "4", "alloc_memory_bytes": "NULL", "exit_code": "143", "group_name": "domain users",
		"time_limit_seconds": "7200", "suspended_seconds": "NULL", "eligible_time": "NULL", "slurm_cluster": "lagoon",
	}}},
	"reservation and key": {
		Text:   job("ReservationName=", "ReservationName=spring", "WcKey=", "WcKey=*coral") + job("WcKey=", "WcKey=*"),
		Events: []row{{"reservation": "spring", "wckey": "coral"}, {"reservation": "NULL", "wckey": "NULL"}},
	},
	"17.02": {Text: oldest + " \n" + oldest + " \ndone\n", Events: []row{{"work_dir": "/home/ann"}, {"work_dir": "/home/ann"}}},
	"PENDING is a requeue": {
		Text:   job("FAILED", "PENDING"),
		Events: []row{{"state": "pending", "start_time": "2024-10-27T02:05:00Z", "end_time": "2024-10-27T02:35:00Z", "exit_code": "NULL"}},
	},
	"never ran": {
		Text:   job("FAILED", "DEADLINE", "kelp01", "(null)", "143:0", "0:1", "=120", "=UNLIMITED"),
		Events: []row{{"state": "timeout", "start_time": "NULL", "exit_signal": "NULL", "time_limit_seconds": "NULL"}},
	},
	"free text": {
		Text:   job("fit", "a JobState=TIMEOUT\nb", "/home/ann", "/home/c\nd Account=x") + failed,
		Events: []row{{"job_name": "a JobState=TIMEOUT\nb", "work_dir": "/home/c\nd Account=x", "account": "reef"}, {"source_line": "4"}},
	},
	"array task": {Text: job("Derived", "ArrayJobId=5 ArrayTaskId=0 Derived"), Events: []row{{"job_id": "5_0", "raw_job_id": "7"}}},
	"damage": {
		Text:   failed[:90] + "\n" + failed[:55] + failed + failed[20:] + failed + failed[:len(failed)-60],
		Events: []row{{"source_line": "4"}}, Rejects: []string{"cut short", "run together", "does not start", "cut short"},
	},
	"a site's own lines": {
		Text:    site + strings.Replace(site, "fit", "a\nb", 1) + site[:len(site)-12] + "\n" + site,
		Events:  []row{{"alloc_cpus": "48", "alloc_nodes": "2", "user_name": "ann", "work_dir": "NULL"}, {"job_name": "a\nb"}, {"source_line": "5"}},
		Rejects: []string{"cut short"},
	},
	"a site's own keys": {
		Text:   "JobId=7 UserId=ann(5101) JobState=FAILED EndTime=2024-10-27T01:35:00 Rack=4\n",
		Events: []row{{"state": "failed", "attrs.Rack": "4"}},
	},
	"a copy that stops before the task's id": {
		Text: failed + failed[:len(oldest)], Events: []row{{"source_line": "1"}}, Rejects: []string{"cut short"},
	},
	"the order of the file decides in the repeated hour": {
		Zone: "Europe/Berlin", Text: failed + job("02:35", "02:10"),
		Events: []row{{"end_time": "2024-10-27T00:35:00Z"}, {"end_time": "2024-10-27T01:10:00Z"}},
	},
}
