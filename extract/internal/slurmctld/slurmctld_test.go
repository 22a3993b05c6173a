package slurmctld

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The samples are the output of Slurm 22.05.
var samplePaths = []string{"testdata/slurmctld.log"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestCases(t *testing.T) { formattest.Cases(t, Format, cases) }

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, cases) }

const prefix = "[2024-03-04T09:05:00.250] "

func TestMessages(t *testing.T) {
	const at = "2024-03-04T09:05:00.25Z"
	messages := map[string]formattest.Case{}
	for message, want := range map[string]row{
		"_slurm_rpc_submit_batch_job JobId=7 usec=410":                            {"event_type": "submit", "submit_time": at, "attrs.usec": "410"},
		"sched: _slurm_rpc_allocate_resources JobId=7 NodeList=(null) usec=4":     {"event_type": "submit", "host": "NULL"},
		"sched: _slurm_rpc_allocate_resources JobId=7 NodeList=n1 usec=4":         {"event_type": "start", "submit_time": at, "start_time": at},
		"sched: Allocate JobID=7_3(9) Partition=tide NodeList=n[1-2] #CPUs=8":     {"job_id": "7_3", "raw_job_id": "9", "alloc_cpus": "8", "queue": "tide"},
		"backfill: Started JobId=7_3 (9) in tide on n1":                           {"raw_job_id": "9", "queue": "tide", "host": "n1"},
		"sched/backfill: _start_job: Started JobId=7+1(8) in tide on n1":          {"job_id": "7+1", "event_type": "start"},
		"job_complete: JobID=7 State=0x1 NodeCnt=1 WEXITSTATUS 3":                 {"state": "failed", "exit_code": "3"},
		"_job_complete: JobId=7 WTERMSIG 9":                                       {"state": "failed", "exit_signal": "9"},
		"_job_complete: JobId=7 WTERMSIG 126":                                     {"state": "NULL", "exit_signal": "NULL"},
		"_job_complete: JobId=7 OOM failure":                                      {"state": "out_of_memory"},
		"_job_complete: JobId=7 done":                                             {"event_type": "end", "state": "NULL"},
		"_job_complete: requeue JobId=7 per user/system request":                  {"event_type": "requeue", "state": "pending"},
		"_slurm_rpc_kill_job: REQUEST_KILL_JOB job 7_[5-8] uid 5":                 {"job_id": "7_[5-8]", "event_subtype": "kill_request"},
		"Added JobId=7 from crontab entry from uid=5, next start is 1709543160":   {"submit_time": at, "attrs.uid": "5"},
		"Time limit exhausted for JobId=7":                                        {"state": "timeout"},
		"requeue job 7 due to failure of node n1":                                 {"event_type": "requeue", "state": "node_fail"},
		"Killing job_id 7 on failed node n1":                                      {"event_type": "end", "state": "node_fail"},
		"sched/backfill: _start_job: HETJOB: Started JobId=7 in tide on n1":       {"event_type": "start", "host": "n1"},
		"Resetting JobId=7 start time for node power up":                          {"event_subtype": "node_power_up", "start_time": at},
		"Job 7 timed out, the job is at or exceeds QOS a's group wall limit":      {"state": "timeout"},
		"Reservation ended for JobId=7":                                           {"state": "timeout"},
		"Killing JobId=7 on DOWN node n1":                                         {"state": "node_fail", "failed_host": "n1"},
		"error: Killing JobId=7 on defunct partition tide":                        {"state": "node_fail", "failed_host": "NULL"},
		"error: Aborting JobId=7 due to use of invalid GRES configuration":        {"state": "node_fail"},
		"error: Script for JobId=7 lost, state set to FAILED":                     {"state": "failed"},
		"Requeue job JobId=7 due to node failure":                                 {"event_type": "requeue", "state": "node_fail"},
		"Batch JobId=7 missing from batch node n1 (not found after startup)":      {"event_type": "other", "failed_host": "n1"},
		"Cancelling aborted hetjob submit: JobId=7+1(8)":                          {"state": "cancelled"},
		"sched: _update_job: killing JobId=7 and moving all resources to JobId=8": {"state": "completed"},
		"sched: _update_job: setting nodes to n[1-2] for JobId=7":                 {"job_id": "7", "resize_time": at, "host": "n[1-2]"},
		"sched: _update_job: set node count to 2 for JobId=7":                     {"job_id": "7", "alloc_nodes": "2"},
		"error: Removing failed node n1 from JobId=7":                             {"event_subtype": "resize", "failed_host": "n1"},
		"preempted job 7 has been requeued":                                       {"event_type": "requeue", "state": "preempted"},
		"_slurm_rpc_suspend(resume) for 7 usec=9":                                 {"event_type": "resume"},
		"sched: _hold_job_rec: hold on JobId=7_* by uid 0":                        {"job_id": "7", "state": "held"},
		"sched: update_job: release hold on job_id 7 by uid 0":                    {"event_type": "release"},
		"_kill_dependent: Job dependency can't be satisfied, cancelling job 7":    {"state": "cancelled"},
		"deadline_ok: JobId 7 with time_min 1 exceeded deadline x and cancelled":  {"event_code": "DEADLINE"},
	} {
		messages[message] = formattest.Case{Text: prefix + message + "\n", Events: []row{want}}
	}
	formattest.Cases(t, Format, messages)
}

