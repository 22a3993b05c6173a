package condorads

import (
	"strings"

	"github.com/joblake/joblake/schemas"
)

// holdOutputTransfer is the hold code of a job whose output could not be sent.
const holdOutputTransfer = "12"

// fillExit fills in the exit of a job that exited, and the state that follows from it.
func (j *job) fillExit() {
	j.takeExit()
	j.judgeExit()
}

func (j *job) judgeExit() {
	event := j.event
	switch {
	case event.ExitCode == schemas.IntOf(event.SuccessExitCode.Value()):
		event.State = schemas.Completed
	case event.ExitCode.Valid() || j.exitedBySignal():
		event.State = schemas.Failed
	default:
		event.State = schemas.Unknown
	}
}

// takeExit goes by ExitBySignal, because ExitCode and ExitSignal both linger
// from earlier attempts.
func (j *job) takeExit() {
	if !j.exitedBySignal() {
		j.event.ExitCode = j.takeInteger("ExitCode")
	} else if j.amount("ExitSignal").Value() > 0 {
		j.event.ExitSignal = j.takeCount("ExitSignal", 1)
	}
}

func (j *job) exitedBySignal() bool {
	bySignal := j.ad.Get("ExitBySignal")
	return strings.EqualFold(bySignal, "true") || bySignal == "1"
}

// fillExitBeforeHold fills in the exit of an attempt that was held after it had
// exited: by on_exit_hold, or because its output could not be sent.
func (j *job) fillExitBeforeHold() {
	event := j.event
	isHeld := event.State == schemas.Held || event.State == schemas.Cancelled && j.ad.Get("LastJobStatus") == held
	if !event.StartTime.Valid() || !isHeld && event.State != schemas.Pending || j.neverExecuted() {
		return
	}
	reason := event.HoldReason
	byPolicy := isHeld && (strings.Contains(reason, "OnExitHold") || strings.Contains(reason, "ON_EXIT_HOLD"))
	sentOutput := j.time("JobCurrentStartTransferOutputDate")
	forOutput := j.ad.Get("VacateReasonCode") == holdOutputTransfer && !j.exitedBySignal() &&
		sentOutput.Valid() && !sentOutput.Before(event.StartTime)
	if byPolicy || forOutput {
		j.takeExit()
	}
}
