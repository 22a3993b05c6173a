// Package unread knows the output of those scheduler commands that are not read,
// so that a skipped file can say what to collect in its place.
package unread

import (
	"regexp"
	"strings"
	"sync"
)

const (
	forSlurm      = "collect sacct and scontrol instead, as etl collect slurm does"
	forHTCondor   = "collect the event log and the history file, or the output of -long, instead, as etl collect htcondor does"
	forPBS        = "collect the accounting logs in server_priv/accounting instead"
	forLSF        = "collect lsb.acct instead"
	forGridEngine = "collect the cell's accounting file instead"
)

// outputs has patterns for the starts of lines that only that command prints. The first match wins.
var outputs = []struct {
	command, advice string
	lines           []string
}{
	{"seff", forSlurm, []string{`CPU Efficiency: `, `Memory Efficiency: `, `Job Wall-clock time: `, `User/Group: \S+/\S+$`}},
	{"sprio", forSlurm, []string{`JOBID .*PRIORITY .*(AGE|FAIRSHARE)`}},
	{"bhist", forLSF, []string{`JOBID +USER +JOB_NAME +PEND `, `Summary of time in seconds spent in various states`}},
	{"bacct", forLSF, []string{`Accounting information about jobs that are`}},
	{"bjobs", forLSF, []string{`JOBID +(USER +)?STAT `, `JOBID .*(FROM_HOST|EXEC_HOST)`, `Job <[^>]+>,.* Status <`, `"COMMAND": *"bjobs"`}},
	{"bhist", forLSF, []string{`Job <[^>]+>,.* User <`}},
	{"squeue", forSlurm, []string{`JOBID[ |,].*\b(ST|STATE|NODELIST|PARTITION|TIME_LEFT)\b`, `ACCOUNT\|.*\|JOBID\|`}},
	{"sinfo", forSlurm, []string{`PARTITION +AVAIL `, `NODELIST +NODES +PARTITION`, `AVAIL\|.*PARTITION`, `REASON +USER +TIMESTAMP`}},
	{"sreport", forSlurm, []string{`Cluster(/\w+)* Utilization \d`, `Top \d+ Users \d`, `Job Sizes \d`, `Reservation Utilization \d`, `Cluster[ |]+Allocated[ |]+Down`}},
	{"sshare", forSlurm, []string{`Account[ |]+User[ |]+RawShares`}},
	{"sstat", forSlurm, []string{`JobID[ |]+(\w+[ |]+)*(MaxVMSize|AveCPU|AveRSS|MaxRSS)`}},
	{"sdiag", forSlurm, []string{`sdiag output at `}},
	{"scontrol show node", forSlurm, []string{`NodeName=\S+ .*CoresPerSocket=`}},
	{"scontrol show partition", forSlurm, []string{`PartitionName=\S+( AllowGroups=.*)?$`}},
	{"condor_history", forHTCondor, []string{`ID +OWNER +SUBMITTED +RUN_TIME +ST +COMPLETED`}},
	{"condor_q", forHTCondor, []string{`-- (Schedd|Submitter): `, `OWNER +BATCH_NAME +SUBMITTED`, `ID +OWNER +(SUBMITTED|HELD_SINCE) `}},
	{"condor_status", forHTCondor, []string{`Name +OpSys +Arch +State +Activity`}},
	{"condor_userprio", forHTCondor, []string{`Last Priority Update: `}},
	{"condor_userlog", forHTCondor, []string{`Job +Host +Start Time +Evict Time`}},
	{"qstat", forPBS, []string{`Job [iI][dD] +(Name|Username) +(User|Queue) `, `Job Id: \d+\S*\.\S+$`, `"pbs_version":`}},
	{"qstat", forGridEngine, []string{`job-ID +prior +`, `queuename +qtype +`, `job_number: +\d`, `<job_info\b`}},
	{"qacct", forGridEngine, []string{`qname {2,}\S+$`, `WALLCLOCK +UTIME`, `OWNER +WALLCLOCK`, `Total System Usage$`}},
}

// sign is a pattern, with the plain text that it starts with, which is much quicker to test.
type sign struct {
	prefix, reason string
	pattern        *regexp.Regexp
}

var signs = sync.OnceValue(func() (all []sign) {
	for _, output := range outputs {
		reason := "the output of " + output.command + " in a form that is not read; " + output.advice
		for _, line := range output.lines {
			prefix, _ := regexp.MustCompile(line).LiteralPrefix()
			all = append(all, sign{prefix, reason, regexp.MustCompile("^" + line)})
		}
	}
	return all
})

// Reason returns why a file that starts with head is skipped, or "" if no known
// command printed it. To keep other files cheap, it looks only at the first and
// last lines, where an epilogue's report stands.
func Reason(head string) string {
	const edgeBytes, lineBytes = 1 << 10, 200
	if len(head) > 2*edgeBytes {
		head = head[:edgeBytes] + "\n" + head[len(head)-edgeBytes:]
	}
	for line := range strings.Lines(head) {
		line = strings.TrimSpace(line[:min(len(line), lineBytes)])
		for _, sign := range signs() {
			if strings.HasPrefix(line, sign.prefix) && sign.pattern.MatchString(line) {
				return sign.reason
			}
		}
	}
	return ""
}
