// Package unread knows those logs and commands of the schedulers that are not read,
// so that a skipped file can say what to collect in its place.
package unread

import (
	"regexp"
	"strings"
	"sync"
)

const (
	forSlurm      = "collect sacct and scontrol instead, as etl collect slurm does"
	forCapacity   = "give it -P, keep its header and its |, and have the name, TimeStart and TimeEnd among its columns"
	forHTCondor   = "collect the event log and the history file, or the output of -long, instead, as etl collect htcondor does"
	forPBS        = "collect the accounting logs in server_priv/accounting instead"
	forLSF        = "collect lsb.acct, or the report at the end of each job's output, instead"
	forGridEngine = "collect the cell's accounting file, or the output of qacct -j, instead"
	forTrace      = "give the scheduler's own accounting log, from which it was made, instead"

	// stamp starts the lines of PBS's and Grid Engine's daemons, and pbsCode follows it in PBS's.
	stamp   = `\d\d/\d\d/\d{4} \d\d:\d\d:\d\d(\.\d+)?`
	pbsCode = `;[0-9a-f]{2,4}; *`
)

// kind is one kind of file, with what to collect in its place.
type kind struct {
	name, advice string
	lines        []string
}

// logs is like outputs, for the files that no command prints.
var logs = []kind{
	{"PBS's server log", forPBS, []string{stamp + pbsCode + `(Server@|PBS_Server)`}},
	{"the log of a PBS daemon", forPBS, []string{stamp + pbsCode + `[\w@.-]+;(Job|Svr|Req|Node|Sched|Que|Fil|Hook|TPP|n/a);`}},
	{"a mail from PBS", forPBS, []string{`PBS Job Id: \d`}},
	{"LSF's event log, lsb.events or lsb.stream", forLSF, []string{`"[A-Z][A-Z_]+2?" "[\d.]+" \d{9,10}\b`}},
	{"a part of LSF's report without the Subject line that has the job's id", forLSF, []string{
		`Job was executed on host\(s\) <`, `The output \(if any\) (is above|follows)`,
	}},
	{"Grid Engine's reporting file", forGridEngine, []string{
		`\d{10,16}:(acct|new_job|job_log|job_done|(queue|host)(_consumable)?|sharelog|new_ar|ar_\w+):`, `\{"time":\d+,"type":"`,
	}},
	{"the log of a Grid Engine daemon", forGridEngine, []string{stamp + `\| *\w+\|[^|]+\|[CEWIPD]\|`}},
	{"a mail from Grid Engine", forGridEngine, []string{`Job(-array task)? [\d.]+ \(.*\) (Complete|Aborted|Started)$`}},
	{"the log of slurmd or slurmdbd", forSlurm, []string{
		`\[\d{4}-[^]]+\] (slurmd(bd)? version |\[\d+\.(batch|extern|\d+)\] )`,
	}},
	{"a workload trace in the Standard Workload Format (SWF)", forTrace, []string{
		`; *(Version: *2|(Computer|Installation|MaxJobs|MaxRecords|MaxProcs|MaxNodes|UnixStartTime):)`,
		// Without its header it is known by the -1 that stands for unknown, here in the last of 18 fields.
		`\d+\s+\d+(\s+-?\d+(\.\d+)?){15}\s+-1$`,
	}},
}

