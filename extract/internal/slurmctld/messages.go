package slurmctld

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// wording is one of the controller's messages about a job, told by the words
// just before and after the job's id. Function names in front vary by release.
type wording struct {
	before, after                   string
	subtype, eventType, code, state string
}

const (
	subtypeAllocate   = "allocate_resources"
	subtypeBackfill   = "backfill"
	subtypeCrontab    = "crontab"
	subtypeExitStatus = "exit_status"
	subtypeExitSignal = "exit_signal"
	subtypeDeadline   = "deadline"
)

// wordings has the commonest first.
var wordings = [...]wording{
	{"job_complete", "WEXITSTATUS ", subtypeExitStatus, schemas.TypeEnd, "COMPLETED", schemas.Completed},
	{"job_complete", "done", "done", schemas.TypeEnd, "", ""},
	{"submit_batch_job", "", "submit", schemas.TypeSubmit, "PENDING", schemas.Pending},
	{"sched: Allocate", "", "allocate", schemas.TypeStart, "RUNNING", schemas.Running},
	{"_start_job: Started", "in ", subtypeBackfill, schemas.TypeStart, "RUNNING", schemas.Running},
	{"backfill: Started", "in ", subtypeBackfill, schemas.TypeStart, "RUNNING", schemas.Running},
	{"HETJOB: Started", "in ", subtypeBackfill, schemas.TypeStart, "RUNNING", schemas.Running},
	{"Resetting", "start time for node power up", schemas.SubtypePowerUp, schemas.TypeStart, "RUNNING", schemas.Running},
	{"rpc_allocate_resources", "NodeList=", subtypeAllocate, schemas.TypeSubmit, "PENDING", schemas.Pending},
	{"submit_batch_het_job", "", "submit", schemas.TypeSubmit, "PENDING", schemas.Pending},
	{"submit_batch_pack_job", "", "submit", schemas.TypeSubmit, "PENDING", schemas.Pending},
	{"Added", "from crontab entry ", subtypeCrontab, schemas.TypeSubmit, "PENDING", schemas.Pending},
	{"REQUEST_KILL_JOB", "uid ", schemas.SubtypeKillRequest, schemas.TypeCancel, "CANCELLED", schemas.Cancelled},

	{"job_complete", "WTERMSIG ", subtypeExitSignal, schemas.TypeEnd, "FAILED", schemas.Failed},
	{"job_complete", "OOM failure", "out_of_memory", schemas.TypeEnd, "OUT_OF_MEMORY", schemas.OutOfMemory},
	{"job_complete", "cancelled by interactive user", "cancelled", schemas.TypeEnd, "CANCELLED", schemas.Cancelled},
	{"job_complete", "cancelled by node failure", "node_failure", schemas.TypeEnd, "NODE_FAIL", schemas.NodeFail},
	{"Time limit exhausted for", "", "time_limit", schemas.TypeEnd, "TIMEOUT", schemas.Timeout},
	{"inactivity time limit reached for", "", "inactivity", schemas.TypeEnd, "TIMEOUT", schemas.Timeout},
	{"", "timed out, ", "usage_limit", schemas.TypeEnd, "TIMEOUT", schemas.Timeout},
	{"Reservation ended for", "", "reservation_ended", schemas.TypeEnd, "TIMEOUT", schemas.Timeout},
	{"Killing", "on DOWN node ", "node_failure", schemas.TypeEnd, "NODE_FAIL", schemas.NodeFail},
	{"Killing", "on defunct partition", schemas.SubtypePartitionGone, schemas.TypeEnd, "NODE_FAIL", schemas.NodeFail},
	{"killing", "and moving all resources to ", "merged", schemas.TypeEnd, "COMPLETED", schemas.Completed},
	{"Cancelling aborted hetjob submit", "", "aborted_submit", schemas.TypeEnd, "CANCELLED", schemas.Cancelled},
	{"Killing", "on failed node ", "node_failure", schemas.TypeEnd, "NODE_FAIL", schemas.NodeFail},
	{"preempted", "has been killed", "preempted", schemas.TypeEnd, "PREEMPTED", schemas.Preempted},
	{"preempted", "had to be killed", "preempted", schemas.TypeEnd, "PREEMPTED", schemas.Preempted},
	{"can't be satisfied, cancelling", "", "dependency", schemas.TypeEnd, "CANCELLED", schemas.Cancelled},
	{"", "with time_limit ", subtypeDeadline, schemas.TypeEnd, "DEADLINE", schemas.Timeout},
	{"", "with time_min ", subtypeDeadline, schemas.TypeEnd, "DEADLINE", schemas.Timeout},

	{"Requeuing", "", "requeuing", schemas.TypeRequeue, "REQUEUED", schemas.Pending},
	{"requeue", "per user/system request", "requeue_request", schemas.TypeRequeue, "REQUEUED", schemas.Pending},
	{"requeue", "due to failure of node ", "node_failure_requeue", schemas.TypeRequeue, "NODE_FAIL", schemas.NodeFail},
	{"requeue", "due to node failure", "node_failure_requeue", schemas.TypeRequeue, "NODE_FAIL", schemas.NodeFail},
	{"Requeue", "due to node failure", "node_failure_requeue", schemas.TypeRequeue, "NODE_FAIL", schemas.NodeFail},
	{"Requeue het job leader", "due to node failure", "node_failure_requeue", schemas.TypeRequeue, "NODE_FAIL", schemas.NodeFail},
	{"preempted", "has been requeued", "preempted_requeue", schemas.TypeRequeue, "PREEMPTED", schemas.Preempted},

	// A request that was refused has the error in place of usec.
	{"rpc_suspend(suspend) for", "usec=", "suspend", schemas.TypeSuspend, "SUSPENDED", schemas.Suspended},
	{"rpc_suspend(resume) for", "usec=", "resume", schemas.TypeResume, "RUNNING", schemas.Running},
	{"release hold on", "by uid ", "release", schemas.TypeRelease, "PENDING", schemas.Pending},
	{"hold on", "by uid ", "hold", schemas.TypeHold, "PENDING", schemas.Held},
	{"Split out", "", "split_out", schemas.TypeOther, "", ""},
	// The line that follows ends or requeues the job, and names no node.
	{"Batch", "missing from batch node ", "missing_from_node", schemas.TypeOther, "", ""},
}

