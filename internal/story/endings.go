package story

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// ending explains why a job stopped short, and what to do about that.
func ending(job *fullJob) advice {
	limit := query.CauseOf(&job.Job).Limit
	switch {
	case job.State == schemas.OutOfMemory, limit == schemas.FindingOutOfMemory:
		return outOfMemory(job)
	case limit == query.MissedDeadline:
		return missedDeadline(job)
	case job.State == schemas.Timeout, limit == schemas.FindingOutOfTime:
		return outOfTime(job)
	case job.State == schemas.Failed && len(job.Attempts) == 0 && job.FailedStartCount.Value() > 0:
		return advice{} // It never ran; see failedStarts.
	case job.State == schemas.Failed:
		return failure(job)
	case job.State == schemas.Held:
		return onHold(job)
	case job.State == schemas.Cancelled:
		return cancellation(job)
	case job.State == schemas.Preempted:
		return advice{schemas.Preempted, "It was preempted" + job.after() + " to make room for other work, and was not requeued.",
			"Submit it again. " + job.scheduler().restartAdvice}
	case job.State == schemas.NodeFail:
		return nodeFailure(job)
	default:
		return advice{}
	}
}

// after returns how long the last attempt ran, for use in a sentence.
func (j *fullJob) after() string {
	seconds := cmp.Or(j.LastWallSeconds, j.WallSeconds)
	switch {
	case !seconds.Valid():
		return ""
	case seconds.Value() < 1:
		return " within a second of its start"
	default:
		return " after " + words.LongDuration(seconds)
	}
}

func outOfMemory(job *fullJob) advice {
	return advice{schemas.FindingOutOfMemory,
		"It ran out of memory" + figure(", with a limit of ", words.Bytes(memoryGiven(&job.Job)), "") + ".",
		job.askForMemory() + "; the logs cannot show how much more it needed." + job.thenRelease()}
}

// failedAtMemoryLimit reports whether a lack of memory is the likely cause of a plain failure. A
// job that got far past its limit, and was not killed, shows that nothing enforced it.
func (j *fullJob) failedAtMemoryLimit() bool {
	const sigKill, farPast = 9, 1.1
	wasKilled := j.ExitSignal.Value() == sigKill || j.ExitCode.Value() == shellSignalBase+sigKill
	return j.State == schemas.Failed && j.has(schemas.FindingAtMemoryLimit) && (wasKilled || j.MemoryEfficiency.Value() <= farPast)
}

var cpuTimeLimit = regexp.MustCompile(`KILL_CPUT|TERM_CPULIMIT`)

// metAnotherLimit reports whether what stopped a job was not the limit on its run time.
func (j *fullJob) metAnotherLimit() bool {
	ran, limit := j.LastWallSeconds, j.TimeLimitSeconds
	return cpuTimeLimit.MatchString(j.Reason) || ran.Valid() && ran.Value() < limit.Value()*tightShare
}

func outOfTime(job *fullJob) advice {
	says, limit := "It was stopped at a time limit"+job.after()+".", words.LongDuration(job.TimeLimitSeconds)
	switch {
	case cpuTimeLimit.MatchString(job.Reason):
		return advice{schemas.FindingOutOfTime, "It reached its limit on CPU time" + job.after() + ".",
			"Raise that limit, which is not the one on its run time." + job.thenRelease()}
	case job.metAnotherLimit():
		return advice{schemas.FindingOutOfTime, says + " That was not its own limit of " + limit + ".",
			"Look for a soft limit, a limit on CPU time, or one of its queue or reservation." + job.thenRelease()}
	case job.TimeLimitSeconds.Valid():
		says = "It ran out of time, with a limit of " + limit + "."
	}
	return advice{schemas.FindingOutOfTime, says, job.askForTime() + ", or make the program save and resume its progress." + job.thenRelease()}
}

func (j *fullJob) missedDeadline() bool { return query.CauseOf(&j.Job).Limit == query.MissedDeadline }

func missedDeadline(job *fullJob) advice {
	later := "Give it a later deadline" + with(job.scheduler().deadlineOption)
	if len(job.Attempts) > 0 {
		return advice{query.MissedDeadline, "It was stopped at its deadline" + job.after() + ".", later + ", or submit it sooner."}
	}
	return advice{query.MissedDeadline, "It was dropped from the queue, since it could no longer have finished by its deadline.",
		later + ", or submit it sooner."}
}

// earlierShortage speaks of a limit that stopped an attempt of a job which has gone on since.
func earlierShortage(job *fullJob) advice {
	if query.CauseOf(&job.Job).Limit != "" || job.State == schemas.OutOfMemory || job.State == schemas.Timeout {
		return advice{}
	}
	switch isDone := job.State == schemas.Completed; {
	case job.has(schemas.FindingOutOfMemory) && isDone:
		return advice{schemas.FindingOutOfMemory, "An earlier attempt ran out of memory.",
			job.askForMemory() + " from the start."}
	case job.has(schemas.FindingOutOfMemory):
		return advice{schemas.FindingOutOfMemory, "An attempt ran out of memory.",
			job.askForMemory() + " if that happens again."}
	case job.has(schemas.FindingOutOfTime):
		return advice{schemas.FindingOutOfTime, "An earlier attempt was stopped at a time limit.",
			"Ask for more time from the start" + with(job.scheduler().timeOption) + "."}
	default:
		return advice{}
	}
}

var exitCodes = map[int64]string{
	126: "A shell exits with 126 if it cannot execute a command: check the file's permissions.",
	127: "A shell exits with 127 if it cannot find a command: check PATH and the modules that the job loads.",
}

