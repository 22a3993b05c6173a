package lsf

import (
	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// The bits of jStatus.
const (
	statusExit = 32
	statusDone = 64
)

// subtypeNeverStarted keeps apart a requeued run and a kill in the same second.
const subtypeNeverStarted = "never_started"

// Values of exitInfo that say more than a state.
const (
	termForceOwner = 8
	termCheckpoint = 13
	termOwner      = 14
)

// terminations has the name and the state of each exitInfo. The state is empty if
// it is not one of a job that LSF, or someone outside it, has killed.
var terminations = [...]struct{ name, state string }{
	1:  {"TERM_PREEMPT", schemas.Preempted},
	2:  {"TERM_WINDOW", schemas.Preempted},
	3:  {"TERM_LOAD", schemas.Preempted},
	4:  {"TERM_OTHER", ""},
	5:  {"TERM_RUNLIMIT", schemas.Timeout},
	6:  {"TERM_DEADLINE", schemas.Timeout},
	7:  {"TERM_PROCESSLIMIT", schemas.Failed},
	8:  {"TERM_FORCE_OWNER", schemas.Cancelled},
	9:  {"TERM_FORCE_ADMIN", schemas.Cancelled},
	10: {"TERM_REQUEUE_OWNER", schemas.Pending},
	11: {"TERM_REQUEUE_ADMIN", schemas.Pending},
	12: {"TERM_CPULIMIT", schemas.Timeout},
	13: {"TERM_CHKPNT", schemas.Cancelled},
	14: {"TERM_OWNER", schemas.Cancelled},
	15: {"TERM_ADMIN", schemas.Cancelled},
	16: {"TERM_MEMLIMIT", schemas.OutOfMemory},
	17: {"TERM_EXTERNAL_SIGNAL", schemas.Failed},
	18: {"TERM_RMS", ""},
	19: {"TERM_ZOMBIE", schemas.NodeFail},
	20: {"TERM_SWAP", schemas.OutOfMemory},
	21: {"TERM_THREADLIMIT", schemas.Failed},
	22: {"TERM_SLURM", ""},
	23: {"TERM_BUCKET_KILL", schemas.Cancelled},
	24: {"TERM_CTRL_PID", ""},
	25: {"TERM_CWD_NOTEXIST", ""},
	26: {"TERM_REMOVE_HUNG_JOB", schemas.NodeFail},
	27: {"TERM_ORPHAN_SYSTEM", schemas.Cancelled},
	28: {"TERM_PRE_EXEC_FAIL", ""},
	29: {"TERM_DATA", ""},
	30: {"TERM_MC_RECALL", schemas.Pending},
	31: {"TERM_RC_RECLAIM", schemas.Preempted},
}

// Ending is what a record says of how a run, or a job that never started, ended.
type Ending struct {
	IsDone bool
	// ExitInfo is why LSF killed the job, or 0.
	ExitInfo int64
	// WaitStatus has a signal in its low bits, or else 256 times the exit code. It is -1 if unknown.
	WaitStatus int64
}

// ExitInfoOf returns the number of a name such as TERM_OWNER, or 0.
func ExitInfoOf(name string) int64 {
	for number, known := range terminations {
		if known.name == name {
			return int64(number)
		}
	}
	return 0
}

func (j *finish) setOutcome() {
	Ending{IsDone: j.status&statusDone != 0, ExitInfo: j.exitInfo, WaitStatus: j.exitStatus}.Store(j.event)
	if !j.event.StartTime.Valid() {
		j.event.EventSubtype = subtypeNeverStarted
		accounting.SetNeverRan(j.event)
	}
}

// Store sets the state and the exit of an event that has its owner and its start.
func (end Ending) Store(e *schemas.Event) {
	killedAs := ""
	if end.ExitInfo > 0 && end.ExitInfo < int64(len(terminations)) {
		e.Reason, killedAs = terminations[end.ExitInfo].name, terminations[end.ExitInfo].state
	}
	switch {
	case end.IsDone:
		e.State, killedAs = schemas.Completed, ""
	case killedAs != "":
		e.State = killedAs
	case end.ExitInfo == 0 && !e.StartTime.Valid():
		e.State = schemas.Cancelled
	default:
		e.State = schemas.Failed
	}
	if e.State == schemas.Cancelled && (end.ExitInfo == termOwner || end.ExitInfo == termForceOwner) {
		e.CancelledBy = e.UserName
	}
	if !e.StartTime.Valid() {
		return
	}
	if end.ExitInfo == termCheckpoint {
		e.Checkpointed = schemas.BoolOf(true)
	}

	// LSF signals the job's shell, which exits with 128 plus the signal.
	const shellSignalBase = 128
	signal, code := end.WaitStatus&0x7f, end.WaitStatus>>8&0xff
	switch {
	case end.WaitStatus < 0:
	case signal != 0:
		e.ExitSignal = accounting.Signal(signal, 0)
	case killedAs != "" && code > shellSignalBase:
		e.ExitSignal = accounting.Signal(code, shellSignalBase)
	case e.State == schemas.Completed, e.State == schemas.Failed && code != 0:
		e.ExitCode = schemas.IntOf(code)
	}
}

// SetRunTime takes the time that a job spent in the run state. It was suspended for
// the rest of the time from its start to its end, if that is over slackSeconds.
func SetRunTime(e *schemas.Event, seconds, slackSeconds float64) {
	e.ElapsedSeconds = schemas.FloatOf(seconds)
	if record.IsImpossibleStart(e.StartTime, e.SubmitTime) {
		return
	}
	if rest := e.EndTime.SecondsSince(e.StartTime).Value() - seconds; rest > slackSeconds {
		e.SuspendedSeconds = schemas.FloatOf(rest)
	}
}
