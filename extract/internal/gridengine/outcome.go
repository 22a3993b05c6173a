package gridengine

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/schemas"
)

// Values of the field failed.
const (
	codeBeforePEStop     = 12
	codeReleasingSet     = 16
	codeSignal           = 17
	codeMigrating        = 24
	codeRescheduling     = 25
	codeApplicationError = 30
	codeQmasterLimit     = 37
	codeAfterJob         = 100

	// Only Univa has these.
	codeTimeLimit     = 44
	codeVirtualLimit  = 46
	codeResidentLimit = 47
	codeCgroupLimit   = 52
)

// failures has the words that qacct prints for the commoner codes.
var failures = map[int64]string{
	1: "assumedly before job", 7: "before prolog", 8: "in prolog", 9: "before pestart", 10: "in pestart", 11: "before job",
	12: "before pestop", 13: "in pestop", 14: "before epilog", 15: "in epilog", 17: "through signal",
	18: "shepherd returned error", 19: "before writing exit_status", 21: "in recognizing job",
	24: "migrating", 25: "rescheduling", 26: "opening input/output file", 27: "searching requested shell",
	28: "changing into working directory", 30: "rescheduling on application error",
	37: "qmaster enforced h_rt, h_cpu, or h_vmem limit", 44: "execd enforced h_rt limit", 46: "execd enforced h_vmem limit",
	47: "execd enforced h_rss limit", 52: "cgroups enforced memory limit", 100: "assumedly after job",
}

func (r Record) setOutcome(event *schemas.Event, n *numbers, asked *requests) {
	const signalBase = 128
	code, status := n.failed.Value(), n.exitStatus.Value()
	if code != 0 {
		event.Reason = failures[code]
	}
	switch {
	case code == codeMigrating || code == codeRescheduling:
		event.State = schemas.Pending
		if code == codeMigrating {
			event.Checkpointed = schemas.BoolOf(true)
		}
	case !event.StartTime.Valid():
		event.State = schemas.Failed
	case code == 0, code >= codeBeforePEStop && code <= codeReleasingSet, code == codeApplicationError:
		accounting.SetExit(event, status)
	case code == codeTimeLimit:
		event.State, event.ExitSignal = schemas.Timeout, accounting.Signal(status, signalBase)
	case code == codeVirtualLimit, code == codeResidentLimit, code == codeCgroupLimit:
		event.State, event.ExitSignal = schemas.OutOfMemory, accounting.Signal(status, signalBase)
	case code == codeSignal, code == codeQmasterLimit, code == codeAfterJob:
		event.ExitSignal = accounting.Signal(status, signalBase)
		event.State = r.stateAfterKill(event, code, asked)
	default:
		event.State, event.ExitCode = schemas.Failed, quantity.Positive(n.exitStatus)
	}
	if event.State == schemas.Cancelled {
		event.CancelledBy, _, _ = strings.Cut(r.text(deletedBy), "@")
	}
}

// stateAfterKill tells from a job's usage why it was killed, which its record does not say.
func (r Record) stateAfterKill(event *schemas.Event, code int64, asked *requests) string {
	const sigkill = 9
	memoryLimit := quantity.Product(asked.hardMemory, event.AllocCPUs)
	ranSeconds := event.EndTime.SecondsSince(event.StartTime).Max(event.ElapsedSeconds).Value()
	passed := func(limit schemas.Float) bool { return limit.Valid() && ranSeconds >= limit.Value() }
	switch {
	case memoryLimit.Valid() && r.peakVirtualBytes().Value() >= memoryLimit.Value():
		return schemas.OutOfMemory
	case passed(asked.hardSeconds), passed(asked.softSeconds):
		return schemas.Timeout
	case r.text(deletedBy) != "":
		// Open Cluster Scheduler also gives a deleted job the code of a limit.
		return schemas.Cancelled
	case code == codeQmasterLimit:
		return schemas.Timeout
	case event.ExitSignal.Value() == sigkill:
		return schemas.Cancelled
	default:
		return schemas.Failed
	}
}