// errorWordings are the few errors that end a job. Others say what did not happen.
var errorWordings = [...]wording{
	{"Killing", "on defunct partition", schemas.SubtypePartitionGone, schemas.TypeEnd, "NODE_FAIL", schemas.NodeFail},
	{"Aborting", "due to ", "configuration_changed", schemas.TypeEnd, "NODE_FAIL", schemas.NodeFail},
	{"Script for", "lost, state set to FAILED", "script_lost", schemas.TypeEnd, "FAILED", schemas.Failed},
}

// jobMessage is a message that has been recognised.
type jobMessage struct {
	*wording
	id, rawID string
	// details is what follows the id.
	details string
}

// parseMessage is false for the controller's messages about other things.
func parseMessage(text string) (message jobMessage, ok bool) {
	at := firstDigit(text)
	if at == len(text) || strings.HasPrefix(text, "debug") {
		return message, false
	}
	candidates := wordings[:]
	if strings.HasPrefix(text, "error") {
		candidates = errorWordings[:]
	}
	before, named := trimIDLabel(text[:at])
	message.id, message.rawID, message.details = cutID(text[at:])
	for i := range candidates {
		w := &candidates[i]
		if strings.HasPrefix(message.details, w.after) && strings.HasSuffix(before, w.before) &&
			(w.subtype != subtypeDeadline || strings.Contains(message.details, " exceeded deadline ")) {
			message.wording = w
			return message, named || w.after == "usec="
		}
	}
	if named {
		return message, false
	}
	return parseResize(text)
}

// firstDigit returns the length of text if it has none.
func firstDigit(text string) int {
	at := 0
	for at < len(text) && text[at]-'0' > 9 {
		at++
	}
	return at
}

// trimIDLabel takes "JobId=", "job " and their like off the words before an id.
func trimIDLabel(before string) (words string, named bool) {
	for _, label := range [...]string{"JobId=", "JobID=", "JobId ", "job_id ", " job ", "job ", "Job "} {
		if rest, found := strings.CutSuffix(before, label); found && !strings.HasSuffix(rest, "_") {
			before, named = rest, true
			if label != " job " {
				before = strings.TrimSuffix(before, " job ")
			}
			break
		}
	}
	for before != "" && (before[len(before)-1] == ' ' || before[len(before)-1] == ':') {
		before = before[:len(before)-1]
	}
	return before, named
}

// cutID reads 7, 7_3(9), 7_3 (9), 7+1(8) or 7_*, and what some releases put
// after it: State=0x1 NodeCnt=1, or a SLUID.
func cutID(text string) (id, rawID, rest string) {
	end := 0
	for end < len(text) && text[end] != ' ' && text[end] != '(' {
		end++
	}
	id, rest = text[:end], strings.TrimPrefix(text[end:], " ")
	if strings.HasPrefix(rest, "(") {
		rawID, rest, _ = strings.Cut(rest[1:], ")")
		rest = strings.TrimPrefix(rest, " ")
	}
	// The tasks that still wait are known by the array's own number.
	id = strings.TrimSuffix(strings.TrimSuffix(id, "_*"), "_4294967294")
	for strings.HasPrefix(rest, "State=") || strings.HasPrefix(rest, "NodeCnt=") || strings.HasPrefix(rest, "SLUID=") {
		_, rest, _ = strings.Cut(rest, " ")
	}
	return id, rawID[:slurm.CountDigits(rawID)], rest
}
