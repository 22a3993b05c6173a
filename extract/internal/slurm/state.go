package slurm

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// phase says which of a record's times can be facts.
type phase uint8

const (
	phaseUnknown    phase = iota
	phaseWaiting          // the start is a forecast
	phaseRunning          // the end is a projection
	phaseCompleting       // the job has ended, or is being cleaned up after a requeue
	phaseRequeued         // in accounting, an attempt that has ended; in the queue, waiting
	phaseResizing         // in accounting, a part that has ended; in the queue, running
	phaseOver
)

type stateWord struct {
	code, short string
	state       string
	phase       phase
}

// stateWords has the commonest first.
var stateWords = [...]stateWord{
	{"COMPLETED", "CD", schemas.Completed, phaseOver},
	{"RUNNING", "R", schemas.Running, phaseRunning},
	{"CANCELLED", "CA", schemas.Cancelled, phaseOver},
	{"FAILED", "F", schemas.Failed, phaseOver},
	{"PENDING", "PD", schemas.Pending, phaseWaiting},
	{"TIMEOUT", "TO", schemas.Timeout, phaseOver},
	{"OUT_OF_MEMORY", "OOM", schemas.OutOfMemory, phaseOver},
	{"NODE_FAIL", "NF", schemas.NodeFail, phaseOver},
	{"PREEMPTED", "PR", schemas.Preempted, phaseOver},
	{"BOOT_FAIL", "BF", schemas.NodeFail, phaseOver},
	{"DEADLINE", "DL", schemas.Timeout, phaseOver},
	{"SUSPENDED", "S", schemas.Suspended, phaseRunning},
	{"STOPPED", "ST", schemas.Suspended, phaseRunning},
	{"CONFIGURING", "CF", schemas.Running, phaseRunning},
	{"SIGNALING", "SI", schemas.Running, phaseRunning},
	{"COMPLETING", "CG", schemas.Running, phaseCompleting},
	{"STAGE_OUT", "SO", schemas.Running, phaseCompleting},
	{"RESIZING", "RS", schemas.Running, phaseResizing},
	{"REQUEUED", "RQ", schemas.Pending, phaseRequeued},
	{"REQUEUE_FED", "RF", schemas.Pending, phaseRequeued},
	{"REQUEUED_CRON", "RC", schemas.Pending, phaseRequeued},
	{"EXPEDITING", "", schemas.Pending, phaseRequeued},
	{"REQUEUE_HOLD", "RH", schemas.Held, phaseRequeued},
	{"SPECIAL_EXIT", "SE", schemas.Held, phaseRequeued},
	{"RESV_DEL_HOLD", "RD", schemas.Held, phaseWaiting},
	// A federation's copy of a job that another cluster runs.
	{"REVOKED", "RV", schemas.Cancelled, phaseOver},
}

// findState looks up a state, which may be followed by "by 5002".
func findState(text string) *stateWord {
	for i := range stateWords {
		if stateWords[i].code == text {
			return &stateWords[i]
		}
	}
	word, _, _ := strings.Cut(text, " ")
	for i := range stateWords {
		if s := &stateWords[i]; word != "" && (strings.EqualFold(word, s.code) || word == s.short) {
			return s
		}
	}
	return nil
}

// IsState reports whether text is one of Slurm's job states.
func IsState(text string) bool { return findState(text) != nil }

// CompleteState returns the only state that starts with prefix, or "".
func CompleteState(prefix string) string {
	if known := findState(prefix); known != nil && len(prefix) >= len(known.code) {
		return known.code
	}
	found := ""
	for i := range stateWords {
		if strings.HasPrefix(stateWords[i].code, prefix) {
			if found != "" {
				return ""
			}
			found = stateWords[i].code
		}
	}
	return found
}

// fillState sets the event's type, code, state and reason.
func (r *Record) fillState() phase {
	event := r.event
	text := r.text(State)
	inQueue := r.kind == schemas.KindSnapshot
	if inQueue {
		event.EventType, event.Reason = schemas.TypeSnapshot, r.take(Reason)
	} else {
		event.EventType, event.WaitReason = schemas.TypeAccounting, r.take(Reason)
	}
	word := findState(text)
	if word == nil {
		if text != "" {
			r.unreadable++
		}
		event.EventCode, event.State = strings.ToUpper(r.take(State)), schemas.Unknown
		return phaseUnknown
	}
	event.EventCode, event.State = word.code, word.state
	r.takeIf(State, len(text) <= len(word.code))
	if len(text) > len(word.code) {
		event.CancelledBy = cancellerIn(text, event)
	}
	NoteHold(event, event.Reason)
	switch {
	case word.phase == phaseWaiting && r.kind == schemas.KindJobcomp:
		return phaseRequeued
	case word.phase == phaseRequeued && inQueue:
		return phaseWaiting
	case word.phase == phaseResizing && inQueue:
		return phaseRunning
	}
	return word.phase
}

// cancellerIn reads the uid in "CANCELLED by 5002". It returns the owner's name
// instead if the record shows that the uid is the owner's.
func cancellerIn(state string, event *schemas.Event) string {
	_, uid, _ := strings.Cut(state, " by ")
	switch {
	case !IsNumber(uid):
		return ""
	case event.UserName != "" && event.UserName != "nobody" && record.Attr(event, "UID") == uid:
		return event.UserName
	}
	return uid
}

// NoteHold makes a pending job a held one if reason says so.
func NoteHold(event *schemas.Event, reason string) {
	if event.State == schemas.Pending && isHold(reason) {
		event.State = schemas.Held
	}
}

// isHold knows JobHeldUser, JobHeldAdmin, JobHoldMaxRequeue, and descriptions
// such as launch_failed_requeued_held and job_requeued_in_held_state.
func isHold(reason string) bool {
	return strings.HasPrefix(reason, "JobHeld") || strings.HasPrefix(reason, "JobHold") ||
		strings.Contains(reason, "_held") || strings.Contains(reason, " held")
}

// fillExit sets the exit of an attempt that is over. 0:0 is also what Slurm
// prints when there was no exit, and a signal above 64 is one of its markers.
func (r *Record) fillExit(over bool) {
	const highestSignal = 64
	if !r.filled.has(ExitCode) {
		return
	}
	event := r.event
	status, signal, ok := ParseExit(r.text(ExitCode))
	switch {
	case !ok:
		r.unreadable++
	case !over || signal > highestSignal:
	case signal > 0:
		event.ExitSignal = schemas.IntOf(signal)
		r.takeIf(ExitCode, status == 0)
	case event.State == schemas.Completed || event.State == schemas.Failed && status > 0:
		event.ExitCode = schemas.IntOf(status)
		r.take(ExitCode)
	}
}