// outputs has patterns for the starts of lines that only that command prints. The first match wins.
var outputs = []kind{
	{"seff", forSlurm, []string{
		`CPU Efficiency: `, `Memory Efficiency: `, `Job Wall-clock time: `, `User/Group: \S+/\S+$`,
	}},
	{"sprio", forSlurm, []string{`JOBID .*PRIORITY .*(AGE|FAIRSHARE)`}},
	{"bhist", forLSF, []string{`JOBID +USER +JOB_NAME +PEND `, `Summary of time in seconds spent in various states`}},
	{"bacct", forLSF, []string{`Accounting information about jobs that are`}},
	{"bjobs", forLSF, []string{
		`JOBID +(USER +)?STAT `, `JOBID .*\b(STAT|FROM_HOST|EXEC_HOST|JOB_NAME|QUEUE)\b`,
		`Job <[^>]+>,.* Status <`, `"COMMAND": *"bjobs"`,
	}},
	{"bhist", forLSF, []string{`Job <[^>]+>,.* User <`}},
	{"bqueues", forLSF, []string{`QUEUE_NAME +PRIO +STATUS`}},
	{"bhosts", forLSF, []string{`HOST_NAME +STATUS +JL/U`}},
	{"squeue", forSlurm, []string{`ACCOUNT\|.*\|JOBID\|`, `- (!!str )?"?squeue"?$`}},
	{"sinfo", forSlurm, []string{
		`PARTITION +AVAIL `, `NODELIST +NODES +PARTITION`, `AVAIL\|.*PARTITION`, `REASON +USER +TIMESTAMP`,
	}},
	{"sreport", forSlurm, []string{
		`Cluster(/\w+)* Utilization \d`, `Top \d+ Users \d`,
		`Job Sizes \d`, `Reservation Utilization \d`, `Cluster[ |]+Allocated[ |]+Down`,
	}},
	{"sacctmgr show event or show reservation", forCapacity, []string{
		`Cluster\W+((ID\W+)?Name\W+(TRES|Flags)|Node ?Name|TRES\W+Time ?Start)\b`, `"Cluster"\W+(Node ?Name|(ID\W+)?Name\W+(TRES|Flags))\b`,
	}},
	{"sshare", forSlurm, []string{`Account[ |]+User[ |]+RawShares`}},
	{"sstat", forSlurm, []string{`JobID[ |]+(\w+[ |]+)*(MaxVMSize|AveCPU|AveRSS|MaxRSS)`}},
	{"sdiag", forSlurm, []string{`sdiag output at `}},
	{"scontrol show node", forSlurm, []string{`NodeName=\S+ .*CoresPerSocket=`}},
	{"scontrol show partition", forSlurm, []string{`PartitionName=\S+( AllowGroups=.*)?$`}},
	{"condor_history", forHTCondor, []string{`ID +OWNER +SUBMITTED +RUN_TIME +ST +COMPLETED`}},
	{"condor_q", forHTCondor, []string{
		`-- (Schedd|Submitter): `, `OWNER +BATCH_NAME +SUBMITTED`, `ID +OWNER +(SUBMITTED|HELD_SINCE) `,
	}},
	{"condor_status", forHTCondor, []string{`Name +OpSys +Arch +State +Activity`}},
	{"condor_userprio", forHTCondor, []string{`Last Priority Update: `}},
	{"condor_userlog", forHTCondor, []string{`Job +Host +Start Time +Evict Time`}},
	{"qstat", forPBS, []string{`Job [iI][dD] +(Name|Username) +(User|Queue) `, `Job Id: \d+\S*\.\S+$`, `"pbs_version":`}},
	{"tracejob", forPBS, []string{stamp + ` +[SLMA] +\S`}},
	{"pbsnodes", forPBS, []string{`ntype = (PBS|cluster)$`, `vnode +state +(OS|njobs) `}},
	{"showq", forPBS, []string{`(?i:active jobs)-{10}`}},
	{"checkjob", forPBS, []string{`Creds: +user:`}},
	{"qhost", forGridEngine, []string{`HOSTNAME +ARCH +NCPU`}},
	{"qstat", forGridEngine, []string{`job-ID +prior +`, `queuename +qtype +`, `job_number: +\d`, `<job_info\b`}},
	{"qacct", forGridEngine, []string{`WALLCLOCK +UTIME`, `OWNER +WALLCLOCK`, `Total System Usage$`}},
}

// sign is a pattern, with the plain text that it starts with, which is much quicker to test.
type sign struct {
	prefix, reason string
	pattern        *regexp.Regexp
}

var signs = sync.OnceValue(func() (all []sign) {
	add := func(reason string, lines []string) {
		for _, line := range lines {
			prefix, _ := regexp.MustCompile(line).LiteralPrefix()
			all = append(all, sign{prefix, reason, regexp.MustCompile("^" + line)})
		}
	}
	for _, output := range outputs {
		add(reasonForOutput(output.name, output.advice), output.lines)
	}
	for _, log := range logs {
		add(log.name+", which is not read; "+log.advice, log.lines)
	}
	return all
})

func reasonForOutput(command, advice string) string {
	return "the output of " + command + " in a form that is not read; " + advice
}

// Reason returns why a file that starts with head is skipped, or "" if it is of no
// known kind. To keep other files cheap, it looks only at the first and
// last lines, where an epilogue's report stands.
func Reason(head string) string {
	const edgeBytes, lineBytes = 1 << 10, 200
	if len(head) > 2*edgeBytes {
		head = head[:edgeBytes] + "\n" + head[len(head)-edgeBytes:]
	}
	for line := range strings.Lines(head) {
		line = strings.TrimSpace(line[:min(len(line), lineBytes)])
		if isSqueueHeader(line) || isSqueueRow(line) {
			return reasonForOutput("squeue", forSlurm)
		}
		for _, sign := range signs() {
			if strings.HasPrefix(line, sign.prefix) && sign.pattern.MatchString(line) {
				return sign.reason
			}
		}
	}
	return ""
}