var signals = map[int64]string{
	4:  "SIGILL means that the program was built for a newer processor than the host has.",
	6:  "SIGABRT means that the program stopped itself, as on a failed assertion.",
	7:  "SIGBUS often means a full disk or shared memory, or a program that was replaced while it ran.",
	8:  "SIGFPE means an error of arithmetic, such as a division by zero.",
	9:  "SIGKILL comes from outside, most often for lack of memory.",
	11: "SIGSEGV means a bad memory access: a fault in the program, or too small a stack.",
	15: "SIGTERM comes from outside: a person, a script or a host that was shut down.",
	24: "SIGXCPU means that it reached a limit on CPU time.",
	25: "SIGXFSZ means that it reached a limit on the size of a file.",
}

// A shell exits with this plus the signal that ended its command.
const shellSignalBase = 128

// exitHint says what a job's exit code or signal usually means, if anything.
func exitHint(job *fullJob) string {
	signal, code := job.ExitSignal.Value(), job.ExitCode.Value()
	if hint := signals[code-shellSignalBase]; hint != "" {
		return fmt.Sprintf("A shell exits with %d after signal %d. %s", code, code-shellSignalBase, hint)
	}
	return cmp.Or(job.scheduler().signals[signal], signals[signal], exitCodes[code])
}

// failureSign is the finding that best explains a plain failure, or else its state.
func (j *fullJob) failureSign() string {
	switch {
	case j.failedAtMemoryLimit():
		return schemas.FindingAtMemoryLimit
	case j.has(schemas.FindingInstantFailure):
		return schemas.FindingInstantFailure
	default:
		return schemas.Failed
	}
}

func (j *fullJob) readErrors() string {
	if j.StderrPath != "" {
		return "Read its error file"
	}
	return "Read its error output"
}

// anyFailureRemedy holds for every job with the same exit code or signal.
func (j *fullJob) anyFailureRemedy() string {
	return j.readErrors() + "." + figure(" ", exitHint(j), "")
}

func failure(job *fullJob) advice {
	says := "It failed" + job.after()
	switch sign := job.failureSign(); {
	case sign == schemas.FindingAtMemoryLimit:
		return advice{sign,
			fmt.Sprintf("%s, perhaps for lack of memory: that peaked at %s, and it had %s.",
				says, words.Bytes(job.PeakMemoryBytes), words.Bytes(memoryGiven(&job.Job))),
			job.askForMemory() + ". " + job.readErrors() + " for another cause."}
	case sign == schemas.FindingInstantFailure && exitHint(job) == "":
		return advice{sign, says + ".", job.readErrors() + "; look for a wrong path, a missing module or a missing input."}
	default:
		return advice{sign, says + ".", job.anyFailureRemedy()}
	}
}

func cancellation(job *fullJob) advice {
	who, try := canceller(job)
	last := job.lastAttempt()
	when := job.after()
	switch sinceLastRun := job.EndTime.SecondsSince(last.EndTime); {
	case len(job.Attempts) == 0 && job.WallSeconds == schemas.FloatOf(0):
		when = " before it started"
	case last.Outcome != schemas.Cancelled && sinceLastRun.Value() >= 1:
		when = ", " + words.LongDuration(sinceLastRun) + " after it last ran"
	}
	says := "It was cancelled" + who + when + "."
	const unmetDependency = "DependencyNeverSatisfied"
	if strings.HasPrefix(job.WaitReason, unmetDependency) || strings.HasPrefix(job.Reason, unmetDependency) {
		return advice{schemas.Cancelled, says + " A job that it depended on did not end as required.", try}
	}
	if who == "" {
		says += " The logs do not say by whom."
	}
	if hold := job.hold(); hold.Try != "" {
		says += " It had been on hold (" + hold.Why + ")" + cmp.Or(figure(": ", job.holdBeforeCancellation(), ""), ".")
		try = hold.Try
	}
	return advice{schemas.Cancelled, says, try}
}

// holdBeforeCancellation returns the reason of a hold that nobody wanted. It says more than that of the cancellation.
func (j *fullJob) holdBeforeCancellation() string {
	if j.State != schemas.Cancelled || j.hold().Try == "" || query.CauseOf(&j.Job).Limit != "" {
		return ""
	}
	return j.holdReason
}

// canceller returns " by" and a name, or "".
func canceller(job *fullJob) (by, try string) {
	switch who := job.CancelledBy; {
	case who == "":
		return "", ""
	case who == job.UserName:
		return " by its owner", ""
	case who == "0", who == "root":
		return " by root", "Ask the administrators why; the scheduler itself also cancels as root."
	case schemas.LeadingNumber(who).String() == who:
		return " by the user with uid " + who, "id -nu " + who + " on the cluster gives the name."
	default:
		return " by " + who, ""
	}
}

func nodeFailure(job *fullJob) advice {
	last := job.lastAttempt()
	node := last.FailedHost
	if len(last.Hosts) == 1 {
		node = cmp.Or(node, last.Hosts[0])
	}
	says := cmp.Or(figure("The node ", node, ""), "A node") + " failed under it" + job.after() + ", and it was not requeued."
	return advice{schemas.NodeFail, says, "Submit it again; this is seldom the job's fault. If it happens twice, tell the administrators."}
}

// postScript speaks where a DAG node's POST script overrules its job.
func postScript(job *fullJob) advice {
	switch exit := job.PostExitCode; {
	case exit.Value() != 0 && job.State == schemas.Completed:
		return advice{"post_script", "The job completed, but its POST script failed, so DAGMan counts this try of the node as failed.",
			"Run the script by hand; the DAG's dagman.out file shows how it was called."}
	case exit == schemas.IntOf(0) && job.State != schemas.Completed:
		return advice{"post_script", "Its POST script succeeded, so DAGMan counts the node as done.", ""}
	default:
		return advice{}
	}
}
