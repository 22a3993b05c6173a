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
	const sigkill, sigxcpu = 9, 24
	// Open Cluster Scheduler names the daemon that enforced a limit, in the place of a person.
	deleter, _, _ := strings.Cut(r.text(deletedBy), "@")
	byDaemon := deleter == "execd" || deleter == "qmaster"
	// It also gives a job that a person deleted the code of a limit.
	atLimit := byDaemon || deleter == "" && code == codeQmasterLimit

	reached := func(bytes, limitPerSlot schemas.Int) bool {
		limit := quantity.Product(limitPerSlot, event.AllocCPUs)
		return limit.Valid() && bytes.Value() >= limit.Value()
	}
	residentBytes := quantity.Size(r.text(maxRSS), 1).Max(event.MaxRSSBytes)
	ranSeconds := event.EndTime.SecondsSince(event.StartTime).Max(event.ElapsedSeconds).Value()
	cpuSecondsPerSlot := event.CPUSeconds.Value() / float64(max(1, event.AllocCPUs.Value()))
	passed := func(seconds float64, limit schemas.Float) bool { return limit.Valid() && seconds >= limit.Value() }
	switch {
	case reached(r.peakVirtualBytes(), asked.hardVirtual),
		event.ExitSignal.Value() == sigxcpu && reached(r.peakVirtualBytes(), asked.softVirtual),
		atLimit && reached(residentBytes, asked.hardResident): // Not every release enforces h_rss.
		return schemas.OutOfMemory
	case atLimit, passed(ranSeconds, asked.hardSeconds), passed(ranSeconds, asked.softSeconds),
		passed(cpuSecondsPerSlot, asked.cpuSeconds):
		return schemas.Timeout
	case deleter != "":
		return schemas.Cancelled
	case event.ExitSignal.Value() == sigkill:
		return schemas.Cancelled
	default:
		return schemas.Failed
	}
}
