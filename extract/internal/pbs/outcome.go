package pbs

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// signalBase plus a signal is the status of a job that the signal ended.
const signalBase = 256

// checkpointedEnding is that of a job which was checkpointed and then killed.
const checkpointedEnding = "JOB_EXEC_CHKP"

// ending is what a negative Exit_status says, with its name in PBS's source.
type ending struct{ name, state string }

// OpenPBS and Torque give the numbers from -8 on different meanings.
var (
	commonEndings = map[int64]ending{
		-1: {name: "JOB_EXEC_FAIL1"},
		-2: {name: "JOB_EXEC_FAIL2"},
		-3: {name: "JOB_EXEC_RETRY"},
		-4: {name: "JOB_EXEC_INITABT"},
		-5: {name: "JOB_EXEC_INITRST"},
		-6: {name: "JOB_EXEC_INITRMG"},
		-7: {name: "JOB_EXEC_BADRESRT"},

		-26: {"JOB_EXEC_KILL_VMEM", schemas.OutOfMemory},
		-27: {"JOB_EXEC_KILL_MEM", schemas.OutOfMemory},
		-28: {"JOB_EXEC_KILL_CPUT", schemas.Timeout},
		-29: {"JOB_EXEC_KILL_WALLTIME", schemas.Timeout},
	}
	torqueEndings = map[int64]ending{
		-8:  {name: "JOB_EXEC_CMDFAIL"},
		-9:  {name: "JOB_EXEC_STDOUTFAIL"},
		-10: {"JOB_EXEC_OVERLIMIT_MEM", schemas.OutOfMemory},
		-11: {"JOB_EXEC_OVERLIMIT_WT", schemas.Timeout},
		-12: {"JOB_EXEC_OVERLIMIT_CPUT", schemas.Timeout},
	}
	openPBSEndings = map[int64]ending{
		-10: {name: "JOB_EXEC_FAILUID"},
		-11: {name: "JOB_EXEC_RERUN"},
		-12: {name: checkpointedEnding},
		-14: {"JOB_EXEC_RERUN_SIS_FAIL", schemas.NodeFail},
		-16: {name: "JOB_EXEC_FAILHOOK_RERUN"},
		-17: {name: "JOB_EXEC_FAILHOOK_DELETE"},
		-18: {name: "JOB_EXEC_HOOK_RERUN"},
		-19: {name: "JOB_EXEC_HOOK_DELETE"},
		-20: {"JOB_EXEC_RERUN_MS_FAIL", schemas.NodeFail},
		-24: {name: "JOB_EXEC_KILL_NCPUS_BURST"},
		-25: {name: "JOB_EXEC_KILL_NCPUS_SUM"},
	}
)

func (v *values) endingOf(status int64) ending {
	switch {
	case status >= 0:
		return ending{}
	case v[runCount].Value != "" || v[execVnode].Value != "":
		return cmp.Or(openPBSEndings[status], commonEndings[status])
	default:
		return cmp.Or(torqueEndings[status], commonEndings[status])
	}
}

// setOutcome says how an R or E record ends its run. Whether the job had been
// deleted is in another record.
func (v *values) setOutcome(event *schemas.Event) {
	stated := quantity.Integer(v[exitStatus].Value)
	status := stated.Value()
	named := v.endingOf(status)
	event.Reason = cmp.Or(named.name, event.Reason)
	if named.name == checkpointedEnding {
		event.Checkpointed = schemas.BoolOf(true)
	}
	switch {
	case named.state == schemas.NodeFail:
		// A job that may not be rerun gets an end record (E) where another gets a rerun record (R).
		event.State = schemas.NodeFail
	case event.EventType == schemas.TypeRequeue:
		event.State = schemas.Pending
	case !stated.Valid():
		event.State = schemas.Unknown
	case named.state == schemas.Timeout || named.state == schemas.OutOfMemory:
		event.State = named.state
	case status < 0:
		event.State = schemas.Failed
	case v[startTime].Value == "0" && !event.CPUSeconds.Valid():
		event.State = schemas.Cancelled
	case status < signalBase:
		accounting.SetExit(event, status)
	default:
		event.State, event.ExitSignal = schemas.Failed, accounting.Signal(status, signalBase)
		ran := cmp.Or(event.ElapsedSeconds, event.EndTime.SecondsSince(event.StartTime))
		if event.TimeLimitSeconds.Valid() && ran.Value() >= event.TimeLimitSeconds.Value() {
			event.State = schemas.Timeout
		}
	}
}

// setNotice reads the records that have a few words in the place of the job's values.
func (v *values) setNotice(event *schemas.Event) {
	switch {
	case event.EventCode == letterMoved:
		event.Reason = "moved to " + cmp.Or(v[destination].Value, "another server")
	case event.EventType == schemas.TypeCancel:
		event.CancelledBy, _, _ = strings.Cut(v[requestor].Value, "@")
		// This is all that tells of a job which lost its first node and may not be rerun.
		if rest, isDown := strings.CutPrefix(event.Reason, "Job deleted, execution node "); isDown {
			event.State, event.FailedHost = schemas.NodeFail, record.Trim(strings.TrimSuffix(rest, "down"))
		}
	case event.EventType == schemas.TypeCheckpoint:
		event.Checkpointed = schemas.BoolOf(true)
		// Only after Torque's bare "Checkpointed" does the job run on.
		if event.Reason != "Checkpointed" {
			event.State = schemas.Pending
		}
	}
}
