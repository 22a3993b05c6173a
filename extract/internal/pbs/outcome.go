package pbs

import (
	"cmp"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/schemas"
)

// signalBase plus a signal is the status of a job that the signal ended.
const signalBase = 256

// ending is what a negative Exit_status says, with its name in PBS's source.
type ending struct{ name, state string }

// The two families gave the numbers from -8 on different meanings.
var (
	commonEndings = map[int64]ending{
		-1: {name: "JOB_EXEC_FAIL1"},
		-2: {name: "JOB_EXEC_FAIL2"},
		-3: {name: "JOB_EXEC_RETRY"},
		-4: {name: "JOB_EXEC_INITABT"},

		-26: {"JOB_EXEC_KILL_VMEM", schemas.OutOfMemory},
		-27: {"JOB_EXEC_KILL_MEM", schemas.OutOfMemory},
		-28: {"JOB_EXEC_KILL_CPUT", schemas.Timeout},
		-29: {"JOB_EXEC_KILL_WALLTIME", schemas.Timeout},
	}
	torqueEndings = map[int64]ending{
		-10: {"JOB_EXEC_OVERLIMIT_MEM", schemas.OutOfMemory},
		-11: {"JOB_EXEC_OVERLIMIT_WT", schemas.Timeout},
		-12: {"JOB_EXEC_OVERLIMIT_CPUT", schemas.Timeout},
	}
	openPBSEndings = map[int64]ending{
		-11: {name: "JOB_EXEC_RERUN"},
		-14: {"JOB_EXEC_RERUN_SIS_FAIL", schemas.NodeFail},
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
	switch {
	case event.EventType == schemas.TypeRequeue && named.state == schemas.NodeFail:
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
