package unread

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/record"
)

func TestReason(t *testing.T) {
	for text, command := range map[string]string{
		"Job ID: 7\nCluster: lagoon\nUser/Group: ann/reef\n":                                "seff",
		strings.Repeat("step done\n", 1000) + "CPU Efficiency: 75.00% of 04:00:00\n":        "seff",
		"     JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n":    "squeue",
		"PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\n":                               "sinfo",
		"----\nCluster/Account/User Utilization 2024-03-01T00:00:00 - 2024-03-31T23:59:59":  "sreport",
		" ID     OWNER          SUBMITTED   RUN_TIME     ST COMPLETED   CMD\n":              "condor_history",
		"\n\n-- Schedd: ap1.example.org : <192.0.2.10:9618?... @ 03/04/24 09:05:00\n":       "condor_q",
		"Job id            Name             User              Time Use S Queue\n":           "qstat",
		"job-ID  prior   name       user         state submit/start at     queue\n":         "qstat",
		"Cluster;NodeName;TimeStart;TimeEnd\n":                                              "sacctmgr show event or show reservation",
		"\"Cluster\",\"ID\",\"Name\",\"Flags\"\n":                                           "sacctmgr show event or show reservation",
		"OWNER     WALLCLOCK         UTIME\n":                                               "qacct",
		"JOBID   USER    STAT  QUEUE      FROM_HOST   EXEC_HOST   JOB_NAME   SUBMIT_TIME\n": "bjobs",
		"Job <1>, Job Name <fit>, User <ann>, Project <reef>, Command <./fit>\n":            "bhist",
		"Job: 7.gate1\n\n03/04/2025 09:00:00  S    enqueuing into tide, state 1 hop 1\n":    "tracejob",
		"JOBID USER QUEUE EXEC_HOST\n":                                                      "bjobs",
		"JOBID PARTITION PRIORITY SITE AGE FAIRSHARE QOS\n":                                 "sprio",
		"JOBID      NAME      STATE      EXEC_HOST\n":                                       "squeue",
		"USER,JOBID,TIME_LIMIT\n":                                                           "squeue",
		"STEPID NAME PARTITION USER TIME NODELIST\n":                                        "squeue",
		"Tue Mar 04 09:00:00 2025\nJOBID PARTITION NAME USER STATE TIME TIME_LIMI\n":        "squeue",
		"  4410 short relax ann  R 12:40 1 kelp01\n":                                        "squeue",
		"4411|short|ann|PENDING|(Priority)\n":                                               "squeue",
		"JOBID|USER|STATE|START|END\n4410|ann|RUNNING|00:12:40\n":                           "",
		"Job ID: 7\nstep done\n":                                                            "",
	} {
		got := Reason(text)
		if command == "" && got != "" || command != "" && !strings.HasPrefix(got, "the output of "+command+" ") {
			t.Errorf("%.60q: got %q, want the command %q", text, got, command)
		}
	}
}

func TestLogsThatAreNotRead(t *testing.T) {
	for text, want := range map[string][2]string{
		"03/04/2025 09:00:00;0008;Server@gate1;Job;7.gate1;Job Queued\n":   {"PBS's server log", "server_priv/accounting"},
		"03/04/2025 09:00:00.123;08;PBS_Server.901;Job;7.gate1;Job Run\n":  {"PBS's server log", "server_priv/accounting"},
		"03/04/2025 09:00:00;0008;   pbs_mom.77;Job;7.gate1;Started\n":     {"a PBS daemon", "server_priv/accounting"},
		"#80\n\"MBD_START\" \"10.1\" 1741078800 \"gate1\" \"shore\" 0 2\n": {"lsb.events", "lsb.acct"},
		"# Version: 8.1.9\n1741078800:queue:all.q:kelp01:1741078800:u\n":   {"reporting file", "accounting file"},
		"03/04/2025 09:00:00|  main|gate1|I|starting up\n":                 {"Grid Engine daemon", "qacct -j"},
		"; Version: 2.2\n; Computer: shore\n":                              {"SWF", "accounting log"},
		"1 0 10 600 4 -1 -1 4 3600 -1 1 2 2 -1 1 -1 -1 -1\n":               {"SWF", "accounting log"},
	} {
		kind, advice, _ := strings.Cut(Reason(text), "; ")
		if !strings.Contains(kind, want[0]) || !strings.Contains(advice, want[1]) {
			t.Errorf("%q: got %q and %q, want %q", text, kind, advice, want)
		}
	}
}

func TestWithoutSqueue(t *testing.T) {
	const table = "JOBID|USER|STATE|START_TIME\n4410|ann|RUNNING|2025-03-04T09:00:00\n"
	format := WithoutSqueue(record.Format{Detect: func(string, string, record.Options) bool { return true }})
	for head, want := range map[string]string{
		table:                              "",
		"4410|ann|RUNNING|12:40\n":         "",
		"4410|ann|RUNNING|00:12:40\n":      "4410|ann|RUNNING|00:12:40",
		table + "JobID|User|State|Start\n": "JobID|User|State|Start",
	} {
		got := ""
		for rest := head; rest != "" && got == ""; {
			line, after, _ := strings.Cut(rest, "\n")
			if format.Detect(line, rest, record.Options{Head: head}) {
				got = line
			}
			rest = after
		}
		if got != want {
			t.Errorf("%q: the first line that is claimed is %q, want %q", head, got, want)
		}
	}
}