var cases = map[string]formattest.Case{
	"lines about other things": {Text: prefix + "Node n1 now responding\n" + prefix + "_slurm_rpc_suspend(suspend) for 7 Access denied\n" +
		prefix + "error: preempted JobId=7 could not be requeued\n" + prefix + "_slurm_rpc_update_job: complete JobId=7 uid=0 usec=3\n"},
	"a head of noise": {Text: strings.Repeat(prefix+"error: slurm_receive_msg: Zero Bytes were transmitted\n", 30)},
	"a job's output":  {Text: prefix + "error: *** JOB 7 ON n1 CANCELLED ***\n", Error: formattest.ErrNotDetected.Error()},
	"cluster": {
		Text:   prefix + "Requeuing JobId=7\n" + prefix + "slurmctld version 25.05.1 started on cluster lagoon(2175)\n" + prefix + "Requeuing JobId=7\n",
		Events: []row{{"slurm_cluster": "NULL"}, {"slurm_cluster": "lagoon"}},
	},
	"time formats": {
		Text: "[2026-03-04T09:05:00+02:00] Requeuing JobId=1\n[Mar 04 09:05:00] Requeuing JobId=2\n" +
			"[Mar  4 09:05:00.500     812 sched 0x7f00] Requeuing JobId=3\n" +
			"Mar  4 09:05:01 head slurmctld[812]: slurmctld: Requeuing JobId=4\nMar  4 09:05:01 head other[9]: Requeuing JobId=0\n" +
			"<30>1 2026-03-04T09:05:02Z head slurmctld 812 - - Requeuing JobId=5\n[2026-13-45T09:05:00] Requeuing JobId=6\n",
		Events: []row{
			{"event_time": "2026-03-04T07:05:00Z"}, {"event_time": "2026-03-04T09:05:00Z"}, {"event_time": "2026-03-04T09:05:00.0005Z"},
			{"event_time": "2026-03-04T09:05:01Z"}, {"event_time": "2026-03-04T09:05:02Z"},
		},
		Rejects: []string{"no time"},
	},
	"clock ticks": {Text: "[48211] Requeuing JobId=7\n", Error: "LogTimeFormat"},
	"any line shows that the hour repeats": {
		Zone:   "Europe/Berlin",
		Text:   "[2024-10-27T02:50:00] Node n1 now responding\n[2024-10-27T02:10:00] Requeuing JobId=7\n",
		Events: []row{{"event_time": "2024-10-27T01:10:00Z"}},
	},
}
