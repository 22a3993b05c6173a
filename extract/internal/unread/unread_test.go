package unread

import (
	"strings"
	"testing"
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
		"==========\nqname        all.q               \n":                                   "qacct",
		"JOBID   USER    STAT  QUEUE      FROM_HOST   EXEC_HOST   JOB_NAME   SUBMIT_TIME\n": "bjobs",
		"Job <1>, Job Name <fit>, User <ann>, Project <reef>, Command <./fit>\n":            "bhist",
		"Job ID: 7\nstep done\n": "",
	} {
		got := Reason(text)
		if command == "" && got != "" || command != "" && !strings.HasPrefix(got, "the output of "+command+" ") {
			t.Errorf("%.60q: got %q, want the command %q", text, got, command)
		}
	}
}
