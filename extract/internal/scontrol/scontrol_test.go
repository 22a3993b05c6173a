package scontrol

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The samples are the output of Slurm 22.05.
var samplePaths = []string{"testdata/banners.txt", "testdata/detail.txt", "testdata/oneliner.txt"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestLayouts(t *testing.T) { formattest.Cases(t, Format, layoutCases) }
func TestFacts(t *testing.T)   { formattest.Cases(t, Format, factCases) }
func TestDates(t *testing.T)   { formattest.Cases(t, Format, dateCases) }

func TestIndentationFromAWebPage(t *testing.T) {
	formattest.Cases(t, Format, map[string]formattest.Case{"hard blanks": {
		Text:   job("\n   ", "\n\u00a0 \u00a0"),
		Events: []row{{"job_name": "fit", "user_name": "ann", "state": "running", "alloc_cpus": "4", "work_dir": "/home/ann"}},
	}})
}

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, layoutCases, factCases, dateCases) }

const running = `JobId=7 JobName=fit
   UserId=ann(5101 Ann Lee) GroupId=reef(510) MCS_label=N/A
   JobState=RUNNING Reason=None Dependency=(null)
   Requeue=1 Restarts=0 BatchFlag=1 ExitCode=0:0
   RunTime=00:10:00 TimeLimit=02:00:00 TimeMin=N/A
   SubmitTime=2024-03-04T09:00:00 EligibleTime=2024-03-04T09:01:00
   StartTime=2024-03-04T09:05:00 EndTime=2024-03-04T11:05:00 Deadline=N/A
   SuspendTime=None SecsPreSuspend=0
   Partition=tide AllocNode:Sid=gate1:4410
   NodeList=kelp01
   NumNodes=1 NumCPUs=4
   TRES=cpu=4,mem=8G,node=1,billing=4
   Command=/home/ann/fit.sh
   WorkDir=/home/ann
   StdOut=/home/ann/7.out

`

// job returns the running job with each old text replaced by the new one after it.
func job(changes ...string) string { return strings.NewReplacer(changes...).Replace(running) }

func upTo(text string) string {
	before, _, _ := strings.Cut(running, text)
	return before
}

func oneLine(record string) string {
	return strings.TrimSuffix(strings.ReplaceAll(record, "\n   ", " "), "\n")
}

var (
	headless = job("JobId=7 JobName=fit\n   UserId=", "")
	awkward  = job("fit\n", "a UserId=root JobState=FAILED\nb\n", "fit.sh", "fit.sh StdOut=x lr=1",
		"   StdOut", "   Comment=redo JobState=FAILED\n\nJobState=TIMEOUT \n   StdOut")
	awkwardRow = row{
		"job_name": "a UserId=root JobState=FAILED\nb", "user_name": "ann", "state": "running",
		"command": "/home/ann/fit.sh StdOut=x lr=1", "attrs.Comment": "redo JobState=FAILED\n\nJobState=TIMEOUT",
		"attrs.StdOut": "/home/ann/7.out", "source_provisional": "false",
	}
)

var layoutCases = map[string]formattest.Case{
	"free text":             {Text: awkward, Events: []row{awkwardRow}},
	"free text on one line": {Text: oneLine(awkward), Events: []row{awkwardRow}},
	"unindented, with no blank line between": {
		Text:   strings.Repeat(job("\n   ", "\n", "\n\n", "\n"), 2),
		Events: []row{{"work_dir": "/home/ann", "source_provisional": "false"}, {"source_provisional": "true"}},
	},
	"job output around": {
		Text:   "JobId=7 started\n" + job("\n\n", "\nSLURM_X=1\nloss=0.1\n") + "Account=other\nepoch 2\n",
		Events: []row{{"attrs.StdOut": "/home/ann/7.out", "attrs.SLURM_X": "NULL", "attrs.loss": "NULL", "account": "NULL"}},
	},
	"unknown key, absent values": {
		Text:   job("   NodeList", "   NewKey=1 Other=a b\n   NodeList"),
		Events: []row{{"attrs.NewKey": "1", "attrs.Other": "a b", "attrs.Deadline": "NULL", "reason": "NULL"}},
	},
	"banner names a record that lost its id": {
		Text: "siteJOB DETAILS FOR JOB 9\n\nMaxRAM=65.5G\nAveDiskRead=12\n\n" + headless + running + headless,
		Events: []row{
			{"job_id": "9", "job_name": "NULL", "user_name": "ann", "memory_bytes": "67072000000", "disk_read_bytes": "12"},
			{"job_id": "7", "memory_bytes": "NULL"},
		},
		Rejects: []string{"no job id"},
	},
	"unsampled usage": {Text: "JOB DETAILS FOR JOB 7\nMaxRAM=0G\n" + running, Events: []row{{"memory_bytes": "NULL"}}},
	"cut before the state": {
		Text: upTo("NING"), Rejects: []string{"no JobState"},
	},
	"cut in a value": {
		Text:   upTo("lp01"),
		Events: []row{{"host": "NULL", "source_provisional": "true"}},
	},
	"first lines lost": {
		Text:   upTo("   NodeList") + strings.TrimPrefix(running, upTo("   JobState")),
		Events: []row{{"host": "NULL"}}, Rejects: []string{"lost its first lines"},
	},
	"a name that holds a record": {
		Text:    job("fit\n", "x\n\n"+job("JobId=7", "JobId=666")+"JobId=667 JobName=z\n") + strings.Repeat(" \n", 200) + running,
		Events:  []row{{"job_id": "7"}},
		Rejects: []string{"no JobState", "part of the name", "part of the name"},
	},
	"a name that holds a record, on one line": {
		Text:    oneLine(job("fit\n", "x\nJobId=666 JobName=y\n")),
		Rejects: []string{"no JobState", "part of the name"},
	},
	"a name that holds an owner": {
		Text:    job("fit\n", "x\n   UserId=bob(5102) GroupId=reef(510)\n   JobState=COMPLETED\n   SubmitTime=1709542800\n\n"),
		Rejects: []string{"second UserId", "no job id"},
	},
	"a comment that holds a record": {
		Text:    job("   StdOut", "   Comment=x\n\n"+strings.Replace(upTo("   StdOut"), "JobId=7", "JobId=666", 1)+"   StdOut"),
		Events:  []row{{"job_id": "7"}},
		Rejects: []string{"part of the name or comment"},
	},
	"a poll that was cut in a name": {
		Text: "JobId=6 JobName=f\n1709543730\n" + running, Events: []row{{"job_id": "7"}}, Rejects: []string{"no JobState"},
	},
	"two lines run together": {Text: oneLine(running)[:200] + oneLine(running), Rejects: []string{"run together"}},
	"array and heterogeneous ids": {
		Text: job("JobId=7", "JobId=8 ArrayJobId=7 ArrayTaskId=3") + job("JobId=7", "JobId=7 ArrayJobId=7 ArrayTaskId=4-9%2") +
			job("JobId=7", "JobId=8 PackJobId=7 PackJobOffset=1"),
		Events: []row{{"job_id": "7_3", "raw_job_id": "8"}, {"job_id": "7_[4-9%2]"}, {"job_id": "7+1", "raw_job_id": "8"}},
	},
}

var factCases = map[string]formattest.Case{
	"running": {Text: running, Events: []row{{
		"event_time": "2024-03-04T09:15:00Z", "end_time": "NULL", "attrs.EndTime": "2024-03-04T11:05:00",
		"exit_code": "NULL", "alloc_cpus": "4", "alloc_gpus": "0", "request_cpus": "NULL", "attrs.TRES": "NULL",
		"submit_host": "gate1", "attrs.UserId": "ann(5101 Ann Lee)",
	}}},
	"forecast": {
		Text: job("RUNNING Reason=None", "PENDING Reason=JobHeldUser", "kelp01", "", "NumNodes=1", "NumNodes=1-1"),
		Events: []row{{
			"state": "held", "event_time": "2024-03-04T09:00:00Z", "start_time": "NULL", "eligible_time": "NULL",
			"request_cpus": "4", "alloc_cpus": "NULL", "elapsed_seconds": "0",
		}},
	},
	"cancelled while pending": {
		Text:   job("RUNNING", "CANCELLED", "kelp01", "(null)", "11:05", "09:05", "00:10:00", "00:00:00", "=0:0", "=0:15"),
		Events: []row{{"start_time": "NULL", "end_time": "2024-03-04T09:05:00Z", "exit_signal": "NULL"}},
	},
	"cleanup after a requeue": {
		Text:   job("RUNNING", "COMPLETING", "Restarts=0", "Restarts=1", "00:10:00", "00:00:00"),
		Events: []row{{"state": "pending", "start_time": "NULL", "end_time": "NULL", "host": "NULL", "alloc_cpus": "NULL"}},
	},
	"completing": {
		Text:   job("RUNNING", "COMPLETING", "Restarts=0", "Restarts=1", "11:05", "09:15"),
		Events: []row{{"state": "running", "start_time": "2024-03-04T09:05:00Z", "end_time": "2024-03-04T09:15:00Z"}},
	},
	"out of memory": {
		Text:   job("RUNNING", "OUT_OF_MEMORY", "11:05", "09:15", "=0:0", "=0:125"),
		Events: []row{{"state": "out_of_memory", "exit_code": "NULL", "exit_signal": "NULL"}},
	},
	"resumed": {
		Text:   job("SuspendTime=None SecsPreSuspend=0", "SuspendTime=2024-03-04T09:30:00 SecsPreSuspend=300"),
		Events: []row{{"suspended_seconds": "1200", "event_time": "2024-03-04T09:35:00Z"}},
	},
	"suspended": {
		Text: "2024-03-04 09:20:00\n" +
			job("RUNNING", "SUSPENDED", "SuspendTime=None SecsPreSuspend=0", "SuspendTime=2024-03-04T09:15:00 SecsPreSuspend=600"),
		Events: []row{{"state": "suspended", "suspended_seconds": "300"}},
	},
	"GPUs for each node": {
		Text:   job("node=1", "node=3", "   StdOut", "   TresPerNode=gres:gpu:a100:2\n   StdOut"),
		Events: []row{{"request_gpus": "6", "alloc_gpus": "NULL"}},
	},
	"GPUs for each task": {
		Text:   job("NumCPUs=4", "NumCPUs=4 NumTasks=4", "   StdOut", "   TresPerTask=cpu=1,gres/gpu=1\n   StdOut"),
		Events: []row{{"request_gpus": "4", "alloc_gpus": "NULL"}},
	},
	"GPUs for each socket": {
		Text:   job("   StdOut", "   TresPerSocket=gres/gpu:1\n   StdOut"),
		Events: []row{{"request_gpus": "NULL", "alloc_gpus": "NULL", "gpus_uncounted": "true"}},
	},
	"GPUs of each node, before JOB_GRES": {
		Text:   job("node=1", "node=2", "   Command", "     Nodes=kelp[01-02] CPU_IDs=0-1 GRES_IDX=gpu(IDX:0,2-3)\n   Command"),
		Events: []row{{"alloc_gpus": "6"}},
	},
	"other generic resources": {
		Text:   job("   StdOut", "   TresPerNode=gres/gpumem:2,gres/gpu:0\n   StdOut"),
		Events: []row{{"alloc_gpus": "0", "gpus_uncounted": "NULL"}},
	},
	"resized, on a node that failed": {
		Text:   job("   StartTime", "   ResizeTime=2024-03-04T09:10:00 FailedNode=kelp02\n   StartTime"),
		Events: []row{{"resize_time": "2024-03-04T09:10:00Z", "failed_host": "kelp02"}},
	},
	"a poll without jobs": {Text: "Mon Mar  4 10:00:00 UTC 2024\nNo jobs in the system\n"},
	"an impossible start": {
		Text: job("RUNNING", "CANCELLED", "2024-03-04T09:05:00", "1970-01-01T00:00:00", "00:10:00", "19786-11:05:00"),
		Events: []row{{
			"start_time": "NULL", "elapsed_seconds": "NULL", "suspended_seconds": "NULL",
			"attrs.StartTime": "1970-01-01T00:00:00", "attrs.RunTime": "19786-11:05:00",
		}},
	},
	"impossible counts": {
		Text:   job("NumCPUs=4", "NumCPUs=4294967294", "cpu=4,", "cpu=18446744073709551614,"),
		Events: []row{{"alloc_cpus": "NULL", "attrs.NumCPUs": "4294967294", "alloc_nodes": "1"}},
	},
	"GPUs that are not TRES": {
		Text:   job("   Command", "   JOB_GRES=gpu:v100:1,gpu:a100:2\n   MinMemoryCPU=2G\n   Command"),
		Events: []row{{"alloc_gpus": "3", "gpu_type": "a100,v100", "request_memory_bytes": "8589934592"}},
	},
}

var dateCases = map[string]formattest.Case{
	"the poll is the event's time": {
		Text:   strings.Repeat("Mon Mar  4 09:15:02 UTC 2024\n"+running, 2) + "=== 1709543730 ===\n" + running,
		Events: []row{{"event_time": "2024-03-04T09:15:02Z"}, {}, {"event_time": "2024-03-04T09:15:30Z"}},
	},
	"unless the record is later": {Text: "Mon Mar  4 09:06:00 UTC 2024\n" + running, Events: []row{{"event_time": "2024-03-04T09:15:00Z"}}},
	"an abbreviation wins": {
		Text:   "captured Mon Mar 4 09:15:02 SAST 2024\n" + running,
		Events: []row{{"event_time": "2024-03-04T07:15:02Z", "start_time": "2024-03-04T07:05:00Z"}},
	},
	"a time from the other season": {
		Text:   "Thu Apr  4 09:00:00 CEST 2024\n" + running,
		Events: []row{{"event_time": "2024-04-04T07:00:00Z", "start_time": "2024-03-04T08:05:00Z"}},
	},
	"an ambiguous abbreviation": {Text: "Mon Mar  4 09:15:02 CST 2024\n" + running, Error: "--timezone"},
	"the repeated hour": {
		Zone: "America/Chicago",
		Text: "Sun Nov  3 01:15:00 CST 2024\n" +
			job("2024-03-04T09:00", "2024-11-03T01:50", "2024-03-04T09:01", "2024-11-03T01:02", "2024-03-04T09:05", "2024-11-03T01:05",
				"2024-03-04T11:05", "2024-11-03T03:05"),
		Events: []row{{
			"submit_time": "2024-11-03T06:50:00Z", "eligible_time": "2024-11-03T07:02:00Z",
			"start_time": "2024-11-03T07:05:00Z", "event_time": "2024-11-03T07:15:00Z",
		}},
	},
}
